"""Opening files to read: pipes, gzip and size limits."""

import gzip
import io
import os
import re
import select
import sys
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TextIO

from onoma.errors import OnomaError
from onoma.formats.charsets import decoded
from onoma.paths import StrPath

MAX_UNPACKED = 256_000_000
MAX_RATIO = 200
"""Compressed data may unpack to MAX_UNPACKED bytes, or to MAX_RATIO times its own size."""

_CHUNK = 1 << 16
_GZIP = b"\x1f\x8b"
_BINARY = (_GZIP, b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PATIENCE = 0.1
"""Seconds for which a peek waits for further lines."""

_peeked: dict[object, tuple[list[bytes], IO[bytes]]] = {}
"""Pipes that have been looked into, with the bytes that their next reader must get first."""
_positions: dict[str, int] = {}


def name_of(path: StrPath) -> str:
    """What to call a file in messages."""
    return "<stdin>" if path == "-" else os.fspath(path)


def is_pipe(path: StrPath) -> bool:
    """Whether the file can be read only once."""
    file = Path(path)
    return path == "-" or (file.exists() and not file.is_file() and not file.is_dir())


def is_parquet(path: StrPath) -> bool:
    """The fifth byte, which starts a page or the index, sets it apart from text."""
    return first_bytes(path, 5) == b"PAR1\x15"


def suffix_of(path: StrPath) -> str:
    """The extension in lower case, less any .gz."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def is_hidden(name: str) -> bool:
    """Dot files, Office's lock files and the litter of macOS archives."""
    return name.startswith((".", "~$", "__MACOSX"))


def is_bookkeeping(name: str) -> bool:
    """What is hidden, or lies beside a dataset's shards, as `_SUCCESS` and `_metadata` do."""
    return is_hidden(name) or (name.startswith("_") and "." not in name)


def natural_order(path: StrPath) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda run: run[0].zfill(20), os.fspath(path))


def position(path: StrPath) -> int:
    """How many stored bytes of a file its open reader has taken, for showing progress."""
    return _positions.get(os.fspath(path), 0)


@contextmanager
def open_bytes(path: StrPath, *, peek: bool = False) -> Iterator[io.BufferedReader]:
    """A file's bytes, unpacked if gzipped. `-` is standard input. See `open_text` for `peek`."""
    with closing(_raw_chunks(path, peek)) as chunks:
        yield _stream(_unpacked(chunks, path))


@contextmanager
def open_text(
    path: StrPath, encoding: str | None = None, *, peek: bool = False, errors: str = "strict"
) -> Iterator[TextIO]:
    """A file as streaming text, with no byte-order mark and its line ends untranslated.

    With `peek`, a pipe loses nothing: the next reader gets it from the start. A peek does not wait
    for a slow pipe, which seems to end after the lines that have arrived.
    """
    with closing(_raw_chunks(path, peek)) as chunks:
        unpacked = _unpacked(chunks, path)
        texts = decoded(unpacked, encoding, name_of(path), live=is_pipe(path), errors=errors)
        yield io.TextIOWrapper(_stream(map(str.encode, texts)), encoding="utf-8", newline="")


def numbered_lines(
    path: StrPath, encoding: str | None = None, *, peek: bool = False
) -> Generator[tuple[int, str], None, None]:
    """Each line, numbered from 1, without the LF, CRLF or CR that ends it."""
    with open_text(path, encoding, peek=peek) as file:
        # In bulk, which matters when each line is one character and its tag. A pipe cannot wait.
        size = 0 if is_pipe(path) else _CHUNK // 2
        batches = iter(lambda: file.read(size) + file.readline(), "")
        yield from enumerate(chain.from_iterable(map(_lines, batches)), 1)


def first_bytes(path: StrPath, size: int) -> bytes:
    """The start of a file, unpacked. A pipe keeps it for the next reader."""
    with open_bytes(path, peek=True) as file:
        return file.read(size)


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuses compressed data that swells far more than real data does."""
    if unpacked > _room(packed):
        raise OnomaError(
            f"{name}: The file unpacks to more than {MAX_UNPACKED // 10**6} MB and to more than "
            f"{MAX_RATIO} times its size, which is the limit. Unpack or split it first."
        )


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def _room(packed: int) -> int:
    return max(MAX_UNPACKED, MAX_RATIO * packed)


def _raw_chunks(path: StrPath, peek: bool) -> Generator[bytes, None, None]:
    name = os.fspath(path)
    key = sys.stdin if path == "-" else name
    held, file = _peeked.pop(key) if key in _peeked else ([], _open(path))
    keep, deadline, taken = peek and is_pipe(path), time.monotonic() + _PATIENCE, 0
    try:
        yield from tuple(held)
        while not (keep and _has_paused(file, held, deadline)) and (chunk := file.read(_CHUNK)):
            if keep:
                deadline = deadline if held else time.monotonic() + _PATIENCE
                held.append(chunk)
            _positions[name] = taken = taken + len(chunk)
            yield chunk
    finally:
        _positions.pop(name, None)
        if keep:
            _peeked[key] = held, file
        elif path != "-":
            file.close()


def _open(path: StrPath) -> IO[bytes]:
    """Unbuffered, so that a read returns as soon as a pipe has anything to give."""
    if path == "-":
        return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    try:
        return Path(path).open("rb", buffering=0)
    except OSError as error:
        raise OnomaError(f"{path}: {error.strerror}. Check the path.") from None


def _has_paused(file: IO[bytes], held: list[bytes], deadline: float) -> bool:
    if not held or not held[-1].endswith(b"\n") or held[0].startswith(_BINARY):
        return False
    try:
        return not select.select([file], [], [], max(0, deadline - time.monotonic()))[0]
    except OSError:  # Streams in memory, and pipes on Windows, cannot be asked.
        return False


def _unpacked(chunks: Iterator[bytes], path: StrPath) -> Iterator[bytes]:
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if not first.startswith(_GZIP):
        yield from chunks
        return
    if not is_pipe(path):
        # The last four bytes claim the unpacked size. Test a large claim before any slow work.
        with Path(path).open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 4))
            if int.from_bytes(file.read(), "little") > _room(size):
                file.seek(0)
                deque(_gunzipped(iter(partial(file.read, _CHUNK), b""), name_of(path)), maxlen=0)
    yield from _gunzipped(chunks, name_of(path))


def _gunzipped(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    packed, unpacked = _Chunks(chunks), 0
    try:
        for chunk in iter(partial(gzip.GzipFile(fileobj=packed).read1, _CHUNK), b""):
            unpacked += len(chunk)
            check_unpacked(name, packed.position, unpacked)
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise OnomaError(f"{name}: The gzip file is damaged ({error}). Copy it again.") from None


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self.position += size
        return size


def _stream(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK)
