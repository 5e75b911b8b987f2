"""Keeping what a long run has found, so that the next one need not find it again.

The journal lies beside the output. Its first line says what the work is, and each further line has
the entities of some documents. A later run reads those documents again, makes sure that they are
the same, and gives them these entities. So any input and any output can be resumed.
"""

import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

import msgspec

from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.formats.output import remove_drafts, writable
from onoma.recognizer.model import Recognizer
from onoma.recognizer.packing import pack, unpack

Tag = Callable[[Iterable[Doc]], Iterator[Doc]]
Work = dict[str, str]
"""Each thing that decides a run's results, under the name that a message gives it."""

SAVE_SECONDS = 1.0
_SAVE_DOCS = 4096
_LONGEST_NAME = 255
_MAGIC = b"onoma tag "
_BINARY = getattr(os, "O_BINARY", 0)


def describe(model: Recognizer, options: Mapping[str, Any]) -> Work:
    from importlib.metadata import version

    parts: list[Any] = list(model.knowledge.arrays().values())
    if model.has_network:
        card, network, weights, features = model.bundle
        arrays = weights | features
        parts += [msgspec.json.encode(card), network]
        parts += [arrays[name].ravel() for name in sorted(arrays)]
    return {
        "version of Onoma": version("onoma"),
        "model, or its rules or knowledge base,": checksum([zlib.crc32(part) for part in parts]),
        "choice of options": checksum(sorted(options.items())),
    }


def can_continue(earlier: bytes, work: Work, place: str, resume: bool) -> bool:
    """Whether the `earlier` work, as JSON, is this work. With `resume`, it has to be."""
    try:
        before = msgspec.json.decode(earlier, type=Work)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False  # The run was killed before it had saved anything.
    changed = next((name for name in work if before.get(name) != work[name]), None)
    if changed and resume:
        raise _refusal(place, f"The {changed} has changed")
    return not changed


class Journal:
    def __init__(self, file: IO[bytes], name: str, work: Callable[[], Work], resume: bool) -> None:
        """`work` takes time, so a run that ends before its first save never calls it."""
        self._file, self._name, self._work, self._resume = file, name, work, resume
        self._kept = 0
        """The bytes of the file that belong to this run."""

    def tag(self, tag: Tag, docs: Iterable[Doc]) -> Iterator[Doc]:
        """The documents with their entities: the saved ones first, and then new ones."""
        docs, unmatched = iter(docs), list[Doc]()
        yield from self._saved(docs, unmatched)
        batch, due = [], time.monotonic() + SAVE_SECONDS
        for doc in tag(chain(unmatched, docs)):
            batch.append(doc)
            if time.monotonic() > due or len(batch) == _SAVE_DOCS:
                self._save(batch)
                batch, due = [], time.monotonic() + SAVE_SECONDS
            yield doc

    def _saved(self, docs: Iterator[Doc], unmatched: list[Doc]) -> Iterator[Doc]:
        header = self._file.readline().removeprefix(_MAGIC)
        if not (header and can_continue(header, self._work(), self._name, self._resume)):
            return
        total = 0
        for line in self._file:
            stated, _, record = line.partition(b" ")
            if stated != b"%08x" % zlib.crc32(record):
                break  # It was being written when the run ended.
            count, texts, packed = record.split(b" ", 2)
            batch = list(islice(docs, int(count)))
            if _texts(batch) != texts:
                if self._resume:
                    span = f"documents {total + 1:,} to {total + int(count):,}"
                    raise _refusal(self._name, f"The input has changed in {span}")
                unmatched += batch
                break
            self._kept, total = self._file.tell(), total + len(batch)
            yield from unpack(batch, packed)
        if total:
            log.info("Continuing after the %s documents in %s.", f"{total:,}", self._name)

    def _save(self, batch: Sequence[Doc]) -> None:
        header = b"" if self._kept else _MAGIC + msgspec.json.encode(self._work()) + b"\n"
        record = b"%d %s %s\n" % (len(batch), _texts(batch), pack(batch))
        self._file.seek(self._kept)
        self._file.truncate()
        self._kept += self._file.write(b"%s%08x %s" % (header, zlib.crc32(record), record))
        self._file.flush()


@contextmanager
def open_journal(output: str, work: Callable[[], Work], *, resume: bool) -> Iterator[Journal]:
    """It is deleted once the output is complete. With `resume`, other work in it is an error."""
    target = writable(output)
    name = f"{target.name}.resume"
    if len(os.fsencode(name)) > _LONGEST_NAME:
        name = f"{target.name[:40]}-{checksum(target.name)}.resume"
    path = target.parent / name
    # It quotes the texts, which may be private.
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | _BINARY, 0o600), "r+b") as file:
        _lock(file, output)
        if not _MAGIC.startswith(file.read(len(_MAGIC))):
            raise OnomaError(f"{path} is in the way of this run's journal. Choose another -o.")
        file.seek(0)
        remove_drafts(target)
        complete = False
        try:
            yield Journal(file, path.name, work, resume)
            complete = True
        finally:
            file.close()
            if complete or not path.stat().st_size:
                path.unlink()


def _lock(file: IO[bytes], output: str) -> None:
    if sys.platform != "win32":  # There, the other run's open draft cannot be removed.
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise OnomaError(f"{output}: Another run is writing this. Wait, or stop it.") from None


def _texts(docs: Sequence[Doc]) -> bytes:
    """A checksum of all that the entities depend on."""
    return checksum([(doc.text, doc.tokens, doc.columns) for doc in docs]).encode()


def checksum(value: object) -> str:
    try:
        return f"{zlib.crc32(msgspec.msgpack.encode(value)):08x}"
    except UnicodeEncodeError:
        return checksum(ascii(value))


def _refusal(place: str, change: str) -> OnomaError:
    return OnomaError(
        f"{place}: {change} since the interrupted run. "
        "Repeat that run's command, or leave --resume out to tag what differs afresh."
    )
