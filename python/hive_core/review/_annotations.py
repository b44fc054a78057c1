"""A review as a game's annotations: writing them, reading them back, and erasing them.

The comment of each position begins with `[%eval]` and `[%pv]`. A turning point's also has
`[%review]`, which says what else the review added, so that the next one can take away just that.
"""

import re
from collections.abc import Mapping, Sequence

from hive_core import Board, Color, HiveError
from hive_core._text.narration import opening
from hive_core._tree import Cursor, Node
from hive_core.records import Game
from hive_core.review._values import Evaluation, ReviewedMove, judged, won

SIGNS = {None: "", "inaccuracy": "?!", "mistake": "?", "blunder": "??", "missed_win": "??"}
_SHOWN_PLIES = 6
_LIMIT_TAG = "ReviewLimit"

_COMMAND = re.compile(r"\[%(eval|pv|review)\s([^\[\]]*)\] ?")
_EVAL = re.compile(r"(?:#(-?)([0-9]{1,3})|([-+]?[0-9]{1,3}(?:\.[0-9]+)?))(?:,([0-9]{1,3}))?")
_ADDED = re.compile(r"([0-9]{1,3})(?: ([?!]+))?")
_LIMIT = re.compile(r"(depth|nodes)=([0-9]{1,18})\b|time=([0-9]{1,9}(?:\.[0-9]+)?)(?!\S)")
_FALL = r": from \d+% to \d+%"
_REMARK = re.compile(
    r"(?:White|Black)(?: misses a forced win in \d+|'s (inaccuracy|mistake|blunder|costly move)"
    rf"(?:{_FALL}| allows a forced win in \d+| loses at once))"
    r"\. Better: (?:pass|[wb][A-Z]\d?(?: [-/\\]?[wb][A-Z]\d?[-/\\]?)?)"
)


def shown_line(view: Evaluation) -> tuple[str, ...]:
    """The part of a line to show. The end of an unproven line is unreliable, so it is cut."""
    return view.line if view.winner else view.line[:_SHOWN_PLIES]


def remark(move: ReviewedMove) -> str:
    """What a review says of a turning point, or of one of the costliest moves."""
    side, kind = move.color.title(), move.verdict or "costly move"
    if kind == "missed_win":
        fault = f"{side} misses a forced win in {move.before.win_in}"
    elif move.after.winner is move.color.other:
        fault = f"{side}'s {kind} " + (
            f"allows a forced win in {move.after.win_in}" if move.after.win_in else "loses at once"
        )
    else:
        was, now = (view.expected(move.color) for view in (move.before, move.after))
        fault = f"{side}'s {kind}: from {was:.0%} to {now:.0%}"
    return f"{fault}. Better: {move.before.line[0]}"


def write(
    game: Game,
    views: Sequence[Evaluation],
    remarked: Mapping[int, ReviewedMove],
    limit: Mapping[str, float] | None,
) -> None:
    """Annotate a game that has no review, with an evaluation for each of its first positions."""
    for node, view in zip(game.root.line(), views, strict=False):
        commands = [f"[%eval {_score_text(view)},{view.depth}]"]
        if view.line:
            commands.append(f"[%pv {';'.join(shown_line(view))}]")
        words = [node.comment]
        if move := remarked.get(node.ply):
            words.append(remark(move))
            if move.verdict:
                commands.append(f"[%review {_mark_and_branch(node, move)}]")
        node.comment = " ".join(filter(None, [*commands, "\n".join(filter(None, words))]))
    if limit:
        game.tags[_LIMIT_TAG] = " ".join(f"{name}={value}" for name, value in limit.items())


def erase(game: Game) -> None:
    """Take out all that a review wrote, also from moves that are no longer the main line."""
    for tag in _LIMIT_TAG, "WhiteAccuracy", "BlackAccuracy":
        game.tags.pop(tag, None)
    branches: list[tuple[Node, str, int]] = []
    said = {node: _commands(node) for node in game.root.walk() if node.comment}
    for node, commands in said.items():
        lines = _COMMAND.sub("", node.comment).split("\n")
        remarks = [found for line in lines if (found := _REMARK.fullmatch(line))]
        node.comment = "\n".join(line for line in lines if not _REMARK.fullmatch(line))
        mark = None
        if node.parent and (added := _ADDED.fullmatch(commands.get("review", ""))):
            mark = added[2]
            branches.append((node.parent, said.get(node.parent, {}).get("pv", ""), int(added[1])))
        elif remarks and not commands:
            # A record without commands doesn't say whose mark it is, so the remark must tell.
            mark = SIGNS.get(remarks[0][1] or "missed_win")
        if mark in node.marks.split():
            node.marks = " ".join(other for other in node.marks.split() if other != mark)
    for fork, line, count in branches:
        _prune(fork, line.split(";"), count)


def read(game: Game) -> tuple[Evaluation | None, tuple[ReviewedMove, ...]]:
    """The first evaluation and the judged moves, as far as the main line has evaluations."""
    board, moves = opening(game.board()), []
    root, *nodes = game.root.line()
    start = before = _evaluation(root, board)
    drawn = game._declined_draws()[:1]
    for node in nodes:
        if before is None or not before.line:
            break
        assert node.move is not None
        color, text = board.turn, board.uhp(node.move)
        board.push(node.move)
        if (onward := _evaluation(node, board, is_drawn=node.ply in drawn)) is None:
            break
        after = Evaluation(score=0) if node.ply in drawn else onward
        moves.append(judged(node.ply, color, text, before, after))
        before = onward
    return start, tuple(moves)


def read_limit(game: Game) -> dict[str, float] | None:
    """The limit that `write` was given."""
    found = _LIMIT.findall(game.tags.get(_LIMIT_TAG, ""))
    return {name or "time": int(n) if name else float(time) for name, n, time in found} or None


def _score_text(view: Evaluation) -> str:
    if view.winner:
        return f"#{'-' * (view.winner is Color.BLACK)}{view.win_in}"
    return f"{view.score / 100:.2f}"


def _mark_and_branch(node: Node, move: ReviewedMove) -> str:
    """Add a turning point's better line and mark. Return the count of new plies, and the mark."""
    assert node.parent is not None
    known = set(node.parent.walk()) if len(node.parent.children) > 1 else set()
    count = 0
    if move.better != move.move:
        tip = node.parent.add_line(shown_line(move.before))
        count = sum(added not in known for added in tip._path()[node.ply :])
    if node.marks:
        return str(count)
    node.marks = SIGNS[move.verdict]
    return f"{count} {node.marks}"


def _prune(fork: Node, line: list[str], count: int) -> None:
    """Remove the last `count` plies of a line, up to any that a person has added to."""
    board, path = Cursor(fork._tree._root).at(fork), [fork]
    for text in line:
        try:
            board.push(text)
        except HiveError:
            break
        if not (child := next((c for c in path[-1].children if c.move == board.peek()), None)):
            break
        path.append(child)
    for node in reversed(path[max(1, len(line) - count + 1) :]):
        if node.is_main or node.children or node.comment or node.marks or node.preface:
            break
        node.remove()


def _commands(node: Node) -> dict[str, str]:
    return {name: " ".join(text.split()) for name, text in _COMMAND.findall(node.comment)}


def _evaluation(node: Node, board: Board, *, is_drawn: bool = False) -> Evaluation | None:
    """The evaluation in a node's comment, or None if it has none that a review could have made."""
    commands = _commands(node)
    if not (found := _EVAL.fullmatch(commands.get("eval", ""))):
        return None
    is_black, win_in, score, depth = found[1], found[2], found[3], int(found[4] or 0)
    try:
        texts = commands["pv"].split(";") if "pv" in commands else []
        line = tuple(board.uhp_line(texts))
    except HiveError:
        return None
    if not (line or is_drawn or node.board().outcome):
        return None
    if score:
        return Evaluation(score=round(float(score) * 100), depth=depth, line=line)
    winner = Color.BLACK if is_black else Color.WHITE
    return won(winner, line, depth) if int(win_in) == len(line) else None
