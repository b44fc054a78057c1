"""Other people's cases and counts. Those that need their files skip without them."""

import pytest

from hive_core import Board

# Perft from the start at depths 1 to 8, with the tournament rule, as published by Jon Thysell's
# Mzinga.
START_COUNTS = {
    "Base": (4, 96, 1440, 21600, 516240, 12219480, 181641900, 2657392800),
    "Base+M": (5, 150, 2610, 45414, 1252800, 34233432, 527164524, 8000790798),
    "Base+L": (5, 150, 2610, 45414, 1252800, 34233672, 529630188, 8072006754),
    "Base+P": (5, 150, 2610, 45414, 1255932, 34395984, 532753872, 8134286034),
    "Base+ML": (6, 216, 4320, 86400, 2725920, 85201200, 1357078404, 21314716308),
    "Base+MP": (6, 216, 4320, 86400, 2730888, 85492248, 1363837116, 21467457180),
    "Base+LP": (6, 216, 4320, 86400, 2730240, 85457136, 1366372440, 21547245672),
    "Base+MLP": (7, 294, 6678, 151686, 5427108, 192353904, 3151035948, 50945151390),
}


def table(path):
    """The rows of a tab-separated file."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    assert rows
    return rows


def mzinga_rows(shared_data, pattern):
    paths = sorted((shared_data / "mzinga" / "cases").glob(pattern))
    assert paths
    return [row for path in paths for row in table(path)]


def meanings(board, listed):
    return {board.parse_uhp(text) for text in listed.split(";") if text.strip()}


@pytest.mark.parametrize("game_type", START_COUNTS)
def test_start_counts(board_class, game_type):
    board = board_class(game_type, tournament=True)
    deepest = 6 if board_class is Board else 4
    counts = tuple(board.perft(depth) for depth in range(1, deepest + 1))
    assert counts == START_COUNTS[game_type][:deepest]


@pytest.mark.parametrize("game_type", START_COUNTS)
@pytest.mark.parametrize("depth", [7, 8])
@pytest.mark.deep
def test_deep_start_counts(game_type, depth):
    board = Board(game_type, tournament=True)
    assert board.perft(depth, threads=2) == START_COUNTS[game_type][depth - 1]


def test_our_start_counts_are_all_of_mzingas_perft_cases(shared_data):
    rows = mzinga_rows(shared_data, "*_PerftTest.csv")
    assert {(game, int(depth)): int(count) for game, depth, count in rows} == {
        (f"{game_type};NotStarted;White[1]", depth): count
        for game_type, counts in START_COUNTS.items()
        for depth, count in enumerate((1, *counts))
    }


def test_mzinga_moves_in_real_games(board_class, shared_data):
    for game, *listed in mzinga_rows(shared_data, "*ValidMovesFromRealGames*"):
        board = board_class(game, tournament=True, repetition=False)
        assert set(board.legal_moves()) == meanings(board, "".join(listed)), game


def test_mzinga_moves_of_one_piece(board_class, shared_data):
    for game, listed in mzinga_rows(shared_data, "*ValidMovesFor*"):
        board = board_class(game, tournament=True)
        piece = listed.split()[0]
        assert {m for m in board.legal_moves() if m.piece == piece} == meanings(board, listed), game


def test_mzinga_invalid_moves(board_class, shared_data):
    rows = mzinga_rows(shared_data, "*InvalidMovesByRule*")
    accepted = [move for game, move in rows if board_class(game, tournament=True).is_legal(move)]
    # A climb written as a direction: Mzinga refuses it, but hivegame.com writes it.
    assert accepted == ["bB1 -bQ"]


def test_nokamute_cases(board_class, shared_data):
    lines = (shared_data / "nokamute" / "uhp_tests.txt").read_text(encoding="utf-8").splitlines()
    starts = [number for number, line in enumerate(lines) if line.startswith("Base")]
    assert len(starts) >= 20
    for number in starts:
        game, listed = [*lines, ""][number : number + 2]
        board = board_class(game, tournament=True)
        assert board.game_string().split(";")[1] == game.split(";")[1], game
        assert set(board.legal_moves()) == meanings(board, listed), game


def test_perft_in_real_games(shared_data):
    for name, game, count in table(shared_data / "perft.tsv"):
        assert Board(game).perft(4) == int(count), name
