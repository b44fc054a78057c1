"""Opening a zip of any number of files in a fixed amount of memory.

`zipfile` loads a zip's whole index, at about 700 bytes a file. So it is shown the zip many times,
each time with one part of the index after the end, where it looks for it.
"""

import io
import struct
from collections.abc import Iterator
from typing import IO, cast
from zipfile import BadZipFile, ZipFile

_PART_BYTES = 1 << 16
# The records of the zip format, with only the fields that are used here.
_ENTRY = struct.Struct("<4s24x3H12x")  # The signature, and the lengths of what follows.
_END = struct.Struct("<4s4x2H2L2x")  # The signature, the count twice, the index's size and place.
_ENTRY_SIGNATURE = b"PK\x01\x02"
_END_SIGNATURE = b"PK\x05\x06"
_ZIP64_END_BYTES = 76
_LONGEST_COMMENT = 0xFFFF
_LARGEST_PLACE = 0xFFFF_FFFE


def zip_parts(stream: IO[bytes]) -> Iterator[ZipFile]:
    """Archives that hold the zip's files between them, in order."""
    length = stream.seek(0, io.SEEK_END)
    place, end = _index_span(stream, length)
    if end - place <= _PART_BYTES:
        yield ZipFile(stream)
        return
    while place < end:
        part, count = bytearray(), 0
        stream.seek(place)
        while len(part) < _PART_BYTES and place + len(part) < end:
            entry = stream.read(_ENTRY.size)
            if len(entry) < _ENTRY.size or not entry.startswith(_ENTRY_SIGNATURE):
                raise BadZipFile("bad entry in the index")
            part += entry + stream.read(sum(_ENTRY.unpack(entry)[1:]))
            count += 1
        place += len(part)
        part += _END.pack(_END_SIGNATURE, count, count, len(part), length)
        yield ZipFile(cast(IO[bytes], _Extended(stream, length, bytes(part))))


def _index_span(stream: IO[bytes], length: int) -> tuple[int, int]:
    """Where the index starts and ends; nowhere if the zip is unusual, and left to `zipfile`."""
    start = stream.seek(max(0, length - _END.size - _LONGEST_COMMENT))
    tail = stream.read()
    at = tail.rfind(_END_SIGNATURE)
    if length > _LARGEST_PLACE or not 0 <= at <= len(tail) - _END.size:
        return 0, 0
    size, place = _END.unpack_from(tail, at)[3:]
    return (place, place + size) if start + at - place - size in (0, _ZIP64_END_BYTES) else (0, 0)


class _Extended(io.RawIOBase):
    """A stream of `length` bytes, with `extra` after it."""

    def __init__(self, stream: IO[bytes], length: int, extra: bytes) -> None:
        self._stream = stream
        self._length = length
        self._extra = extra
        self._at = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._length + len(self._extra))[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        stop = self._length + len(self._extra) if size < 0 else self._at + size
        data = b""
        if self._at < self._length:
            self._stream.seek(self._at)
            data = self._stream.read(min(stop, self._length) - self._at)
        data += self._extra[max(0, self._at - self._length) : max(0, stop - self._length)]
        self._at += len(data)
        return data
