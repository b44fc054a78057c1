"""What the text formats share: limits, patterns, and how an error shows the input.

All patterns are for `re.IGNORECASE`.
"""

# These limits are far above real files. They bound the time and memory that a bad file can take.
GAME_CHARACTERS = 4_000_000
TITLE_LINES = 1000
NESTING = 200

_SHOWN_CHARACTERS = 60


def many(pattern: str) -> str:
    """`pattern` any number of times, with no backtracking, so that bad input can't make it slow."""
    # Before Python 3.11.5, a possessive group keeps the position of its last failed attempt. A
    # final branch that always fails resets it.
    return f"(?:{pattern}|(?!))*+"


BLANK = r"[^\S\n]*+"
PIECE = r"[wb][QSBGAMLP][0-9]?\b"
# What a list of moves may hold that isn't a move.
ACTION = r"(?:resign|(?:offer|accept|decline)[-_ ]?draw)\b"
GAME_TYPE = r"Base(?:\+\w*+)?"
POSITION = r"hive[0-9]++:Base"
STATE = "(?:NotStarted|InProgress|Draw|WhiteWins|BlackWins)"

# How each format begins.
LINK = r"(?:https?://)?(?:www\.)?hivegame\.com/analysis/?\?(?:[^\s&]{0,200}+&){0,9}?(?:uhp|hop)="
# HOP is hivegame.com's position string: perhaps a game, then a walk and the side to move.
_WALK = r"[-+=!()0-9QSBGAMLPD]"
_HOP_GAME = rf"(?:(?:base|ultimate|(?={_WALK}{{0,99}}?q)){_WALK}*+,)?"
_HOP_SIDE = r",(?-i:[wb])[0-5]?m?\b"
HOP = rf"{_HOP_GAME}(?:[QSBGAMLPD]{_WALK}*+|(?<=,)){_HOP_SIDE}"
# Among other text, it takes a Queen to tell a HOP from a table's cells, such as `Sam,b`.
HOP_IN_LINE = (
    rf"""(?<![^\s,|"'`“„<*])(?=[^\s,]{{1,200}}+,){_HOP_GAME}"""
    rf"(?={_WALK}{{0,200}}?q)[QSBGAMLPD]{_WALK}*+{_HOP_SIDE}"
)
# The last form has a damaged game type, and is recognised so that it can be refused.
GAME_STRING = (
    rf"(?:{GAME_TYPE}{BLANK};|{POSITION}|{HOP}{BLANK}[;\n]"
    rf"|[^\n;{{\[]*+;{BLANK}{STATE}{BLANK};)"
)
# A game that is told from prose wherever it stands in a line.
GAME_IN_LINE = (
    rf"(?:{LINK}|\b{POSITION}|\b{GAME_TYPE}{BLANK};{BLANK}{STATE}?{BLANK};|{HOP_IN_LINE})"
)
SGF = r"\(\s*+;"
JSON = r'\{\s*+"[^"\n]*+"\s*+:'
JSON_LIST = r'\[\s*+(?:\[\s*+)?"'
GAME_TYPE_LINE = rf"{GAME_TYPE}{BLANK}\n"
FIRST_MOVE = (
    r"(?:[0-9]++[.):]++\s*+[wb]\w{0,2}\b"
    rf"|(?:[0-9]++{BLANK}[;,]?{BLANK})?{PIECE}{BLANK}(?:[\n;,.{{(!?$]|[-/\\]?{PIECE}))"
)

# Signs of a game that can't be read from its line: two first moves or JSON after other text, or a
# HOP that is uncertain.
UNREAD_GAME = (
    rf"\b(?=w){PIECE}[\W0-9]{{1,12}}+(?=b){PIECE}[^\w\n]{{1,4}}+(?=w){PIECE}|{JSON}"
    r"|/analysis/?\?(?:[^\s&]{0,200}+&){0,9}?hop=|(?<![^\s,])[QSBGAMLP][-+=!()0-9QSBGAMLP]++,[wb][0-5]?m?\b"
)

# A hash or a percent sign hides the rest of its line.
REMARK = r"[#%][^\n]*+"
# In PGN a semicolon starts a comment, and in a list it separates moves. It is a separator where
# only moves follow it, even misspelled ones, up to the next semicolon, bracket or line end.
_ENTRY = rf"[-/\\]*+[wb](?:[a-z][0-9]?|(?-i:[A-Z])\w*+)\b[-/\\]*+|pass\b|{ACTION}"
MOVES = many(rf"[^\S\n]++|[,.!?+#]|\$[0-9]++|(?:[0-9]++[.):]*+{BLANK})?(?:{_ENTRY})")
LINE_COMMENT = (
    rf";(?!{MOVES}(?:[;{{)\n]|\(\s*+(?:[0-9{{.]|{_ENTRY})|[0-9]++[.):]*+{BLANK};|\Z))[^\n]*+"
)
# A line that only separates games: dashes, a code fence or a spreadsheet's empty row.
RULE = r'(?:[-=_*~`;,]{3,}+|[;,"]++)'


def quoted(text: str) -> str:
    """Input as an error shows it."""
    return f"'{text[:_SHOWN_CHARACTERS]}{'...' if len(text) > _SHOWN_CHARACTERS else ''}'"


def line_at(text: str, index: int) -> int:
    """The number of the line that holds `text[index]`."""
    return text.count("\n", 0, index) + 1
