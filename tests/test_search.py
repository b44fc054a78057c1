"""`search`, `Engine`, `solve` and `playouts`."""

import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from itertools import islice
from random import Random
from threading import Event

import pytest
from short_games import MUST_PASS, REPEATED, SHUFFLE, STACKED, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import (
    Board,
    Engine,
    HiveError,
    Move,
    PlayoutResult,
    evaluate,
    playouts,
    reference,
    search,
    solve,
)
from hive_core._sampling.steering import GAME_TYPES, pilots

NEARLY_REPEATED = REPEATED.rsplit(";", 1)[0]


def steered(pilot, plies):
    board = Board(pilot.game_type)
    while board.ply < plies and (moves := board.legal_moves()):
        board.push(pilot.choose(board, moves))
    return board


@pytest.fixture(scope="module")
def endings():
    """Positions a few plies before the end of the engine's games against itself."""
    random, boards = Random(1), []
    while len(boards) < 40:
        board = Board(random.choice(GAME_TYPES))
        while board.ply < 60 and (moves := board.legal_moves()):
            board.push(random.choice(moves) if board.ply < 10 else search(board, depth=1).move)
        if board.outcome:
            for _ in range(random.randint(1, 5)):
                board.pop()
            boards.append(board)
    return boards


def wins(board, attacker, plies):
    """Plain minimax, on any board."""
    if board.outcome or plies == 0:
        return bool(board.outcome) and board.outcome.winner is attacker
    results = (wins_after(board, move, attacker, plies) for move in board.legal_moves())
    return any(results) if board.turn is attacker else all(results)


def wins_after(board, move, attacker, plies):
    board.push(move)
    result = wins(board, attacker, plies - 1)
    board.pop()
    return result


def winners(board, plies):
    return [move for move in board.legal_moves() if wins_after(board, move, board.turn, plies)]


class TestSolve:
    @pytest.mark.parametrize("plies", [1, 2, 3])
    def test_it_agrees_with_minimax(self, endings, plies):
        answers = [solve(board, plies) for board in endings]
        assert answers == [winners(board, plies) for board in endings]
        assert any(answers)
        assert not all(answers)

    def test_it_agrees_with_minimax_on_the_reference(self, endings):
        for board in endings[:8]:
            assert solve(board, 2) == winners(reference.Board(board.game_string()), 2)

    def test_no_plies_give_no_win(self):
        assert solve(Board(WIN_IN_ONE), 0) == []

    def test_a_move_that_repeats_a_position_a_third_time_wins_nothing(self, endings):
        slow_wins = ((start, move) for start in endings for move in solve(start, 3))
        start, cycle = next((s, cycle) for s, move in slow_wins if (cycle := shuffle_from(s, move)))
        board = Board(start.game_string(), repetition=False)
        for move in cycle * 2:
            board.push(move)
        assert cycle[0] in solve(board, 3)
        assert cycle[0] not in solve(Board(board.game_string()), 3)

    def test_real_puzzles(self, shared_data):
        lines = (shared_data / "hivegame" / "puzzles.txt").read_text().splitlines()
        assert len(lines) > 400
        for line in lines:
            board, plies, first = read_puzzle(line)
            if plies <= 5:
                assert first in solve(board, plies), line


def shuffle_from(board, first):
    """Four plies that begin with `first` and lead back to the position, or None."""
    key, home = board.key, board.location(first.piece)
    if home is None:
        return None
    for reply in after(board, first).legal_moves():
        away = reply.piece and board.location(reply.piece)
        if away:
            cycle = [first, reply, Move(first.piece, home), Move(reply.piece, away)]
            trial = board.copy()
            if all(trial.is_legal(m) and not trial.push(m) for m in cycle) and trial.key == key:
                return cycle
    return None


def after(board, move):
    board = board.copy()
    board.push(move)
    return board


def read_puzzle(line):
    for plies in (1, 3, 5, 7):
        game, found, solution = line.partition(f" {plies} ")
        if found:
            board = Board(game)
            return board, plies, board.parse_uhp(solution.split(";")[0])
    raise ValueError(line)


class TestSearch:
    def test_it_gives_a_legal_line_and_leaves_the_board_alone(self):
        random = Random(2)
        for pilot in islice(pilots(random), 30):
            board = steered(pilot, random.randrange(pilot.style.plies))
            if board.outcome:
                board.pop()
            before = board.copy()
            result = search(board, nodes=3000)
            assert board == before
            assert result.move == result.pv[0]
            for move in result.pv:
                board.push(move)

    def test_it_takes_a_win(self):
        board = Board(WIN_IN_ONE)
        result = search(board, depth=5)
        assert (result.move, result.win_in) == (board.parse_uhp(WINNING_MOVE), 1)
        assert result.score == 29_999

    def test_it_misses_no_short_win(self, endings):
        winnable = [board for board in endings if solve(board, 5)]
        assert len(winnable) > 10
        for board in winnable:
            assert 0 < search(board, depth=5).win_in <= 5

    def test_two_plies_of_depth_see_every_win_in_three(self, endings):
        for board in endings:
            found = search(board, depth=2)
            assert (found.win_in in (1, 2, 3)) == bool(solve(board, 3))
            assert found.depth <= 2

    def test_it_passes_when_it_must(self):
        assert search(Board(MUST_PASS), time=10).move == Move.PASS

    def test_it_knows_a_repetition_for_a_draw(self):
        drawing = Board(REPEATED).peek()
        for repetition in (True, False):
            board = Board(NEARLY_REPEATED, repetition=repetition)
            lines = Engine().analyse(board, lines=1000, depth=2)
            line = next(line for line in lines if line.move == drawing)
            assert (line.score == 0 and line.pv == [drawing]) == repetition

    def test_limits(self):
        board = Board(STACKED)
        assert search(board, depth=3).depth == 3
        assert 5000 <= search(board, nodes=5000).nodes < 6000
        assert search(board, time=0).depth == search(board, nodes=1).depth == 1
        assert search(board, time=1e300, depth=2, nodes=10**30).depth == 2

    def test_one_thread_repeats_itself_and_a_cleared_engine_is_a_new_one(self):
        board, engine, new, again = Board(STACKED), Engine(table_mb=4), 0, 0
        # A second search saves nodes only on the whole, since the first changes its corrections.
        while board.ply:
            first = engine.search(board, depth=5)
            assert first == Engine(table_mb=4).search(board, depth=5)
            new, again = new + first.nodes, again + engine.search(board, depth=5).nodes
            engine.clear()
            board.pop()
        assert again < 0.9 * new

    def test_a_table_keeps_the_results_of_different_rules_apart(self):
        # All of these have one key. An entry that crossed over would change the count of nodes.
        engine = Engine()
        boards = [Board(f"{game_type};;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-") for game_type in GAME_TYPES]
        boards.append(Board(boards[0].game_string(), repetition=False))
        assert len({board.key for board in boards}) == 1
        for board in boards:
            assert engine.search(board, depth=5) == search(board, depth=5)

    def test_a_table_keeps_the_results_of_different_repetitions_apart(self):
        engine, fresh = Engine(), Board("Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-")
        shuffled = Board(fresh.game_string() + SHUFFLE)
        assert fresh.key == shuffled.key
        for board in (fresh, shuffled):
            assert engine.search(board, depth=6) == search(board, depth=6)

    def test_threads(self, endings):
        for board in endings[:10]:
            result = search(board, depth=4, threads=3)
            assert board.is_legal(result.move)
            assert (result.win_in in (1, 2, 3)) == bool(solve(board, 3))

    def test_several_lines(self):
        board = Board(STACKED)
        lines = Engine().analyse(board, lines=4, depth=3)
        assert len({line.move for line in lines}) == 4
        assert [line.score for line in lines] == sorted((x.score for x in lines), reverse=True)
        every = Engine().analyse(board, lines=10**6, depth=1)
        assert {line.move for line in every} == set(board.legal_moves())

    def test_progress_is_reported_for_each_depth(self):
        reports = []
        result = Engine().search(Board(STACKED), depth=4, on_info=reports.append)
        assert [report.depth for report in reports] == [1, 2, 3, 4]
        assert reports[-1] == result
        assert pickle.loads(pickle.dumps(result)) == result

    def test_a_move_that_has_beaten_the_best_is_played_before_its_score_is_exact(self):
        board, promoted = Board(STACKED), 0
        for nodes in range(500, 30_000, 150):
            reports = []
            result = Engine(table_mb=1).search(board, nodes=nodes, on_info=reports.append)
            if len(result.pv) == 1 and result.depth > reports[-1].depth:
                assert board.is_legal(result.move)
                assert result.win_in is None
                promoted += result.move != reports[-1].move
        assert promoted

    def test_another_thread_can_stop_it_but_not_use_it(self):
        engine, board, started = Engine(threads=2), Board(STACKED), Event()
        with ThreadPoolExecutor() as pool:
            running = pool.submit(engine.search, board, depth=90, on_info=lambda _: started.set())
            started.wait()
            try:
                with pytest.raises(HiveError, match="already searching"):
                    engine.search(board, depth=1)
            finally:
                engine.stop()
            assert board.is_legal(running.result().move)
            assert running.result().stopped
        assert engine.search(board, depth=3).depth == 3

    def test_a_stop_never_ends_a_later_search(self):
        engine, board = Engine(), Board(STACKED)
        engine.stop()
        result = engine.search(board, depth=3)
        assert (result.depth, result.stopped) == (3, False)
        engine.stop()
        results = engine.search_many([board] * 3, depth=3)
        assert {(result.depth, result.stopped) for result in results} == {(3, False)}

    def test_an_event_stops_a_search_that_had_not_begun(self):
        engine, board, stop = Engine(threads=2), Board(STACKED), Event()
        assert not engine.search(board, depth=3, stop=stop).stopped
        stop.set()
        results = [
            engine.search(board, depth=90, stop=stop),
            *engine.analyse(board, depth=90, stop=stop),
            *engine.search_many([board] * 3, depth=90, stop=stop),
        ]
        assert [(result.depth, result.stopped) for result in results] == [(1, True)] * 7
        with pytest.raises(TypeError, match=r"stop must be a threading\.Event, not bool"):
            engine.search(board, depth=1, stop=True)

    def test_an_event_stops_a_running_search(self):
        class SetAtTheThirdLook(Event):
            looks = 0

            def is_set(self):
                self.looks += 1
                return self.looks >= 3

        assert Engine().search(Board(STACKED), depth=90, stop=SetAtTheThirdLook()).stopped

    def test_only_a_search_that_was_cut_short_says_stopped(self):
        board = Board(STACKED)

        def stopped_at(depth):
            engine = Engine()
            return engine.search(
                board, depth=4, on_info=lambda info: info.depth == depth and engine.stop()
            )

        assert (stopped_at(3).depth, stopped_at(3).stopped) == (3, True)
        assert stopped_at(4) == search(board, depth=4)
        assert not search(board, nodes=500).stopped

    def test_an_analysis_reports_all_its_lines_for_each_depth(self):
        reports = []
        lines = Engine().analyse(Board(STACKED), lines=2, depth=3, on_info=reports.append)
        assert [[line.depth for line in report] for report in reports] == [[1, 1], [2, 2], [3, 3]]
        assert reports[-1] == lines

    def test_a_clock_is_a_limit(self):
        board = Board(STACKED)
        assert Engine().search(board, clock=(0, 100)).depth == 1
        assert Engine().search(board, clock=[1e300, 1e300], depth=4).depth == 4
        assert board.is_legal(Engine().search(board, clock=(0.5, 0.01)).move)

    def test_a_copy_has_the_settings_and_not_the_table(self):
        engine, board = Engine(table_mb=2, level=3.5, seed=4), Board(STACKED)
        first = engine.search(board)
        assert repr(copy(engine)) == "Engine(table_mb=2, level=3.5, seed=4)"
        assert copy(engine).search(board) == first != engine.search(board)

    def test_an_exception_in_on_info_reaches_the_caller(self):
        engine = Engine()
        with pytest.raises(ZeroDivisionError):
            engine.search(Board(), depth=90, on_info=lambda info: 1 / (info.depth - 2))
        assert engine.search(Board(), depth=2).depth == 2


class TestManyPositions:
    @pytest.mark.parametrize("threads", [1, 3])
    def test_each_is_searched_as_by_a_new_engine(self, endings, threads):
        boards = [*endings, *endings[:5]]
        found = Engine(threads=threads).search_many(iter(boards), nodes=500)
        assert found == [search(board, nodes=500) for board in boards]
        assert Engine().search_many([], depth=1) == []

    def test_a_static_score_is_what_a_search_of_one_ply_sees(self):
        board = Board(STACKED)
        lines = Engine().analyse(board, lines=1000, depth=1)
        children = [after(board, line.move) for line in lines]
        assert [-evaluate(child) for child in children] == [line.score for line in lines]
        assert evaluate(children).tolist() == [evaluate(child) for child in children]
        assert evaluate([]).shape == (0,)

    def test_the_static_score_of_a_finished_game_is_its_result(self):
        assert evaluate([Board(WON), Board(REPEATED)]).tolist() == [-30_000, 0]


class TestPlayouts:
    def test_one_seed_gives_one_result_at_any_thread_count(self):
        board = Board(STACKED)
        results = {playouts(board, 500, seed=7, threads=threads) for threads in (1, 2, 5)}
        assert len(results) == 1
        tally = results.pop()
        assert tally.white_wins + tally.black_wins + tally.draws + tally.unfinished == 500
        assert len({playouts(board, 100, seed=seed) for seed in (1, 2, None)}) == 3
        assert board == Board(STACKED)

    @pytest.mark.parametrize("game", [WIN_IN_ONE, NEARLY_REPEATED])
    def test_results_have_the_odds_of_uniform_moves(self, game):
        def odds(board, plies):
            if board.outcome or plies == 0:
                return Counter({board.outcome.winner if board.outcome else "unfinished": 1})
            moves, total = board.legal_moves(), Counter()
            for move in moves:
                for result, share in odds(after(board, move), plies - 1).items():
                    total[result] += share / len(moves)
            return total

        board, games = Board(game), 200_000
        expected, result = odds(board, 3), playouts(board, games, max_plies=3, seed=1)
        assert expected["unfinished"] < 0.99
        counts = result.white_wins, result.black_wins, result.draws, result.unfinished
        for name, count in zip(("white", "black", None, "unfinished"), counts, strict=True):
            assert abs(count - games * expected[name]) <= 4 * math.sqrt(games * expected[name])

    def test_the_edges(self):
        assert playouts(Board(), 0) == PlayoutResult(0, 0, 0, 0, 0)
        assert playouts(Board(), 3, max_plies=0) == PlayoutResult(0, 0, 0, 3, 0)
        assert playouts(Board(), 3, max_plies=5) == PlayoutResult(0, 0, 0, 3, 15)
        assert playouts(Board(WON), 3) == PlayoutResult(3, 0, 0, 0, 0)
        assert playouts(Board(), 40, max_plies=10**6, seed=1).unfinished == 0


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda b: search(Board(WON), depth=1), HiveError, "over"),
        (lambda b: search(Board(REPEATED), depth=1), HiveError, "over"),
        (lambda b: solve(Board(WON), 1), HiveError, "over"),
        (lambda b: search(b), HiveError, "needs a limit"),
        *[(lambda b, t=t: search(b, time=t), HiveError, "time") for t in (-1, math.nan, math.inf)],
        (lambda b: search(b, time="1"), TypeError, "str"),
        (lambda b: search(b, depth=0), HiveError, "depth must be 1 or more"),
        (lambda b: search(b, depth=1.5), TypeError, "float"),
        (lambda b: search(b, nodes=-1), HiveError, "nodes"),
        (lambda b: search(b, depth=1, threads=0), HiveError, "threads"),
        (lambda b: search("Base", depth=1), TypeError, "Board"),
        (lambda b: Engine(table_mb=0), HiveError, "table_mb"),
        *[(lambda b, n=n: Engine(table_mb=n), MemoryError, "table") for n in (2**40, 10**30)],
        (lambda b: Engine().search(b, depth=1, on_info=3), TypeError, "on_info"),
        (lambda b: Engine().analyse(b, lines=0, depth=1), HiveError, "lines"),
        *[(lambda b, x=x: Engine(level=x), HiveError, "level") for x in (0.99, 5.01, math.nan)],
        (lambda b: Engine(level="1"), TypeError, "str"),
        (lambda b: Engine(seed=-1), HiveError, "seed"),
        (lambda b: Engine().search(b, clock=(-1, 0)), HiveError, "time left"),
        (lambda b: Engine().search(b, clock=(1, math.nan)), HiveError, "increment"),
        *[(lambda b, c=c: Engine().search(b, clock=c), TypeError, "pair") for c in (5, (1, 2, 3))],
        (lambda b: Engine().search_many([b]), HiveError, "needs a limit"),
        (lambda b: Engine().search_many(b, depth=1), TypeError, "a list of boards"),
        (lambda b: Engine().search_many([b, 3], depth=1), TypeError, r"boards\[1\]"),
        (lambda b: Engine().search_many([b, Board(WON)], depth=1), HiveError, r"\[1\] is over"),
        (lambda b: evaluate(3), TypeError, "a Board or a list"),
        (lambda b: evaluate("Base"), TypeError, "a Board"),
        *[(lambda b, n=n: solve(b, n), HiveError, "plies") for n in (-1, 65)],
        (lambda b: playouts(b, -1), HiveError, "n must be"),
        (lambda b: playouts(b, 1, max_plies=-1), HiveError, "max_plies"),
        (lambda b: playouts(b, 1, seed=-1), HiveError, "seed"),
        (lambda b: playouts(b, 1, seed="a"), TypeError, "seed"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(Board(STACKED))


@pytest.mark.parametrize(
    "call",
    [
        "search(board, depth=90)",
        "search(board, depth=90, threads=2)",
        "Engine(threads=2).search_many([board] * 100, depth=90)",
        "solve(board, 41)",
        "playouts(board, 10**15)",
        "playouts(board, 10**15, threads=2)",
    ],
)
def test_ctrl_c_ends_a_long_call(interrupted, call):
    assert interrupted(STACKED, f"hive_core.{call}") == Board(STACKED).game_string()


def test_a_search_chooses_only_among_the_moves_that_it_is_given():
    board = Board(WIN_IN_ONE)
    others = [move for move in board.legal_moves() if move not in solve(board, 1)][:5]
    for options in ({}, {"threads": 2}, {"level": 1}):
        engine = Engine(table_mb=1, **options)
        found = engine.search(board, depth=5, moves=iter([*others, board.uhp(others[0])]))
        assert (found.move in others, found.win_in != 1) == (True, True)
        lines = engine.analyse(board, lines=9, depth=2, moves=others)
        assert sorted(others.index(line.move) for line in lines) == list(range(5))
        assert engine.search(board, depth=2).win_in == 1
    for moves, error, words in [
        ([], HiveError, "moves is empty"),
        (["pass"], HiveError, "pass"),
        ("wQ", TypeError, "a list of moves"),
        ([3], TypeError, "a Move or a str"),
    ]:
        with pytest.raises(error, match=words):
            engine.search(board, depth=1, moves=moves)
