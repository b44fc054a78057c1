"""Games from a set-up position: as records, in reviews and in the terminal."""

import io
import json
import pickle
import random
from pathlib import Path

import pytest
from short_games import STACKED, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import Board, HiveError, RecordError, review
from hive_core.cli import main
from hive_core.records import Game, dumps, loads, read

STORED = Path(__file__).with_name("stored")


def set_up(game, *moves):
    board = Board(Board(game).position_string())
    for move in moves:
        board.push(move)
    return board


@pytest.mark.parametrize("seed", range(20))
def test_a_game_survives_as_pgn_as_a_game_string_and_as_a_pickle(seed):
    board, chance = Board(), random.Random(seed)
    for _ in range(1 + 2 * seed + seed % 2):
        board.push(chance.choice(board.legal_moves()))
    board, variations = Board(board.position_string()), {}
    for ply in range(1, 1 + seed % 5):
        variations[ply] = chance.choice(board.legal_moves())
        board.push(chance.choice(board.legal_moves()))
    game = Game.from_board(board, comments={0: "Start"})
    for ply, move in variations.items():
        game.root.line()[ply - 1].add(move).comment = "Or"
    assert loads("\n".join([dumps(game)] * 2)) == [game] * 2
    assert pickle.loads(pickle.dumps(game)) == game
    text = f"{dumps(game, 'uhp')}\n{board.start}\n{dumps(game)}{dumps(game, 'uhp')}"
    assert [found.board() for found in loads(text)] == [board, game.board(0), board, board]
    assert game.board(0) == Board(board.start)


def stored_game():
    return Game.from_board(set_up(STACKED, "bA1 bQ/", "wB1 wS1"), tags={"Event": "Study"})


def test_the_stored_game():
    assert list(read(STORED / "game-set-up.pgn")) == [stored_game()]
    assert dumps(stored_game()) == (STORED / "game-set-up.pgn").read_bytes().decode()


def test_a_first_move_may_be_a_climb_and_a_position_may_be_finished():
    for board in set_up(STACKED + ";bA1 bQ/", "wB1 wS1"), set_up(WON):
        assert loads(dumps(Game.from_board(board)))[0].board() == board


def test_games_that_differ_only_in_their_start_are_unequal():
    assert Game.from_board(set_up(STACKED)) != Game.from_board(Board())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"Base+MLP"', '"Base"', "GameType tag says Base, but the Position tag Base\\+MLP"),
        ("hive1:", "hive9:", "version"),
        ("wS1,", "wQ,", "wQ"),
        ("1. bA1", "1. wA1", "line 5, ply 1"),
        ('"]\n[Event', ';;;pass"]\n[Event', "no moves"),
    ],
)
def test_a_damaged_game_is_refused(old, new, words):
    with pytest.raises(RecordError, match=words):
        loads(dumps(stored_game()).replace(old, new))


def test_a_position_tag_with_other_text_is_a_plain_tag():
    game = Game.from_board(Board(STACKED), tags={"Position": "3rd"})
    assert loads(dumps(game)) == [game]
    with pytest.raises(HiveError, match="needs the Position tag"):
        dumps(Game.from_board(set_up(STACKED), tags=game.tags))


def test_a_link_can_t_hold_moves_from_one(capsys, tmp_path):
    (tmp_path / "a").write_text(f"{set_up(WIN_IN_ONE, WINNING_MOVE).game_string()}\nBase;;;wQ\n")
    assert main(["convert", str(tmp_path / "a"), "--to", "link"]) == 1
    out, err = capsys.readouterr()
    assert [game.board() for game in loads(out)] == [Board("Base;;;wQ")]
    assert "game 1: a link to hivegame.com can hold a set-up position, but no moves" in err


def test_a_review_counts_from_the_first_position(capsys):
    board = set_up(WIN_IN_ONE, "wQ /wA2", "bG2 bG1-")
    reviewed = review.analyse(board, depth=2)
    assert [(move.ply, move.better) for move in reviewed.missed_wins] == [(1, WINNING_MOVE)]
    assert loads(reviewed.to_pgn())[0].marks[1] == "??"
    assert reviewed.puzzles()[0].game.board() == set_up(WIN_IN_ONE, WINNING_MOVE)
    assert "misses a forced win" in reviewed.to_html()
    assert (
        main(["analyse", board.game_string(), "--depth", "2", "--ply", "1", "--format", "json"])
        == 0
    )
    document = json.loads(capsys.readouterr().out)
    assert Board(document["game"]) == set_up(WIN_IN_ONE, "wQ /wA2")


def test_play_in_the_terminal(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("undo\nQ -bQ\n"))
    start, path = set_up(WIN_IN_ONE).start, tmp_path / "saved.pgn"
    assert main(["play", start, "--save", str(path)]) == 1
    out, err = capsys.readouterr()
    assert err == "you have no move to take back\n"
    (game,) = read(path)
    assert game.board() == Board(out.splitlines()[-1]) == set_up(WIN_IN_ONE, WINNING_MOVE)
