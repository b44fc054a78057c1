"""An `MCTS` as a player: the games that run at once share its batches."""

import subprocess
import sys
import threading

import numpy as np
import pytest

from hive_core import MCTS, Engine, HiveError, match
from hive_core.match import _batches, _referee

SHORT = {"max_plies": 12, "seed": 3}


def uniform(observations, masks):
    return masks, np.zeros(len(masks))


def uneven(observations, masks):
    return masks, np.sin(observations.sum(axis=(1, 2))) / 2


def moves_of(result):
    return sorted((game.number, game.game_string, game.score) for game in result.games)


def test_games_share_each_players_batches_on_the_callers_thread():
    sizes, threads = ([], []), set()

    def player(number):
        def evaluate(observations, masks):
            sizes[number].append(len(masks))
            threads.add(threading.current_thread())
            return uneven(observations, masks)

        return MCTS(evaluate, simulations=4)

    result = match.play(player(0), player(1), games=64, concurrency=32, **SHORT)
    assert len(result.games) == 64
    assert threads == {threading.current_thread()}
    assert all(np.mean(own) > 14 for own in sizes)


def test_a_seed_fixes_the_games_at_any_concurrency():
    players = [MCTS(f, simulations=8, temperature=1, noise=0.25) for f in (uniform, uneven)]
    one, *others = (
        moves_of(match.play(*players, games=12, concurrency=n, **SHORT)) for n in (1, 5, 12)
    )
    assert others == [one, one]


def test_it_meets_other_kinds_of_player_in_a_tournament():
    field = [MCTS(simulations=4), MCTS(uneven), Engine(table_mb=1), lambda b: b.legal_moves()[0]]
    found = match.tournament(field, games=2, nodes=6, concurrency=5, **SHORT)
    assert found.names[:2] == ("MCTS()", "MCTS(uneven)")
    assert [len(result.games) for result in found.matches.values()] == [2] * 6
    first = found.matches["MCTS()", "MCTS(uneven)"].games[0].move_stats[0]
    assert first.nodes == 6
    assert first.score is not None


@pytest.mark.parametrize("concurrency", [1, 4])
def test_an_evaluators_exception_reaches_the_caller_and_games_are_kept(tmp_path, concurrency):
    ended = []

    def evaluate(observations, masks):
        if len(ended) == 4:
            raise ZeroDivisionError("ours")
        return uniform(observations, masks)

    players = MCTS(evaluate, simulations=2), MCTS(uniform, simulations=2)
    options = {"games": 10, "concurrency": concurrency, "output": tmp_path / "games", **SHORT}
    threads = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError, match="ours") as caught:
        match.play(*players, on_game=ended.append, **options)
    kept = moves_of(caught.value.result_so_far)
    assert len(kept) == 4
    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
        assert not thread.is_alive()
    ended.clear()
    whole = moves_of(match.play(*players, resume=True, **options))
    assert len(whole) == 10
    assert set(kept) < set(whole)


def test_only_the_games_that_cause_an_exception_are_forfeited():
    def evaluate(observations, masks):
        if (observations.sum(axis=(1, 2)) % 29 == 0).any():
            raise ZeroDivisionError("ours")
        return uniform(observations, masks)

    players = MCTS(evaluate, simulations=2), MCTS(uniform, simulations=2)
    alone, together = (
        match.play(*players, games=16, concurrency=n, on_error="forfeit", **SHORT) for n in (1, 16)
    )
    assert 0 < len(together.forfeits) < 16
    assert "ZeroDivisionError" in together.forfeits[0].detail
    assert moves_of(alone) == moves_of(together)


def test_a_clock_stands_still_while_the_other_player_searches(monkeypatch):
    now = [0.0]

    def slow(observations, masks):
        now[0] += 100
        return uniform(observations, masks)

    for module in (_batches, _referee):
        monkeypatch.setattr(module, "perf_counter", lambda: now[0])
    quick = match.Player(MCTS(uniform), nodes=2, clock=(50, 0))
    result = match.play(quick, MCTS(slow, simulations=2), games=4, concurrency=4, **SHORT)
    assert {game.reason for game in result.games} == {"ply_cap"}
    assert result.timings[0].total == 0 < result.timings[1].total


@pytest.mark.parametrize("changed", [MCTS(uniform, simulations=3), MCTS(uneven, simulations=2)])
def test_a_changed_player_cant_resume(tmp_path, changed):
    def play(mcts, games):
        players = match.Player(mcts, name="ours"), MCTS(simulations=2)
        return match.play(*players, games=games, output=tmp_path / "games", resume=True, **SHORT)

    play(MCTS(uniform, simulations=2), 2)
    with pytest.raises(HiveError, match=r"settings|was uniform, not uneven"):
        play(changed, 4)
    assert len(play(MCTS(uniform, simulations=2), 4).games) == 4


@pytest.mark.parametrize("setting", [{"depth": 2}, {"options": {"NumThreads": 2}}])
def test_a_setting_that_it_lacks_is_refused(setting):
    with pytest.raises(HiveError, match="an MCTS has no"):
        match.Player(MCTS(), **setting)


def test_matches_dont_import_numpy():
    code = "import sys, hive_core.match; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
