"""The static page, under the name that reviews import it by."""

from hive_core._browser import Note, page

__all__ = ["Note", "page"]
