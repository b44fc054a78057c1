"""Patterns that the formats share, such as how each begins. All are for `re.IGNORECASE`."""


def many(pattern: str) -> str:
    """`pattern` any number of times, never given back, so that bad input can't make it slow."""
    # The branch that always fails puts the position back, which Python before 3.11.5 forgets.
    return f"(?:{pattern}|(?!))*+"


BLANK = r"[^\S\n]*+"
PIECE = r"[wb][QSBGAMLP][0-9]?\b"
GAME_TYPE = r"Base(?:\+\w*+)?"
_STATE = "(?:NotStarted|InProgress|Draw|WhiteWins|BlackWins)"

# The second form has a damaged game type, and is recognised so that it can be refused.
GAME_STRING = rf"(?:{GAME_TYPE}{BLANK};|[^\n;{{\[]*+;{BLANK}{_STATE}{BLANK};)"
SGF = r"\(\s*+;"
JSON = r'\{\s*+"[^"\n]*+"\s*+:'
GAME_TYPE_LINE = rf"{GAME_TYPE}{BLANK}\n"
FIRST_MOVE = (
    r"(?:[0-9]++[.):]++\s*+[wb]\w{0,2}\b"
    rf"|(?:[0-9]++{BLANK}[;,]?{BLANK})?{PIECE}{BLANK}(?:[\n;,.{{!?]|[-/\\]?{PIECE}))"
)
# A hash or a percent sign hides the rest of its line.
REMARK = r"[#%][^\n]*+"
GAP = many(rf"\s++|{REMARK}")
# A line that only parts games: dashes, a code fence or a spreadsheet's empty row.
RULE = r"[-=_*~`;,]{3,}+"
