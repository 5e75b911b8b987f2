"""Where a job on Ray finds its input and keeps its shards.

A plain path is on the machine that runs the command, and no other machine touches it. A URI such
as `s3://bucket/news` or `file:///mnt/shared/news` is open to every worker.
"""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from onoma.errors import OnomaError
from onoma.formats.files import is_bookkeeping, is_hidden, is_pipe, natural_order
from onoma.formats.texts import find_files
from onoma.recognizer.resuming import Work, can_continue, checksum

SHARD = "part-"
"""What every shard's name starts with."""

_DRAFTS = ".partial"
_WORK = "work.json"
_COMPLETE = "_SUCCESS"


class Input(NamedTuple):
    name: str
    size: int
    modified: int | None
    store: fs.FileSystem | None = None
    """None for a plain path."""

    @contextmanager
    def at_hand(self, folder: str) -> Iterator[str]:
        """The file's name, while that leads to it. A plain path starts from `folder`."""
        if self.store is None:
            with chdir(folder):
                yield self.name
            return
        name = "/".join(part for part in self.name.split("/") if part not in ("", ".."))
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            copy = Path(name).absolute()
            copy.parent.mkdir(parents=True, exist_ok=True)
            fs.copy_files(self.name, str(copy), source_filesystem=self.store)
            yield name


def is_uri(place: str) -> bool:
    return "://" in place


def find_inputs(places: Iterable[str], *, tables_only: bool) -> Iterator[Input]:
    for place in places:
        if is_uri(place):
            yield from _stored_inputs(place)
        elif is_pipe(place):
            raise OnomaError("Ray may have to read a file twice, so it takes no pipe. Name files.")
        else:
            for name in find_files([place], tables_only=tables_only):
                stat = Path(name).stat()
                yield Input(name, stat.st_size, stat.st_mtime_ns)


def common_schema(files: Iterable[Input]) -> pa.Schema | None:
    """The columns of the files, if all are Parquet and have the same."""
    schemas = (pq.read_schema(file.name, filesystem=file.store) for file in files)
    try:
        first = next(schemas)
        return first if all(map(first.equals, schemas)) else None
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        return None


class Shards:
    """The output folder. It shows no shard until all are there."""

    def __init__(self, place: str) -> None:
        self.is_shared = is_uri(place)
        self._store, self._folder = (
            _opened(place) if self.is_shared else (fs.LocalFileSystem(), str(Path(place).resolve()))
        )
        self._drafts = f"{self._folder}/{_DRAFTS}"

    def begin(self, work: Work, resume: bool) -> set[str]:
        """The shards that an interrupted run of the same work has left."""
        # A run of other work may still be writing here, and its shards have the same names.
        self._work, self._mark = work, f".{checksum(work)}"
        published = self._names(self._folder)
        if can_continue(self._stored_work(), work, self._folder, resume):
            names = (name.partition(".")[0] for name in self._own_drafts() | published)
            return {name for name in names if name.startswith(SHARD)}
        if published:
            raise OnomaError(f"{self._folder} is in use. Give a new or empty folder for shards.")
        self._store.create_dir(self._drafts)
        self._store.delete_dir_contents(self._drafts)
        self._write(_WORK, msgspec.json.encode(work))
        return set()

    def put(self, name: str, data: bytes) -> None:
        """A task that is tried again puts the same shard again, which does no harm."""
        self._write(name + self._mark, data)

    def publish(self, names: Collection[str], extension: str) -> None:
        if not can_continue(self._stored_work(), self._work, self._folder, resume=False):
            raise OnomaError(
                f"{self._folder}: Another run has taken this folder over. Give each its own."
            )
        drafts, published = self._own_drafts(), self._names(self._folder)
        if any(name not in drafts and name + extension not in published for name in names):
            raise OnomaError(
                f"{self._folder}: This machine cannot see all that the workers wrote there. "
                "Give a place that they share, or a plain path."
            )
        for name in sorted(drafts.intersection(names)):
            draft = f"{self._drafts}/{name}{self._mark}"
            self._store.move(draft, f"{self._folder}/{name}{extension}")
        self._store.open_output_stream(f"{self._folder}/{_COMPLETE}").close()
        self._store.delete_dir(self._drafts)

    def _stored_work(self) -> bytes:
        try:
            with self._store.open_input_stream(f"{self._drafts}/{_WORK}") as file:
                return bytes(file.read())
        except FileNotFoundError:
            return b""

    def _own_drafts(self) -> set[str]:
        names = self._names(self._drafts)
        return {name.removesuffix(self._mark) for name in names if name.endswith(self._mark)}

    def _write(self, name: str, data: bytes) -> None:
        draft = f"{self._drafts}/{os.urandom(8).hex()}"
        with self._store.open_output_stream(draft) as file:
            file.write(data)
        self._store.move(draft, f"{self._drafts}/{name}")

    def _names(self, folder: str) -> set[str]:
        found = self._store.get_file_info(fs.FileSelector(folder, allow_not_found=True))
        return {each.base_name for each in found if not is_hidden(each.base_name)}


def _opened(uri: str) -> tuple[fs.FileSystem, str]:
    try:
        store, path = fs.FileSystem.from_uri(uri)
    except (ValueError, ImportError):
        # The rest of a URI may hold a password.
        raise OnomaError(
            f"A URI that starts {uri.partition('://')[0]}:// cannot be opened. "
            "Give a path, or a URI such as s3://, gs://, hdfs:// or file:///."
        ) from None
    return store, path.rstrip("/")


def _stored_inputs(uri: str) -> list[Input]:
    store, path = _opened(uri)
    found = [store.get_file_info(path)]
    if found[0].type == fs.FileType.Directory:
        found = store.get_file_info(fs.FileSelector(path, recursive=True))
    files = [
        Input(each.path, each.size, each.mtime_ns, store)
        for each in sorted(found, key=lambda each: natural_order(each.path))
        if each.is_file and not any(map(is_bookkeeping, each.path.removeprefix(path).split("/")))
    ]
    if not files:
        raise OnomaError(f"{path}: There is no file to tag here. Check the URI.")
    return files
