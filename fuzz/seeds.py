"""Where each fuzzer starts: seeded random games, written in its format."""

import json
from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from hive_core import Board, records

SHUFFLE = r";wQ \wS1;bQ bS1/;wQ -wS1;bQ bS1-"
RARE_GAMES = [
    r"Base;;;wQ;bQ wQ-;wQ \bQ;bA1 bQ\;wQ -bQ;bA1 -wQ;pass",
    r"Base;;;wG1;bG1 \wG1;wA1 /wG1;bQ -bG1;wA2 -wA1;bQ -wG1;wQ -wA2;bG2 -bG1;wQ -bQ",
    "Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-" + 2 * SHUFFLE,
    "Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-" + 3 * SHUFFLE,
]


def boards() -> Iterator[Board]:
    """Games with a pass, a win and a repetition, and short random ones."""
    yield from map(Board, RARE_GAMES)
    chance = Random(0)
    for plies in range(0, 24, 3):
        board = Board(chance.choice(["Base", "Base+M", "Base+LP", "Base+MLP"]))
        while board.ply < plies and not board.outcome:
            board.push(chance.choice(board.legal_moves()))
        yield board


def move_texts(board: Board) -> list[str]:
    return board.game_string().split(";")[3:]


def uhp() -> Iterator[str]:
    for board in boards():
        plays = "".join(f"play {move}\n" for move in move_texts(board)[:6])
        yield f"newgame {board.game_type}\n{plays}validmoves\nundo 2\nbestmove depth 1\n"
        yield f"info\nnewgame {board.game_string()}\nundo\npass\nbestmove time 00:00:01\noptions\n"
    for option in ("NumThreads 2", "TableSizeMiB 1", "RepetitionDraw False", "TournamentRule True"):
        yield f"newgame {RARE_GAMES[2]}\noptions set {option}\noptions get {option.split()[0]}\n"
    yield "newgame\noptions set ReportIntermediateBestMoves True\nbestmove seconds 0.1\n"


def pgn() -> Iterator[str]:
    tags = {"White": 'A "B" \\', "Black": "Zoë", "Result": "1-0"}
    for board in boards():
        moves = move_texts(board)
        comments = {0: "First {and} last", board.ply: "wA1 bQ\\"}
        yield records.dumps(records.Game.from_board(board, tags=tags, comments=comments))
        yield 2 * (records.dumps(records.Game.from_board(board)) + "\n")
        yield f"A title\n\n{board.game_type}\n{'; '.join(moves)}\n\n{board.game_string()}\n"
        turns = (" ".join(moves[ply : ply + 2]) for ply in range(0, len(moves), 2))
        yield "".join(f"{number}. {turn}\n" for number, turn in enumerate(turns, 1))


def sgf() -> Iterator[str]:
    for board in boards():
        variant = board.game_type.replace("Base", "Hive").replace("+", "-")
        head = f'(;GM[27]SU[{variant}]DT[Wed May 01 2024]RE[Game won by A]P0[id "A"]P1[id "B"]\n'
        for verb in ("dropb", "Move W"):
            nodes = []
            for ply, move in enumerate(board.history):
                if move.to:
                    cell = f"{chr(ord('N') + move.to.q)} {13 - move.to.r}"
                    nodes.append(f"; P{ply % 2}[{ply} {verb} {move.piece} {cell} .]")
                nodes.append(f"; P{ply % 2}[{ply} done]\n")
            yield f"{head}{''.join(nodes)}(; C[a\\]]P0[99 Resign]; P0[99 Done])(; C[b]))\n"
            yield f"{head}{''.join(nodes)})\n"


def analysis_json() -> Iterator[str]:
    for board in boards():
        parts = (move.partition(" ") for move in move_texts(board))
        moves = [None, *({"piece": piece, "position": place} for piece, _, place in parts)]
        parents = [None, *range(board.ply)]
        nodes = [
            {"id": n, "parent": up, "children": [n + 1][: board.ply - n], "move_delta": moves[n]}
            for n, up in enumerate(parents)
        ]
        head = {"format": "hive-analysis", "version": 1, "game_type": board.game_type}
        yield json.dumps({**head, "root_id": 0, "selected_node_id": board.ply, "nodes": nodes})
        nodes = [{"node_id": n, "parent": up, "value": moves[n]} for n, up in enumerate(parents)]
        yield json.dumps({"current_node": nodes[-1], "tree": {"nodes": nodes}}, indent=0)


def pickled() -> Iterator[str]:
    for board in boards():
        yield "\n".join(map(str, board.__reduce__()[2]))


def move_text() -> Iterator[str]:
    for board in boards():
        yield from move_texts(board)


def game_string() -> Iterator[str]:
    return (board.game_string() for board in boards())


def weights() -> Iterator[bytes]:
    """No edit, and the extreme weights all through the file."""
    yield b""
    for weight in (b"\xff\x7f", b"\x00\x80"):
        yield bytes([0, 20, 0, 20]) + weight


def move_sequence() -> Iterator[bytes]:
    """Each style of `src/lib.rs` and then each other, the last of which takes moves back."""
    chance = Random(0)
    for first, second in product(range(5), range(6)):
        steps = (bytes([style, chance.randrange(256)]) for style in [first] * 32 + [second] * 28)
        yield bytes([chance.choice([0, 7, 23, 31])]) + b"".join(steps)


SEEDS: dict[str, Callable[[], Iterator[str | bytes]]] = {
    "move_text": move_text,
    "game_string": game_string,
    "weights": weights,
    "move_sequence": move_sequence,
    "uhp": uhp,
    "pgn": pgn,
    "sgf": sgf,
    "json": analysis_json,
    "pickled": pickled,
}
