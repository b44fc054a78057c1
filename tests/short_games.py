"""Short games of our own, for the tests of pictures, reviews and play."""

# A white Beetle has just climbed onto its own Queen, at (-1, 0).
STACKED = r"Base+MLP;;;wS1;bG1 wS1-;wQ -wS1;bQ bG1-;wB1 \wQ;bA1 bQ-;wB1 wQ"
TALLEST = (
    r"Base+M;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-;wB1 \wS1;bB1 bS1/;wB1 wS1;bB1 bS1;wM /wB1;bM bB1\;"
    r"wB2 \wB1;bB2 bB1/;wM wB1;bM bB1;wB2 wM;bB2 bM;wA1 -wQ;bB2 wB2;wA2 -wA1;bM bB2;wA3 -wA2;bB1 bM"
)
MUST_PASS = r"Base;;;wQ;bQ wQ-;wQ \bQ;bA1 bQ\;wQ -bQ;bA1 -wQ"

# Black's last move leaves one gap beside its Queen, and only `WINNING_MOVE` fills it.
WIN_IN_ONE = r"Base;;;wG1;bG1 \wG1;wA1 /wG1;bQ -bG1;wA2 -wA1;bQ -wG1;wQ -wA2;bG2 -bG1"
WINNING_MOVE = "wQ -bQ"
WON = f"{WIN_IN_ONE};{WINNING_MOVE}"
# White lets that win go, and Black's Grasshopper jumps out of the ring.
MISSED = WIN_IN_ONE + r";wQ /wA2;bG2 bG1-"

SHUFFLE = r";wQ \wS1;bQ bS1/;wQ -wS1;bQ bS1-"
REPEATED = "Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-" + 2 * SHUFFLE
PAST_REPETITION = REPEATED + ";wA1 -wQ"

HOSTILE = '</script><img src=x onerror="document.title=1"> $data <!-- & \x1b[2J é蜂'
