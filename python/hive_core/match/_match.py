"""A match between two players."""

import os
from collections.abc import Callable

from hive_core.match._adjudication import Adjudication
from hive_core.match._archive import MatchArchive
from hive_core.match._event import Event, OnError
from hive_core.match._openings import Book
from hive_core.match._players import Entrant, as_player, match_limit
from hive_core.match._results import Result
from hive_core.match._statistics import Sprt

_PAIRING = (0, 1)


def play(
    first: Entrant,
    second: Entrant,
    *,
    games: int = 100,
    game: str = "Base+MLP",
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    clock: tuple[float, float] | None = None,
    openings: Book | None = None,
    opening_plies: int | None = None,
    max_plies: int = 300,
    seed: int | None = None,
    concurrency: int = 1,
    timeout: float | None = None,
    time_margin: float | None = None,
    adjudication: Adjudication | None = None,
    log: str | os.PathLike[str] | None = None,
    sprt: Sprt | None = None,
    stop_after: float | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: bool = False,
    accept_changes: bool = False,
    on_error: OnError = "raise",
    progress: bool = False,
    on_game: Callable[[Result], object] | None = None,
) -> Result:
    """Play a match under the tournament rule, and return it from the first player's side.

    Each opening is played twice, with colours swapped. An engine that crashes or hangs forfeits
    that game, as does any player that moves illegally. An engine that can't be set up at all raises
    `EngineError`. An exception that ends the match has the finished games as `result_so_far`.

    - `first`, `second`: A UHP engine's command, a function as `uhp.serve` takes, an `Engine`, an
      `MCTS`, or a `Player`, which can have a limit of its own.
    - `games`: The number of games, including any that `resume` finds.
    - `game`: A game type, or a game string or position string from which the openings start.
    - `time`, `depth`, `nodes`: Seconds, plies or nodes for each move. Engines need a limit.
      Of several, and `clock`, the first that is reached ends the search.
    - `clock`: The seconds that a player has for a game, and those that it gains after each move. A
      player whose move takes longer than it has left loses.
    - `openings`: Game strings, position strings, boards or recorded games, or the path of a file of
      them. They are played in order, in place of `game`.
    - `opening_plies`: The number of random moves that start a game, 4 by default. With `openings`,
      each is cut after this many moves.
    - `max_plies`: A game this long is a draw.
    - `seed`: Fixes the random openings, and an `MCTS`'s random choices. Without one, the saved
      match's is taken, or a random one.
    - `concurrency`: Games side by side, each on a thread with engine processes of its own. They
      share the batches of an `MCTS`.
    - `timeout`: Seconds beyond `time` after which a silent engine forfeits: 10, or 120 with only
      `depth` or `nodes`. A function can't be timed out.
    - `time_margin`: A player loses if it overruns `time` or its clock by more seconds than this.
      Without it, a clock has no margin, and an overrun of `time` isn't punished.
    - `adjudication`: End a game once both players' scores agree on its result.
    - `log`: A file, to which each line to and from a UHP engine is added.
    - `sprt`: Start no more pairs once this test is decided.
    - `stop_after`: Start no more pairs after this many seconds.
    - `output`: A new file for the games: PGN if it ends in `.pgn`, and else game strings. A ledger
      goes beside it, with `.match` added.
    - `resume`: Go on with the match in `output`, if there is one. The settings and the players
      must be the same.
    - `accept_changes`: Resume even if a player's code, files or network have changed.
    - `on_error`: With "raise", an exception in a function or an evaluator ends the match.
      With "forfeit", it loses that game.
    - `progress`: Show forfeits on standard error, and a bar if that is a terminal.
    - `on_game`: Called with the result so far, after each game is saved.

    >>> from hive_core import Engine, match
    >>> def first_mover(board):
    ...     return board.legal_moves()[0]
    >>> result = match.play(Engine(), first_mover, games=2, depth=2, seed=1)
    >>> result.wins + result.draws + result.losses
    2
    """
    event = Event(
        players=[as_player(first), as_player(second)],
        pairings=[_PAIRING],
        limit=match_limit(time, depth, nodes, clock),
        games=games,
        game=game,
        openings=openings,
        opening_plies=opening_plies,
        max_plies=max_plies,
        seed=seed,
        concurrency=concurrency,
        timeout=timeout,
        time_margin=time_margin,
        adjudication=adjudication,
        log=log,
        sprt=sprt,
        stop_after=stop_after,
        output=output,
        resume=resume,
        accept_changes=accept_changes,
        on_error=on_error,
        progress=progress,
    )
    return event.run(MatchArchive, _distinct, lambda tallies: tallies[_PAIRING].result(), on_game)


def _distinct(names: list[str]) -> list[str]:
    first, second = names
    return names if first != second else [f"{first} (first)", f"{second} (second)"]
