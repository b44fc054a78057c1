"""Reading a game's result, in the many ways that records write it."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from hive_core._native import Board
from hive_core._values import Color

Result = Literal["WhiteWins", "BlackWins", "Draw"]
RESULTS: tuple[Result, ...] = get_args(Result)

_SPELLINGS: dict[Result, str] = {
    "WhiteWins": "1[-:]0|white(?:wins|won)|(?:game)?wonbywhite|black(?:resign(?:s|ed)|loses|lost)",
    "BlackWins": "0[-:]1|black(?:wins|won)|(?:game)?wonbyblack|white(?:resign(?:s|ed)|loses|lost)",
    "Draw": r"(?:1/2|½|0\.5)[-:](?:1/2|½|0\.5)|(?:(?:the)?game(?:is|was)?a?)?drawn?|remis",
}
_HOW = r"(?:(?:by|on)\w+|\(\w+\))?"
_PHRASES = {
    result: re.compile(rf"(?:finished\()?(?:{spellings})\)?{_HOW}[.!]?")
    for result, spellings in _SPELLINGS.items()
}
_UNFINISHED = {"*", "inprogress", "notstarted"}
# BoardSpace writes its result in the language of one of the players.
_VICTORY = re.compile(
    r"\b(?:won|wins|gewonnen|ganada|guanyada|gagnée|ganh[ao]u?|vencid[ao]|vint[ao]|vann|vant"
    r"|wygra\w*+|выиграл\w*+|победил\w*+)\b|[胜勝승]",
    re.IGNORECASE,
)
_DRAW = re.compile(
    r"\b(?:draw|drawn|tie|unentschieden|rem[ií][sz]\w{0,2}|gelijkspel|empat\w{0,4}|tablas|nulle?"
    r"|égalité|patta|pareggio|oavgjor[dt]|uavgjort|uafgjort|tasapeli|döntetlen|egal\w{0,5}"
    r"|в?ничь\w{1,2}|ισοπαλ\w{2})\b|平局|和局|和棋|平手|引き?分|무승부",
    re.IGNORECASE,
)
# A guest's name is a word for "guest", often translated, and then a number or a dot and a name.
_GUEST_WORD = r"guest|gast|gäst|gjest|gość|invitad[oa]|invitée?|convidad[oa]|ospite|гость"
_GUEST_IN_PROSE = re.compile(
    rf"(?:\b(?:{_GUEST_WORD})(?![^\W\d])|客人|[访訪]客|ゲスト)(\.\S++|[0-9]*+)"
    r"|[^\W\d]([0-9]{4})(?![0-9])",
    re.IGNORECASE,
)
_GUEST = re.compile(r"guest(\..++|[0-9]*+)", re.IGNORECASE)
_LONGEST = 300


def result_in(text: str) -> Result | None:
    """The result that `text` spells, as a UHP state, a score or plain words."""
    squeezed = _squeezed(text)
    return next((result for result, said in _PHRASES.items() if said.fullmatch(squeezed)), None)


def says_unfinished(text: str) -> bool:
    """Whether `text` is a state or mark for a game that goes on."""
    return _squeezed(text) in _UNFINISHED


def result_of(tags: Mapping[str, str]) -> Result | None:
    """The result in the `Result` tag, which may also name the winning player."""
    text = tags.get("Result", "")
    if result := result_in(text):
        return result
    if _VICTORY.search(text := text[:_LONGEST]):
        return result_in_prose(text, tags)
    return None


def result_on(board: Board) -> Result | None:
    """The result of a game that ended on the board."""
    if board.outcome is None:
        return None
    return win_for(board.outcome.winner) if board.outcome.winner else "Draw"


def win_for(color: Color) -> Result:
    """The result of a game that this side won."""
    return "WhiteWins" if color is Color.WHITE else "BlackWins"


def result_of_actions(board: Board, actions: Sequence[str]) -> Result | None:
    """The result that a list's last entries give, such as `offer-draw` and `accept-draw`."""
    # The sides take turns at these actions, as they do at moves.
    side = board.turn
    for action in actions:
        verb = action.strip().lower()
        if verb.startswith(("resign", "accept")):
            if board.outcome and board.outcome.reason != "repetition":
                return result_on(board)
            return win_for(side.other) if verb.startswith("resign") else "Draw"
        side = side.other
    return None


def leaves_draw_unclaimed(tags: Mapping[str, str]) -> bool:
    """Whether the record says that the game went on, or that a side won it."""
    return says_unfinished(tags.get("Result", "")) or result_of(tags) not in (None, "Draw")


def result_in_prose(prose: str, tags: Mapping[str, str]) -> Result | None:
    """The result in a sentence in any language: a draw, or a win for the player it names."""
    if len(prose) > _LONGEST:
        return None
    if result := result_in(prose):
        return result
    white, black = tags.get("White", ""), tags.get("Black", "")
    draw = None if _VICTORY.search(prose) else _DRAW.search(prose)
    if draw and draw[0] not in (white, black):
        return "Draw"
    is_white, is_black = _named_players(prose, white, black)
    return None if is_white == is_black else win_for(Color.WHITE if is_white else Color.BLACK)


def _named_players(prose: str, white: str, black: str) -> tuple[bool, bool]:
    guests = [_GUEST.fullmatch(name) for name in (white, black)]
    named_guest = _GUEST_IN_PROSE.search(prose) if any(guests) else None
    if guests[0] and guests[1]:
        # Both players may be called "guest", so only the suffix can tell which one is meant.
        ending = (named_guest[1] or named_guest[2]) if named_guest else None
        endings = guests[0][1], guests[1][1]
        if not ending:
            return False, False
        sought = ending if ending in endings else ""
        return endings[0] == sought, endings[1] == sought
    # BoardSpace adds its seat's number to a robot's name, but not in the prose.
    for first, second in (white, black), (white.removesuffix("0"), black.removesuffix("1")):
        if any(named := (_names(prose, first, second), _names(prose, second, first))):
            return named
    return bool(named_guest and guests[0]), bool(named_guest and guests[1])


def _names(prose: str, player: str, opponent: str) -> bool:
    if player != opponent and player in opponent:
        prose = prose.replace(opponent, " ")
    # The padding gives a name at either end a neighbour. In Chinese no space surrounds a name, so
    # only an ASCII neighbour makes it part of a longer one.
    parts = f" {prose} ".split(player) if player.strip() else []
    return any(
        not _continues_name(parts[index][-1:]) and not _continues_name(after[:1])
        for index, after in enumerate(parts[1:])
    )


def _continues_name(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def _squeezed(text: str) -> str:
    return "".join(text[:_LONGEST].lower().replace("\N{EN DASH}", "-").split())
