"""A player of a match or a tournament, with its settings."""

import copy
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from hive_core._engine import Engine
from hive_core._errors import HiveError, printable
from hive_core._frozen import Versioned
from hive_core._players.base import BasePlayer
from hive_core._players.engine import EnginePlayer
from hive_core._players.external import Command, command_text
from hive_core._players.function import FunctionPlayer, MoveFunction, function_name
from hive_core._players.limits import Limit
from hive_core._players.program import ProgramPlayer
from hive_core._system.arguments import real
from hive_core.match._batches import MCTSPlayer, Request, is_mcts

if TYPE_CHECKING:
    from hive_core._mcts import MCTS

_TIMEOUT_WITH_TIME = 10.0
_TIMEOUT_WITHOUT_TIME = 120.0


@dataclass(frozen=True)
class Player(Versioned):
    """A player with its own name, options and limit, for a match or a tournament.

    `engine` is a UHP engine's command, a function from a board to a move, an `Engine` or an `MCTS`.
    `options` are UHP options, which a function gets as it does from `uhp.serve`. If you give any of
    `time`, `depth`, `nodes` and `clock`, they replace the match's limit for this player.

    `scale` is the score at which the player expects 73% of the points. Adjudication needs it for
    any player but an `MCTS` and hive-core's engine with its own evaluation, whose scale is 200.

    >>> from hive_core import match
    >>> match.Player("hive-core-uhp", name="quick", depth=2, options={"TableSizeMiB": 4}).depth
    2
    """

    __module__ = "hive_core.match"

    engine: "Command | MoveFunction | Engine | MCTS"
    _: KW_ONLY
    name: str | None = None
    options: Mapping[str, str | float | bool] = field(default_factory=dict)
    time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    clock: tuple[float, float] | None = None
    scale: float | None = None

    def __post_init__(self) -> None:
        limit = match_limit(*own_limit(self))
        vars(self).update(limit._asdict())
        if self.scale is not None:
            vars(self)["scale"] = scale = real("the scale", self.scale)
            if scale <= 0:
                raise HiveError(f"the scale must be more than 0, not {scale:g}")
        if callable(self.engine):
            function = FunctionPlayer(self.engine, self.options)
            for kind, value in limit.given().items():
                if kind != "clock" and not function.takes(Limit(**{kind: value})):
                    cause = "it has no such unbound parameter"
                    warnings.warn(f"{function.name} won't get its {kind}: {cause}", stacklevel=3)
        elif isinstance(self.engine, Engine):
            if self.options:
                raise HiveError("an Engine has no UHP options: give its settings to Engine(...)")
        elif is_mcts(self.engine):
            if self.options:
                raise HiveError("an MCTS has no UHP options: give its settings to MCTS(...)")
            if self.depth is not None:
                raise HiveError("an MCTS has no depth: give it nodes, which are its simulations")
        elif not isinstance(self.engine, str | PathLike | Sequence):
            raise TypeError(
                "a player is a UHP command, an Engine, an MCTS, or a function from board to move, "
                f"not {type(self.engine).__name__}"
            )


Entrant: TypeAlias = "Player | Command | MoveFunction | Engine | MCTS"


def as_player(entrant: Entrant) -> Player:
    """`entrant`, with the default settings if it has none."""
    return entrant if isinstance(entrant, Player) else Player(entrant)


def match_limit(time: Any, depth: Any, nodes: Any, clock: Any) -> Limit:
    """The checked limit of a match or a player. It may be empty."""
    limit = Limit(time, depth, nodes, clock)
    limit = limit.checked() if limit.given() else limit
    if limit.clock and limit.clock[0] == 0:
        raise HiveError("a clock must start with more than 0 seconds")
    return limit


def own_limit(player: Player) -> Limit:
    """The limit that a player was given for itself, if any."""
    return Limit(player.time, player.depth, player.nodes, player.clock)


def command_of(player: Player) -> Command | None:
    """A UHP engine's command, or None for a player in this process."""
    engine = player.engine
    return (
        engine if isinstance(engine, str | PathLike | Sequence) and not callable(engine) else None
    )


def identity_of(player: Player) -> str:
    """What a ledger calls a player: its command and options, or else its name."""
    if isinstance(player.engine, Engine):
        return player.name or repr(player.engine)
    if callable(player.engine):
        return player.name or function_name(player.engine)
    if is_mcts(player.engine):
        evaluate = player.engine._evaluate
        return player.name or f"MCTS({function_name(evaluate) if evaluate else ''})"
    options = (f"{name}={value}" for name, value in sorted(player.options.items()))
    return " ".join([command_text(player.engine), *options])


def seated(
    player: Player,
    limit: Limit,
    *,
    timeout: float | None,
    margin: float | None,
    on_start: Callable[[str], None] | None,
    log: Callable[[str], object] | None,
    ask: Callable[[Request], object],
) -> BasePlayer:
    """The player for one table, where it has `limit`. Nothing is started."""
    name = printable(player.name or identity_of(player))
    if isinstance(player.engine, Engine):
        return EnginePlayer(partial(copy.copy, player.engine), name)
    if is_mcts(player.engine):
        return MCTSPlayer(player.engine, name, ask)
    if callable(player.engine):
        function = FunctionPlayer(player.engine, player.options)
        function.name = name
        return function
    if timeout is None:
        is_timed = limit.checked().time is not None or limit.clock
        timeout = _TIMEOUT_WITH_TIME if is_timed else _TIMEOUT_WITHOUT_TIME
    return ProgramPlayer(
        player.engine,
        player.options,
        timeout=timeout,
        margin=margin or 0.0,
        name=player.name,
        on_start=on_start,
        log=log,
    )
