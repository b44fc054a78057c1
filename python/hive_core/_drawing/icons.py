"""The eight bugs, drawn about the origin within 30 units, head up.

In the markup `INK` stands for the bug's colour and `FACE` for the tile's.
"""

from hive_core._values import Bug


def icon(bug: Bug, ink: str, face: str) -> str:
    """The SVG elements of a bug."""
    shapes = _ICONS[bug].replace("INK", ink).replace("FACE", face)
    return f'<g fill="{ink}" stroke-linecap="round" stroke-linejoin="round">{shapes}</g>'


def _line(path: str, width: float = 2.4, paint: str = "INK") -> str:
    return f'<path d="{path}" fill="none" stroke="{paint}" stroke-width="{width}"/>'


def _shape(path: str, opacity: float = 1) -> str:
    return f'<path d="{path}" opacity="{opacity}"/>'


def _oval(x: float, y: float, rx: float, ry: float, paint: str = "INK") -> str:
    return f'<ellipse cx="{x}" cy="{y}" rx="{rx}" ry="{ry}" fill="{paint}"/>'


def _both_sides(*right: str) -> str:
    half = "".join(right)
    return f'{half}<g transform="scale(-1 1)">{half}</g>'


_QUEEN = (
    _both_sides(
        _shape("M5-5C13-15 29-18 31-10C32-3 18 1 5-3Z", 0.62),
        _shape("M6-1C15 0 26 3 24 9C21 14 11 7 6-1Z", 0.62),
    ),
    _shape("M-7-21L-9.5-32L-4-27.5L0-34L4-27.5L9.5-32L7-21Z"),
    _oval(0, -14.5, 6.5, 5.2),
    _oval(0, -3.5, 7.5, 6.5),
    _shape("M0 1C14 1 14 20 3 28L0 34L-3 28C-14 20-14 1 0 1Z"),
    _line("M-11 9Q0 13 11 9M-10 17Q0 21 10 17", 3.2, "FACE"),
)
_SPIDER = (
    _both_sides(
        _line("M3-9L11-18L8-30M5-7L19-13L23-24M5-3L21 0L28 12M4 0L17 11L17 26", 2.6),
        _line("M2-13L3-17", 2.2),
    ),
    _oval(0, -6.5, 6.5, 7.5),
    _oval(0, 10, 10, 12),
    '<path d="M0 4L3.5 10L0 16L-3.5 10Z" fill="FACE"/>',
)
_BEETLE = (
    _both_sides(
        _line("M4-16C13-21 11-29 4-31M9-23L5-24", 3),
        _line("M9-8L18-11L21-19M12 3L22 3L26 10M11 14L19 19L19 26"),
        _shape("M1-1.5L12-1.5C17 10 12 24 1 26Z"),
    ),
    _oval(0, -15, 6.5, 4),
    _shape("M-11.5-3.5C-13-16 13-16 11.5-3.5Z"),
)
# The Grasshopper is drawn from the side, where its legs make it recognisable.
_GRASSHOPPER = (
    _line("M-22-10Q-24-23-12-29M-24-9Q-31-17-27-24", 1.7),
    _shape("M-24-11C-18-14-14-9-14-4C-15 2-20 7-25 6C-29 2-29-8-24-11Z"),
    _oval(-22.5, -4.5, 2, 2.4, "FACE"),
    _shape("M-12.5-8C2-7 20 0 31 9C18 14-6 13-17 6C-13 2-12-3-12.5-8Z"),
    _line("M-13 7L-17 13L-16 20L-21 20M-6 9L-4 15L-7 20L-11 20"),
    _line("M2 5L16-18M17-18L23 19", 5.5, "FACE"),
    '<path d="M-2 3C0-5 9-16 17-21C16-11 10 1 4 7C1 9-3 7-2 3Z" stroke="FACE" stroke-width="1.6"/>',
    _line("M16-19L23 20L29 20", 2.6),
)
_ANT = (
    _both_sides(
        _line("M3-22L8-30L15-29", 2),
        _line("M2-7L13-10L19-19M2-3L17-1L25 6M2 0L14 9L18 23"),
    ),
    _oval(0, -18, 7, 6.5),
    _oval(0, -4, 4.5, 8),
    _shape("M0 3.5C12 5 11 22 0 28C-11 22-12 5 0 3.5Z"),
)
_MOSQUITO = (
    _both_sides(
        _shape("M3-5C14-6 30 4 28 11C24 16 9 5 3-3Z", 0.6),
        _line("M3-8L13-16L15-27M3-6L20-11L29-5M2-1L11 14L13 29M2-17L6-24", 1.7),
    ),
    _line("M0-16V-36", 2),
    _oval(0, -15, 4.4, 4),
    _oval(0, -5, 5.2, 7),
    _shape("M0 0C6 5 5 22 0 33C-5 22-6 5 0 0Z"),
    _line("M-4 9H4M-4 15H4M-4 21H4", 1.3, "FACE"),
)
_LADYBUG = (
    _both_sides(
        _line("M4-21Q6-28 12-28", 2),
        _line("M16-6L24-12M19 5H27M16 17L23 23"),
        _shape("M1-12.5C27-13 28 25 1 26.5Z"),
        _oval(8.5, -3, 3.6, 3.6, "FACE"),
        _oval(14, 7, 3.2, 3.2, "FACE"),
        _oval(7.5, 16, 3.6, 3.6, "FACE"),
    ),
    _shape("M-11-12.5C-11-27 11-27 11-12.5Q0-16.5-11-12.5Z"),
)
_PILLBUG = (
    _both_sides(
        _line("M4-21L11-28L18-25", 2),
        _line("M13-10L20-13M15-2L22-4M15 5H22M14 12L21 15M11 19L17 24M3 26L5 31", 2.2),
    ),
    '<rect x="-16" y="-23" width="32" height="50" rx="16" ry="19"/>',
    _line("M-13-13Q0-18 13-13M-16-6Q0-11 16-6M-16 1.5Q0-3 16 1.5", 1.8, "FACE"),
    _line("M-16 9Q0 4.5 16 9M-14 16.5Q0 12 14 16.5M-9 23Q0 19 9 23", 1.8, "FACE"),
)

_ICONS = {
    Bug.QUEEN: "".join(_QUEEN),
    Bug.SPIDER: "".join(_SPIDER),
    Bug.BEETLE: "".join(_BEETLE),
    Bug.GRASSHOPPER: "".join(_GRASSHOPPER),
    Bug.ANT: "".join(_ANT),
    Bug.MOSQUITO: "".join(_MOSQUITO),
    Bug.LADYBUG: "".join(_LADYBUG),
    Bug.PILLBUG: "".join(_PILLBUG),
}
