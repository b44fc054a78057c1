"""What a record says of who won, in the many ways that records say it."""

import re
from collections.abc import Mapping
from typing import Literal, get_args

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
_VICTORY = re.compile(r"\b(?:won|wins|gewonnen|ganada|gagnée|vann|выиграл)\b", re.IGNORECASE)
_NUMBERED_GUEST = re.compile(r"[^\W\d][0-9]{3,}\b")
_LONGEST = 300


def result_in(text: str) -> Result | None:
    """The result that `text` is, as a state, a score or plain words."""
    squeezed = _squeezed(text)
    return next((result for result, said in _PHRASES.items() if said.fullmatch(squeezed)), None)


def says_unfinished(text: str) -> bool:
    """Whether `text` is a state or mark for a game that goes on."""
    return _squeezed(text) in _UNFINISHED


def result_of(tags: Mapping[str, str]) -> Result | None:
    """What the `Result` tag says, which may be that a player of some name won."""
    text = tags.get("Result", "")
    return result_in(text) or (winner_named(text, tags) if _VICTORY.search(text) else None)


def leaves_draw_unclaimed(tags: Mapping[str, str]) -> bool:
    """Whether the record says that the game went on, or that a side won it."""
    return says_unfinished(tags.get("Result", "")) or result_of(tags) not in (None, "Draw")


def winner_named(prose: str, tags: Mapping[str, str]) -> Result | None:
    """The win of the one player whom `prose` names, in any language."""
    white, black = tags.get("White", ""), tags.get("Black", "")
    if len(prose) > _LONGEST or white == black:
        return None
    names_white, names_black = _names(prose, white, black), _names(prose, black, white)
    if not names_white and not names_black:
        # BoardSpace adds its seat's number to a robot's name, but not in the prose.
        white, black = white.removesuffix("0"), black.removesuffix("1")
        names_white, names_black = _names(prose, white, black), _names(prose, black, white)
    if not names_white and not names_black and _NUMBERED_GUEST.search(prose):
        # It calls a guest by a number and a translated word: invitado1499.
        names_white, names_black = white.lower() == "guest", black.lower() == "guest"
    if names_white == names_black:
        return None
    return "WhiteWins" if names_white else "BlackWins"


def _names(prose: str, player: str, opponent: str) -> bool:
    if player != opponent and player in opponent:
        prose = prose.replace(opponent, " ")
    # Spaces stand in for the text's two ends. Scripts without spaces run up to a Latin name.
    parts = f" {prose} ".split(player) if player.strip() else []
    return any(
        not _continues_name(parts[index][-1:]) and not _continues_name(after[:1])
        for index, after in enumerate(parts[1:])
    )


def _continues_name(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def _squeezed(text: str) -> str:
    return "".join(text[:_LONGEST].lower().replace("\N{EN DASH}", "-").split())
