"""A study, and the engine's thoughts, as the JSON that the live board's script shows."""

import math
from collections.abc import Sequence
from typing import Any

from hive_core._browser.contest import Contest
from hive_core._browser.draft import Draft
from hive_core._browser.study import Study
from hive_core._browser.training import Training, mistakes_in
from hive_core._drawing.scene import Scene, arrows_of, scene
from hive_core._errors import HiveError
from hive_core._native import SCORE_SCALE, Board, Move
from hive_core._page import frame
from hive_core._page.outline import Outline
from hive_core._players.base import Choice
from hive_core._text.narration import last_step, status, title
from hive_core._values import Color
from hive_core.records import Node


def of_study(study: Study) -> dict[str, Any]:
    """Everything on the page but what the engine is finding."""
    board, tags, review = study.board(), study.game.tags, study.review
    shown = {
        "mode": study.mode,
        "options": dict(study.options),
        "title": title(tags),
        "names": {color: tags.get(color.title(), "") for color in Color},
        "gameType": board.game_type,
        "tournament": board.tournament,
        "nodes": _rows(study),
        "clocks": _clocks(study.node, board.turn),
        "engines": study.engines,
        "analyst": study.analyst,
        "effort": study.effort,
        "canUndo": bool(study.done),
        "canRedo": bool(study.undone),
        "node": study.outline.id(study.node),
        "ownComment": study.own_comment(study.node),
        "canRetry": bool(mistakes_in(review)),
        "hasPuzzle": bool(study.training),
        "costliest": review and {side: [m.ply for m in review.costliest(side)] for side in Color},
        "ownMark": study.node.marks,
        "inVariation": not study.node.is_main,
        "caption": frame.caption(study.outline, study.node, board),
        "outcome": board.outcome and {"winner": board.outcome.winner},
        "contest": study.contest and _contest(study.contest, study.outline),
        "reviewing": bool(study.under_review),
        "accuracy": study.accuracy,
    }
    if study.solving:
        return shown | _puzzle(study, study.solving)
    return shown | (_draft(study.draft) if study.mode == "setup" else _position(study, board))


def puzzle_key(study: Study) -> str:
    """What tells the puzzle that is shown from the one before it."""
    return f"{study.slot.listed and study.slot.listed[1]} {study.outline.id(study.node)}"


def of_lines(board: Board, lines: Sequence[Choice], *, is_ours: bool = True) -> dict[str, Any]:
    """An engine's best lines, with scores for White. Only our scale gives an expected result."""
    hive, best = board.stacks(), lines[0]
    return {
        "depth": best.depth,
        "speed": round(best.nodes / best.time) if best.nodes and best.time else 0,
        "lines": [
            {
                **(_score if is_ours else _foreign_score)(board.turn, line),
                "moves": board.uhp_line(line.pv or [line.move]),
                "arrow": "".join(arrow.element(hive) for arrow in arrows_of(board, line.move)),
            }
            for line in lines
        ],
    }


def _rows(study: Study) -> dict[int, dict[str, Any]]:
    rows = study.outline.rows()
    for id, node in study.outline.nodes().items():
        if node in study.outline.notes:
            rows[id]["comment"] = study.own_comment(node)
        if node.elapsed is not None:
            rows[id]["elapsed"] = node.elapsed
    return rows


def _clocks(node: Node, turn: Color) -> dict[Color, float | None]:
    """What the record says that each side had left."""
    return {turn.other: node.clock, turn: node.parent.clock if node.parent else None}


def _foreign_score(turn: Color, line: Choice) -> dict[str, Any]:
    sign = 1 if turn is Color.WHITE else -1
    text = "" if line.score is None else f"{line.score * sign + 0:+.6g}"
    return {"score": text, "headline": text}


def _score(turn: Color, line: Choice) -> dict[str, Any]:
    score = round(max(-1e6, min(1e6, line.score or 0))) * (1 if turn is Color.WHITE else -1)
    expected = round((1 + math.tanh(score / SCORE_SCALE / 2)) / 2, 4)
    if line.win_in is None:
        return {"expected": expected, "score": f"{score:+}", "headline": f"{score:+}"}
    winner, plies = turn if line.win_in > 0 else turn.other, abs(line.win_in)
    return {
        "expected": expected,
        "score": f"#{plies}",
        "headline": f"{winner.title()} wins in {plies}",
    }


def _position(study: Study, board: Board) -> dict[str, Any]:
    drawing = frame.hive(study.outline, study.node, board, best=False)
    return _playable(study, board, drawing, study.node)


def _playable(study: Study, board: Board, drawing: Scene, node: Node | None) -> dict[str, Any]:
    legal = [] if study.obstacle() else board.legal_moves()
    return {
        "turn": board.turn,
        "hive": frame.GEOMETRY | frame.drawn(board.stacks(), drawing, node.shapes if node else ()),
        "hands": frame.hands(board.hand),
        "moves": frame.destinations(legal),
        "mustPass": legal == [Move.PASS],
    }


def _puzzle(study: Study, training: Training) -> dict[str, Any]:
    """It replaces all that would give the solution away."""
    board, task, id = training.board, training.task, study.outline.id(study.node)
    last = last_step(board)
    ends = (last.start, last.end) if last else (None, None)
    is_last = training.index + 1 == len(training.tasks)
    return {
        **_playable(study, board, scene(board.stacks(), last=ends, pinned=board.pinned()), None),
        "nodes": {each: {"parent": each, "ply": 0, "children": []} for each in (0, id)},
        "caption": {"status": status(board)},
        "outcome": None,
        "ownComment": "",
        "ownMark": "",
        "puzzle": {
            "key": puzzle_key(study),
            "task": task.puzzle.task,
            "solver": task.puzzle.board.turn,
            "state": training.state,
            "played": [*training.played],
            "mistake": task.played,
            "side": training.side,
            "number": training.index + 1,
            "count": len(training.tasks),
            "isLast": is_last and bool(training.side or not study.slot.listed),
        },
    }


def _draft(draft: Draft) -> dict[str, Any]:
    try:
        problem, pinned = "", draft.board().pinned()
    except HiveError as error:
        problem, pinned = str(error), set()
    return {
        "turn": draft.turn,
        "gameType": draft.game_type,
        "hive": frame.GEOMETRY | frame.drawn(draft.stacks, scene(draft.stacks, pinned=pinned)),
        "hands": frame.hands(draft.hand),
        "moves": draft.suggestions(),
        "draft": {"placed": draft.placed(), "moved": draft.last_moved or "", "problem": problem},
    }


def _contest(contest: Contest, outline: Outline) -> dict[str, Any]:
    clock = contest.clock
    return {
        "engine": contest.engine,
        "tip": outline.id(contest.tip),
        "turn": contest.turn,
        "ending": contest.ending,
        "trouble": contest.trouble,
        "canTakeBack": contest.take_back_plies() > 0,
        "clock": clock and {"running": clock.running, **{side: clock.left(side) for side in Color}},
    }
