"""Limits, far above real files, that keep a damaged or hostile one from using up time or memory."""

GAME_CHARACTERS = 4_000_000
TITLE_LINES = 1000
NESTING = 200
ARCHIVE_NESTING = 4
COPIED_ZIP_BYTES = 256_000_000
