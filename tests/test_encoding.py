from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from short_games import MUST_PASS, REPEATED, STACKED, WON
from steered_games import games, positions, positions_of

from hive_core import (
    Board,
    Bug,
    Color,
    Hex,
    HiveError,
    IllegalMoveError,
    Move,
    Piece,
    SparseActions,
    encoding,
    reference,
)
from hive_core._sampling.shapes import NARROW, span
from hive_core.encoding import Column, Plane

SYMMETRIES = range(encoding.NUM_SYMMETRIES)


def slots(board):
    return sorted(Piece, key=lambda piece: piece.color is not board.turn)


def shifted(cell, origin):
    return Hex(cell.q - origin.q, cell.r - origin.r)


def plain_action(board, move):
    """The manual's rule, word for word."""
    if move == Move.PASS:
        return 5488
    slot = slots(board).index

    def top(cell):
        return [slot(piece) for piece in board.stack_at(cell) if piece != move.piece][-1:]

    beside = [
        (anchor, (side + 3) % 6)
        for side, cell in enumerate(move.to.neighbors())
        for anchor in top(cell)
    ]
    places = [(anchor, 6) for anchor in top(move.to)] or beside or [(slot(move.piece), 6)]
    anchor, direction = min(places)
    return (slot(move.piece) * 28 + anchor) * 7 + direction


def turned(move, symmetry):
    if move == Move.PASS:
        return move
    q, r = move.to if symmetry < 6 else reversed(move.to)
    for _ in range(symmetry % 6):
        q, r = -r, q + r
    return Move(move.piece, (q, r))


def test_the_games_reach_the_hard_cases():
    hives = [board.stacks() for board in positions() if board.ply]
    assert max(map(span, hives)) == 28
    assert sum(span(hive) > NARROW for hive in hives) > 50
    assert max(len(stack) for hive in hives for stack in hive.values()) == 7
    assert sum(board.stunned is not None for board in positions()) > 20
    assert any(Move.PASS in game.history for game in games())
    assert len({game.game_type for game in games()}) == 8


def test_the_numbers_of_version_1_stay():
    assert (encoding.VERSION, encoding.NUM_ACTIONS, encoding.PASS_ACTION) == (1, 5489, 5488)
    assert encoding.legal_actions(Board("Base")).tolist() == [6, 209, 615, 1021, 1630]
    board, actions = Board(), []
    for move in Board(STACKED).history:
        actions.append(encoding.encode_move(board, move))
        board.push(move)
    assert actions == [209, 1085, 10, 35, 592, 1568, 594]
    assert encoding.encode_move(Board(MUST_PASS), "pass") == 5488


def test_the_observation_of_version_1_stays():
    expected = np.zeros((28, 10), np.int8)
    expected[:, Column.IN_HAND] = expected[14:, Column.WHITE] = 1
    expected[[1, 3, 6, 9, 11, 12, 13], Column.PLACEABLE] = 1
    expected[0] = 0, 1, 0, 0, 0, 0, 1, 0, 0, 0
    expected[5] = 0, 1, -1, 0, 0, 0, 1, 0, 0, 0
    expected[8] = 0, 1, 1, 0, 0, 0, 0, 0, 0, 0
    expected[14] = 0, 1, -3, 0, 0, 1, 0, 0, 0, 1
    expected[15] = 0, 1, -2, 0, 0, 0, 1, 0, 0, 1
    expected[17] = 0, 1, -3, 0, 1, 0, 0, 0, 0, 1
    np.testing.assert_array_equal(encoding.observe(Board(STACKED)), expected, strict=True)


def test_actions_and_legal_moves_correspond_one_to_one():
    for board in positions():
        moves, actions = board.legal_moves(), encoding.legal_actions(board).tolist()
        assert [encoding.decode_move(board, action) for action in actions] == moves
        assert [encoding.encode_move(board, move) for move in moves] == actions
        assert np.flatnonzero(encoding.action_mask(board)).tolist() == sorted(actions)


def test_actions_follow_the_rule_of_the_manual():
    for board in positions()[::7]:
        expected = [plain_action(board, move) for move in board.legal_moves()]
        assert encoding.legal_actions(board).tolist() == expected, board.game_string()


def test_no_action_outside_the_mask_decodes():
    def decodes(board, action):
        try:
            return encoding.decode_move(board, action) is not None
        except IllegalMoveError:
            return False

    for board in [Board(), Board(MUST_PASS), *games()[::2]]:
        decoded = [decodes(board, action) for action in range(encoding.NUM_ACTIONS)]
        assert decoded == encoding.action_mask(board).tolist(), board.game_string()


def test_an_observation_rebuilds_its_position():
    for board in positions():
        table, pieces = encoding.observe(board), slots(board)
        origin = next(filter(None, map(board.location, pieces)), None)
        stacks = {shifted(cell, origin): stack for cell, stack in board.stacks().items()}
        assert encoding.stacks(table) == stacks
        covered = {piece for stack in stacks.values() for piece in stack[:-1]}
        for column, expected in {
            Column.IN_HAND: {*board.hand("white"), *board.hand("black")},
            Column.COVERED: covered,
            Column.PINNED: board.pinned(),
            Column.STUNNED: {board.stunned} - {None},
        }.items():
            assert {pieces[slot] for slot in np.flatnonzero(table[:, column])} == expected
        assert table[0, Column.WHITE] == (board.turn is Color.WHITE)
        placed = {move.piece for move in board.legal_moves()} & set(board.hand(board.turn))
        if placed:
            assert {pieces[slot] for slot in np.flatnonzero(table[:, Column.PLACEABLE])} == placed


def test_a_list_of_boards_gives_each_ones_actions():
    boards = [*positions()[::11], Board(WON), Board(REPEATED), Board(MUST_PASS)]
    offsets, actions = legal = encoding.legal_actions(iter(boards))
    assert (type(legal), offsets.dtype, actions.dtype) == (SparseActions, np.int64, np.int16)
    expected = [encoding.legal_actions(board).tolist() for board in boards]
    assert [actions[start:end].tolist() for start, end in pairwise(offsets)] == expected
    assert [np.flatnonzero(mask).tolist() for mask in encoding.action_mask(boards)] == [
        sorted(each) for each in expected
    ]
    assert [part.tolist() for part in encoding.legal_actions([])] == [[0], []]


def test_children_are_the_positions_one_move_on():
    for board in [*positions()[::3], Board(MUST_PASS), Board(WON), Board(REPEATED)]:
        (actions, observations), board = encoding.children(board), board.copy()
        np.testing.assert_array_equal(actions, encoding.legal_actions(board), strict=True)
        assert (observations.shape[1:], observations.dtype) == ((28, 10), np.int8)
        for move, observation in zip(board.legal_moves(), observations, strict=True):
            board.push(move)
            assert observation.tobytes() == encoding.observe(board).tobytes()
            board.pop()


def test_the_board_of_an_observation_has_its_actions_and_its_key():
    early = [Board(game, tournament=True) for game in ("Base", "Base;;;wA1", "Base+P;;;wP;bP wP-")]
    for board in [*positions(), *early]:
        twin = encoding.to_board(encoding.observe(board))
        assert (twin.key, twin.game_type, twin.history) == (board.key, board.game_type, [])
        assert np.array_equal(encoding.observe(twin), encoding.observe(board))
        if not board.outcome:
            assert np.array_equal(encoding.legal_actions(twin), encoding.legal_actions(board))
    twin = encoding.to_board(Board(STACKED), ply=41, tournament=True, repetition=False)
    assert (twin.ply, twin.tournament, twin.repetition) == (41, True, False)


def test_any_numbers_in_an_observation_are_refused_or_read_as_they_stand():
    random, refused = np.random.default_rng(0), 0
    for table in encoding.observe(positions()):
        for _ in range(random.choice([1, 1, 3, 200])):
            table[random.integers(28), random.integers(10)] = random.choice([0, 1, 1, 2, -27, 27])
        for view in encoding.stacks, encoding.neighbors:
            view(table)
        size = encoding.min_plane_size(table)
        assert encoding.planes(table, size=size).shape == (50, size, size)
        assert encoding.action_cells(table, size=size).min() >= 0
        try:
            assert np.array_equal(encoding.observe(encoding.to_board(table)), table)
        except HiveError:
            refused += 1
    assert 0.5 < refused / len(positions()) < 0.95


def test_a_piece_outside_the_game_type_has_a_row_of_zeros():
    empty_rows = np.flatnonzero(~encoding.observe(Board("Base+L")).any(1))
    assert empty_rows.tolist() == [11, 13, 25, 27]


def test_a_finished_game_has_an_observation_and_no_action():
    for board in Board(WON), Board(REPEATED):
        assert len(encoding.stacks(board)) == len(board.stacks())
        assert not encoding.action_mask(board).any()
        with pytest.raises(IllegalMoveError, match="the game is over"):
            encoding.decode_move(board, encoding.PASS_ACTION)


def test_planes_hold_every_piece_and_every_destination():
    for board in positions()[1::5]:
        size, pieces = encoding.min_plane_size(board), slots(board)
        image, expected = encoding.planes(board, size=size), np.zeros((50, size, size), np.int8)
        origin = Hex(-(size // 2), -(size // 2))
        for slot in np.flatnonzero(image[:28, size // 2, size // 2])[:1]:
            origin = shifted(board.location(pieces[slot]), Hex(size // 2, size // 2))
        for cell, stack in board.stacks().items():
            q, r = shifted(cell, origin)
            here = expected[:, r, q]
            here[[pieces.index(piece) for piece in stack]] = range(1, len(stack) + 1)
            here[Plane.OWN_TOP if stack[-1].color is board.turn else Plane.OTHER_TOP] = 1
            here[Plane.HEIGHT] = len(stack)
            here[Plane.PINNED] = stack[-1] in board.pinned()
            here[Plane.STUNNED] = stack[-1] == board.stunned
        hands = [Counter(p.bug for p in board.hand(c)) for c in (board.turn, board.turn.other)]
        constants = [hand[bug] for hand in hands for bug in Bug] + [board.turn is Color.WHITE]
        expected[Plane.HANDS :] = np.reshape(constants, (-1, 1, 1))
        np.testing.assert_array_equal(image, expected, strict=True)

        entries = encoding.action_cells(board, size=size)
        assert 0 <= entries.min() < entries.max() == entries[-1] == 28 * size * size
        for move, action in zip(board.legal_moves(), encoding.legal_actions(board), strict=True):
            if move != Move.PASS:
                q, r = shifted(move.to, origin)
                place = np.ravel_multi_index((pieces.index(move.piece), r, q), (28, size, size))
                assert entries[action] == place


def test_the_default_size_holds_any_hive_and_a_smaller_one_raises():
    assert encoding.min_plane_size(positions()) == encoding.PLANE_SIZE == 31
    line = max(positions(), key=encoding.min_plane_size)
    assert np.count_nonzero(encoding.planes(line)[:28]) == 28
    for view in encoding.planes, encoding.action_cells:
        with pytest.raises(HiveError, match="position 1 needs planes of size 31, not 29"):
            view([Board(), line], size=29)


def test_neighbors_are_the_tops_around_and_the_pieces_below_and_above():
    boards = positions()[::3]
    for board, graph in zip(boards, encoding.neighbors(boards), strict=True):
        slot = {None: -1} | {piece: slot for slot, piece in enumerate(slots(board))}
        expected = np.full((28, 8), -1)
        for cell, stack in board.stacks().items():
            around = [(None, *board.stack_at(near))[-1] for near in cell.neighbors()]
            for piece, below, above in zip(stack, (None, *stack), (*stack[1:], None), strict=False):
                expected[slot[piece]] = [slot[other] for other in (*around, below, above)]
        np.testing.assert_array_equal(graph, expected)


@pytest.mark.parametrize("symmetry", SYMMETRIES)
def test_a_symmetry_commutes_with_a_move(symmetry):
    for game in games()[symmetry % 4 :: 4]:
        boards, images = list(positions_of(game)), [Board(game.game_type)]
        for board, move in zip(boards, game.history, strict=False):
            image = images[-1].copy()
            action = encoding.transform_action(encoding.encode_move(board, move), symmetry)
            assert encoding.decode_move(image, action) == turned(move, symmetry)
            image.push(turned(move, symmetry))
            images.append(image)
        for view, transform in (
            (encoding.observe, encoding.transform_observation),
            (encoding.action_mask, encoding.transform_policy),
            (encoding.planes, encoding.transform_planes),
        ):
            assert np.array_equal(transform(view(boards), symmetry), view(images))


def test_each_position_of_a_batch_can_have_its_own_symmetry_and_the_inverse_undoes_it():
    random, symmetries = np.random.default_rng(0), np.arange(24) % 12
    for transform, batch in (
        (encoding.transform_observation, encoding.observe(positions()[100:124])),
        (encoding.transform_action, random.integers(5489, size=24)),
        (encoding.transform_action, random.integers(5489, size=(24, 24))),
        (encoding.transform_policy, random.random((24, 5489), np.float32)),
        (encoding.transform_policy, random.random((24, 2, 5489))),
        (encoding.transform_planes, random.random((24, 3, 7, 7))),
    ):
        before = batch.copy()
        image = transform(batch, symmetries)
        one_by_one = np.array(list(map(transform, batch, symmetries)))
        np.testing.assert_array_equal(image, one_by_one, strict=True)
        back = transform(image, encoding.inverse_symmetry(symmetries))
        np.testing.assert_array_equal(back, before, strict=True)
        np.testing.assert_array_equal(batch, before)


@pytest.mark.parametrize("view", [encoding.planes, encoding.action_cells, encoding.neighbors])
def test_a_batch_of_any_shape_gives_what_its_boards_give(view):
    boards = positions()[::200][:6]
    expected, tables = np.array([view(board) for board in boards]), encoding.observe(boards)
    np.testing.assert_array_equal(view(boards), expected, strict=True)
    np.testing.assert_array_equal(view(tables.tolist()), expected, strict=True)
    np.testing.assert_array_equal(view(tables.reshape(2, 3, 28, 10))[1], expected[3:], strict=True)
    assert view([]).shape == (0, *expected.shape[1:])


TABLE = np.zeros((28, 10), np.int8)


def spoiled(slot, column, value):
    table = encoding.observe(Board(STACKED))
    table[slot, column] = value
    return table


@pytest.mark.parametrize(
    ("name", "arguments", "error", "words"),
    [
        ("encode_move", (Board(STACKED), "bG1 bA1-"), IllegalMoveError, "split"),
        ("encode_move", (Board(), 3), TypeError, "Move"),
        ("decode_move", (Board(), 5489), IllegalMoveError, "from 0 to 5488"),
        ("decode_move", (Board(), -1), IllegalMoveError, "from 0 to 5488"),
        ("decode_move", (Board(), 2**70), IllegalMoveError, "from 0 to 5488"),
        ("decode_move", (Board(), 7), IllegalMoveError, "anchor wS1 isn't on the board"),
        ("decode_move", (Board(STACKED), 256), IllegalMoveError, "that move is action 201"),
        ("decode_move", (Board(), 6.0), TypeError, "float"),
        ("observe", ("Base",), TypeError, "not str"),
        ("observe", (reference.Board(),), TypeError, "not hive_core.reference"),
        ("action_mask", ([Board(), None],), TypeError, "not NoneType"),
        ("planes", ("Base",), TypeError, "not str"),
        ("planes", (TABLE.astype(np.float32),), TypeError, "not float32"),
        ("planes", (TABLE.T,), HiveError, r"not \(10, 28\)"),
        ("planes", (TABLE + np.int64(256),), HiveError, "no observation"),
        ("legal_actions", ("Base",), TypeError, "not str"),
        ("children", ([Board(), "Base"],), TypeError, "not str"),
        ("to_board", (spoiled(8, Column.PINNED, 1),), HiveError, "bA1 has 1 in column 6, not 0"),
        ("to_board", (spoiled(8, Column.Q, 5),), HiveError, "nothing joins .* to bA1"),
        ("transform_observation", (Board(), -1), HiveError, "from 0 to 11, not -1"),
        ("transform_observation", (TABLE, 12), HiveError, "from 0 to 11, not 12"),
        ("transform_observation", (TABLE, 1.0), TypeError, "not float64"),
        ("transform_observation", ([TABLE] * 3, [1, 2]), HiveError, "don't fit a batch"),
        ("transform_action", ([5, -1], 0), HiveError, "from 0 to 5488, not -1"),
        ("transform_action", (np.ones(5489, bool), 0), TypeError, "not bool"),
        ("transform_policy", (np.ones(5488), 0), HiveError, "5489 entries"),
        ("transform_planes", (np.ones((2, 4, 4)), 0), HiveError, "odd size"),
    ],
)
def test_bad_input_names_its_cause(name, arguments, error, words):
    with pytest.raises(error, match=words):
        getattr(encoding, name)(*arguments)


@pytest.mark.parametrize(
    ("size", "error", "words"),
    [
        (16, HiveError, "must be odd"),
        (10**9 + 1, HiveError, "from 3 to 255"),
        (15.0, TypeError, "float"),
    ],
)
def test_a_bad_size_names_its_cause(size, error, words):
    with pytest.raises(error, match=words):
        encoding.planes(TABLE, size=size)
