"""How an error shows the input, and its place."""

_SHOWN_CHARACTERS = 60


def quoted(text: str) -> str:
    """Input as an error shows it."""
    return f"'{text[:_SHOWN_CHARACTERS]}{'...' if len(text) > _SHOWN_CHARACTERS else ''}'"


def line_at(text: str, index: int) -> int:
    """The number of the line that holds `text[index]`."""
    return text.count("\n", 0, index) + 1
