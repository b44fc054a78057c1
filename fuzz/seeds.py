"""Where each fuzzer starts: seeded random games, written in its format."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice, product
from pathlib import Path
from random import Random

from hive_core import Board, records
from hive_core._sampling.scenes import playable_set_up
from hive_core._sampling.steering import GAME_TYPES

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


def annotated(board: Board) -> records.Game:
    """The game, with annotations and up to two variations at every third ply."""
    game = records.Game.from_board(board)
    line = game.root.line()
    for before, node in zip(line[::3], line[1::3], strict=False):
        node.marks, node.comment, node.clock = "! $14", "wA1 is\n2. better", 298.5
        for move in before.board().legal_moves()[:2]:
            other = before.add(move)
            other.marks, other.comment, other.elapsed = "?!", 'a "b" [c]', 2
            for reply in other.board().legal_moves()[:2]:
                other.add(reply)
    return game


def annotated_pgn() -> Iterator[str]:
    """Variations, marks, links, resignations and set-up games."""
    yield "base,QSs+q2=B,b\nPuzzle: https://hivegame.com/analysis?hop=QA-a,w\n"
    for board in boards():
        moves = move_texts(board)
        yield records.dumps(annotated(board))
        yield " ".join(f"{n}. {m}!? ({n}. {m} $2 {{c}} ({n}. {m}))" for n, m in enumerate(moves, 1))
        yield records.dumps(records.Game.from_board(board), "link") + "&move=2\n"
        renumbered = ";".join(moves).replace("A1", "A3")
        yield f"{board.game_type};;;{renumbered}.;offer-draw;decline-draw;resign\n"
        yield "\n".join([*moves, "offer-draw", "accept-draw"])
        if board.ply > 4:
            later = [board.pop() for _ in range(3)][::-1]
            board = Board(board.position_string())
            for move in later:
                board.push(move)
            yield f"{records.dumps(annotated(board))}\n{board.game_string()}\n"


def pgn() -> Iterator[str]:
    tags = {"White": 'A "B" \\', "Black": "Zoë", "Result": "1-0"}
    for board in boards():
        moves = move_texts(board)
        comments = {0: "First {and} last", board.ply: "wA1 bQ\\"}
        yield records.dumps(records.Game.from_board(board, tags=tags, comments=comments))
        yield 2 * (records.dumps(records.Game.from_board(board)) + "\n")
        yield f"A title\n\n{board.game_type}\n{'; '.join(moves)}\n\n{board.game_string()}\n"
        yield f'Round 1: <{records.dumps(annotated(board), "link")}>\nA,"{board.game_string()}",B\n'
        yield "".join(f"{ply}. {move} ; a {{ note\n" for ply, move in enumerate(moves, 1)) + "*\n"
        turns = (" ".join(moves[ply : ply + 2]) for ply in range(0, len(moves), 2))
        yield "".join(f"{number}. {turn}\n" for number, turn in enumerate(turns, 1))


def unusual_sgf() -> Iterator[str]:
    """The board's edges, the other endings, and like pieces out of order."""
    endings = ["WinOnTime", "Resign]; P0[99 Resign", "Swap]; P1[99 Done", "AcceptDraw"]
    for number, board in enumerate(boards()):
        for variant in ("Hive-PLM", "hive-plm 2 0 101", "Hive-PieLM"):
            nodes = []
            for ply, move in enumerate(board.history):
                q, r = move.to or (0, 0)
                grows = variant.endswith("101")
                column = f"{-q}A" if grows and q < 0 else chr(ord("A") + q % 26)
                drop = f"MoveDone W {move.piece} {column} {1 - r if grows else -r % 26 + 1} ."
                nodes.append(f"; P{ply % 2}[{ply} {drop if move.to else 'Done'}]\n")
            head = f'(;GM[27]SU[{variant}]RE[客人1234获胜]P0[id "guest"]P1[id "guest.b"]\n'
            yield f"{head}{''.join(nodes).replace('A1', 'A3')}; P0[98 {endings[number % 4]}])\n"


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


def unusual_json() -> Iterator[str]:
    """The bot API's replies, and analyses with variations and drawings."""
    cell = {"q": 16, "r": 17}
    drawn = {
        "arrows": [{"from": cell, "to": cell, "color": "Red"}],
        "markers": [{"position": cell, "shape": "Cross", "color": "Red"}],
    }
    for board in boards():
        moves = move_texts(board)
        game = {"id": "1", "game_status": "Finished(1-0)", "history": ";".join(moves) + ";"}
        yield json.dumps({"success": True, "data": {"games": [game, game]}})
        yield json.dumps([game], indent=0)
        yield 2 * (json.dumps({"white": "A", "winner": "A", "moves": moves}) + "\n")
        yield json.dumps([board.game_string(), moves, {"uhp": board.game_string(), "result": 1}])
        nodes: list[dict[str, object]] = [{"id": 0}]
        for ply, move in enumerate(moves[:9], 1):
            piece, _, place = move.partition(" ")
            delta = {"piece": piece, "position": place}
            nodes += [{"id": n, "parent": ply - 1, "move_delta": delta} for n in (ply, -ply)]
        head = {"format": "hive-analysis", "version": 1, "root_id": 0, "start_hop": None}
        yield json.dumps({**head, "nodes": nodes, "annotations": {"1": drawn, "-2": drawn}})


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
    yield from (board.game_string() for board in boards())
    for board in islice(set_up_boards(), 4):
        board.push(board.legal_moves()[0])
        yield board.game_string()


def set_up_boards() -> Iterator[Board]:
    """Small and large, with stacks, holes and stunned pieces."""
    chance = Random(0)
    for most in [*range(1, 13), *range(12, 29, 2)]:
        yield Board.from_stacks(**playable_set_up(chance, GAME_TYPES, most)._asdict())


def position_string() -> Iterator[str]:
    yield from (board.position_string() for board in (*boards(), *set_up_boards()))
    yield "HIVE1 : base : wQ, bQ+wB1 : Black : ply=1000000000 : at=-1000000000,999999999"


def hop() -> Iterator[str]:
    yield from (board.hop() for board in (*boards(), *set_up_boards()))
    yield "Q3A2B3G2S+q3a2b3g2s+Mm-1M1m, A+Q+B+B3-(g+g1-g-q!), w3m"


def book() -> Iterator[bytes]:
    yield (Path(__file__).parents[1] / "tests" / "stored" / "book-1.book").read_bytes()


def diagram() -> Iterator[str]:
    """As printed, and as typed: with no dots, narrower, and with tabs."""
    for board in (Board(), *islice(set_up_boards(), 14)):
        yield str(board)
        yield str(board).replace(".", " ")
    yield "  wA1\nwQ  wS1+bB1\n  bQ"
    yield "wq\t\tbq\r\n\twb1*\r\n* wb1 on wa1"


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
    "position_string": position_string,
    "hop": hop,
    "book": book,
    "diagram": diagram,
    "weights": weights,
    "move_sequence": move_sequence,
    "uhp_server": uhp,
    "pgn": lambda: chain(pgn(), annotated_pgn()),
    "sgf": lambda: chain(sgf(), unusual_sgf()),
    "json": lambda: chain(analysis_json(), unusual_json()),
    "pickled": pickled,
    "set_up": position_string,
}
