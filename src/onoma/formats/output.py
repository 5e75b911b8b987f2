"""Opening files to write, so that none appears before it is complete."""

import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from onoma.errors import OnomaError
from onoma.formats.files import is_pipe
from onoma.paths import StrPath

_STANDARD_OUTPUT = ("-", "/dev/stdout")


def is_stream(path: StrPath | None) -> bool:
    """Whether what is written is passed on at once, and cannot be taken back."""
    return path is None or os.fspath(path) in _STANDARD_OUTPUT or is_pipe(path)


def is_gzip_name(path: StrPath | None) -> bool:
    return os.fspath(path or "").lower().endswith(".gz")


@contextmanager
def open_output(path: StrPath | None, binary: bool = False) -> Iterator[IO[Any]]:
    """A file that appears only once complete. None or `-` is standard output. Text is UTF-8.

    A name that ends in .gz gets gzip.
    """
    with _binary_output(path) as stored, _packing(stored, path) as file:
        if binary:
            yield file
            return
        # With nothing held back here, flushing standard output delivers all that was written.
        text = io.TextIOWrapper(file, encoding="utf-8", newline="", write_through=True)
        try:
            yield text
        finally:
            text.detach()


def writable(path: StrPath) -> Path:
    """Where the output really goes. Its folder is made."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    if not all(os.access(each, os.W_OK) for each in (target, target.parent) if each.exists()):
        raise OnomaError(f"{path}: There is no permission to write here. Choose another place.")
    return target


def remove_drafts(target: Path) -> None:
    """Those that a killed process left behind."""
    for draft in target.parent.glob(_draft_name(target, "*")):
        draft.unlink()


def _draft_name(target: Path, run: str) -> str:
    return f".onoma-{zlib.crc32(os.fsencode(target.name)):08x}-{run}.part"


def _packing(file: IO[bytes], path: StrPath | None) -> AbstractContextManager[Any]:
    if not is_gzip_name(path):
        return nullcontext(file)
    # With no name or time in its header, the same data gives the same bytes.
    return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)


@contextmanager
def _binary_output(path: StrPath | None) -> Iterator[Any]:
    if path is None or os.fspath(path) in _STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if is_pipe(path):
        with Path(path).open("wb") as file:
            yield file
        return
    if Path(path).is_dir():
        raise OnomaError(f"{path} is a folder. Give the name of a file to write.")
    target = writable(path)
    draft = target.with_name(_draft_name(target, os.urandom(6).hex()))
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
