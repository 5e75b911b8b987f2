"""Opening files: pipes, gzip, encodings, size limits and atomic output."""

import codecs
import gzip
import io
import os
import re
import select
import shutil
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TextIO

from onoma.errors import OnomaError

Source = str | os.PathLike[str]

MAX_LINE = 256_000_000
"""Characters in one line."""
MAX_UNPACKED = 256_000_000
MAX_RATIO = 500
"""Compressed data may unpack to MAX_UNPACKED bytes, or to MAX_RATIO times its own size."""

_CHUNK = 1 << 16
_ENCODINGS = ["utf_8", "gb18030", "cp950", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_REMEDY = (
    "Name its encoding with --encoding (such as gb18030, big5 or cp1252), or save it as UTF-8."
)

_peeked: dict[object, tuple[list[bytes], IO[bytes]]] = {}
"""Pipes that have been looked into, with the bytes that their next reader must get first."""


def name_of(path: Source) -> str:
    """What to call a file in messages."""
    return "<stdin>" if path == "-" else os.fspath(path)


def is_pipe(path: Source) -> bool:
    """Whether the file can be read only once."""
    return path == "-" or (
        Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())
    )


@contextmanager
def open_bytes(path: Source, *, peek: bool = False) -> Iterator[io.BufferedReader]:
    """A file's bytes, unpacked if gzipped. `-` is standard input. See `open_text` for `peek`."""
    with closing(_raw_chunks(path, peek)) as chunks:
        yield _stream(_unpacked(chunks, name_of(path)))


@contextmanager
def open_text(path: Source, encoding: str | None = None, *, peek: bool = False) -> Iterator[TextIO]:
    """A file as streaming text, with no byte-order mark and its line ends untranslated.

    With `peek`, a pipe loses nothing: the next reader gets it from the start. A peek does not wait
    for a slow pipe, which seems to end where it first pauses after a line.
    """
    name = name_of(path)
    with closing(_raw_chunks(path, peek)) as chunks:
        texts = _decoded(_unpacked(chunks, name), encoding, name, patient=not is_pipe(path))
        yield io.TextIOWrapper(_stream(map(str.encode, texts)), encoding="utf-8", newline="")


def numbered_lines(
    path: Source, encoding: str | None = None, *, peek: bool = False
) -> Iterator[tuple[int, str]]:
    """Each line, numbered from 1, without the LF, CRLF or CR that ends it."""
    with open_text(path, encoding, peek=peek) as file:
        for number, line in enumerate(file, 1):
            yield number, line.rstrip("\r\n")


@contextmanager
def open_output(path: Source | None, binary: bool = False) -> Iterator[IO[Any]]:
    """A file that appears only once complete. None or `-` is standard output. Text is UTF-8."""
    with _binary_output(path) as file:
        if binary:
            yield file
            return
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        try:
            yield text
        finally:
            text.detach()


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuses compressed data that swells far more than real data does."""
    if unpacked > max(MAX_UNPACKED, MAX_RATIO * packed):
        raise OnomaError(
            f"{name}: The file unpacks to more than {MAX_UNPACKED // 10**6} MB and to more than "
            f"{MAX_RATIO} times its size, which is the limit. Unpack or split it first."
        )


@contextmanager
def _binary_output(path: Source | None) -> Iterator[Any]:
    if path is None or path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if is_pipe(path):
        with Path(path).open("wb") as file:
            yield file
        return
    target = Path(path).resolve()
    if target.is_dir():
        raise OnomaError(f"{path} is a folder. Give the name of a file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".onoma-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _raw_chunks(path: Source, peek: bool) -> Generator[bytes, None, None]:
    key = sys.stdin if path == "-" else os.fspath(path)
    held, file = _peeked.pop(key, None) or ([], _open(path))
    keep = peek and is_pipe(path)
    try:
        yield from tuple(held)
        while not (keep and held and held[-1].endswith(b"\n") and _has_paused(file)):
            if not (chunk := file.read1(_CHUNK)):  # type: ignore[attr-defined]
                return
            if keep:
                held.append(chunk)
            yield chunk
    finally:
        if keep:
            _peeked[key] = held, file
        elif path != "-":
            file.close()


def _open(path: Source) -> IO[bytes]:
    if path == "-":
        return sys.stdin.buffer
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise OnomaError(f"{path}: {error.strerror}. Check the path.") from None


def _has_paused(file: IO[bytes]) -> bool:
    try:
        return not select.select([file], [], [], 0.05)[0]
    except OSError:  # Streams in memory, and pipes on Windows, cannot be asked.
        return False


def _unpacked(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if not first.startswith(b"\x1f\x8b"):
        yield from chunks
        return
    packed, unpacked = _Chunks(chunks), 0
    try:
        for chunk in iter(partial(gzip.GzipFile(fileobj=packed).read1, _CHUNK), b""):
            unpacked += len(chunk)
            check_unpacked(name, packed.position, unpacked)
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise OnomaError(f"{name}: The gzip file is damaged ({error}). Copy it again.") from None


def _decoded(
    chunks: Iterator[bytes], encoding: str | None, name: str, patient: bool
) -> Iterator[str]:
    """ASCII reads the same in every likely encoding, so the choice waits for the first other byte."""
    decoder = _decoder(encoding or "ascii")
    line, length, previous = 1, 0, ""
    for chunk in chain(filter(None, chunks), [b""]):
        if encoding is None and (not chunk.isascii() or b"\0" in chunk):
            while len(chunk) < 2 * _CHUNK and (patient or b"\n" not in chunk[-4:]):
                if not (more := next(chunks, b"")):
                    break
                chunk += more
            encoding = _detect(chunk, f"{name}:{line}")
            decoder = _decoder(encoding)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(error.encoding, "replace")
            line += _line_ends(previous, before)
            bad = error.object[error.start : error.end].hex(" ").upper()
            fault = f"The bytes {bad} are not {encoding} text"
            raise OnomaError(f"{name}:{line}: {fault}. {_REMEDY}") from None
        except UnicodeError as error:
            raise OnomaError(f"{name}:{line}: {error}. {_REMEDY}") from None
        last_end = max(text.rfind("\n"), text.rfind("\r"))
        length = len(text) - last_end - 1 if last_end >= 0 else length + len(text)
        line += _line_ends(previous, text)
        if length > MAX_LINE:
            raise OnomaError(
                f"{name}:{line}: The line is longer than the limit of {MAX_LINE:,} characters. "
                "Put each document on a line of its own."
            )
        yield text if previous else text.removeprefix("\ufeff")
        previous = text[-1:] or previous


def _line_ends(previous: str, text: str) -> int:
    if "\r" not in text and previous != "\r":
        return text.count("\n")
    return text.count("\n") + text.count("\r") - (previous + text).count("\r\n")


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except LookupError:
        raise OnomaError(f"{encoding!r} is not an encoding. Try utf-8, gb18030 or big5.") from None
    return codecs.getincrementaldecoder(encoding)()


def _detect(sample: bytes, place: str) -> str:
    if b"\0" not in sample and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # UTF-8 with a stray byte must be reported at that byte, not read as something else.
        text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, len(sample) < _CHUNK)
        faults = text.count("\ufffd") - sample.count("\ufffd".encode())
        if 4 * faults <= len(text) - len(text.encode("ascii", "ignore")):
            return "utf-8"
        if len(sample) >= 2 * _CHUNK:
            # No byte below 0x30 is part of a longer character, so the sample can end after one.
            sample = re.split(rb"(?<=[\0-\x2f])(?=[\x30-\xff]*+\Z)", sample)[0]
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())

    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise OnomaError(f"{place}: This is not text in an encoding that can be told. {_REMEDY}")
    return match.encoding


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
