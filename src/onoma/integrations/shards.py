"""From files to a folder of tagged shards, through Ray Data.

One task reads each file and cuts it into pieces, and actors tag the pieces. A piece's name comes
from its place in the input and is its shard's name too. So however often a task is run, and across
interrupted runs, each document comes out once.
"""

import math
import os
import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
import ray.data

from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem, log, warn
from onoma.formats import parquet
from onoma.formats.native import encode_row, native_row
from onoma.formats.progress import progress
from onoma.formats.texts import read_texts
from onoma.formats.writing import unencodable
from onoma.integrations.cluster import connect, share_model, shared_model
from onoma.integrations.storage import SHARD, Input, Shards, common_schema, find_inputs
from onoma.paths import StrPath
from onoma.recognizer import Recognizer
from onoma.recognizer.resuming import checksum, describe

FORMATS = ("jsonl", "parquet")

_PIECE = (50_000, 8_000_000)
"""The fewest and the most characters in a piece."""
_ROW = 10
"""Characters that a document counts for, beside its text."""

_Item = TypeVar("_Item")
_Rows = tuple[list[Any], Any]
"""The texts and the table of a piece."""


class _Job(NamedTuple):
    """What every task is told."""

    shards: Shards
    format: str
    reading: dict[str, Any]
    piece_size: int
    folder: str
    model: Any
    schema: pa.Schema | None
    """The input's columns, if the shards are to keep them."""


class _Piece(NamedTuple):
    name: str
    texts: list[Any]
    """Documents or strings."""
    table: pa.Table | None
    """Their rows in a Parquet file, if the shards keep its columns."""


class _Shard(NamedTuple):
    name: str
    size: int
    data: bytes | None = None
    """None if it is stored already."""


def tag_files(
    model: Recognizer,
    inputs: Iterable[StrPath],
    output: StrPath,
    *,
    to: str = "jsonl",
    address: str | None = None,
    workers: int | None = None,
    resume: bool = False,
    on_problem: OnProblem = warn,
    **reading: Any,
) -> int:
    """Tags files or folders into the folder `output`, and gives the number of documents.

    Unless this process has a Ray, see `connect`. `reading` has the options of `read_texts`.
    """
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    if to not in FORMATS:
        raise OnomaError(f"Shards are {' or '.join(FORMATS)}, not {to}. Convert them later.")
    places = [os.fspath(place) for place in inputs]
    files = list(find_inputs(places, tables_only=reading.get("column") is not None))
    if not (size := sum(file.size for file in files)):
        raise OnomaError(f"{', '.join(file.name for file in files[:3])}: There is no text to tag.")
    reading = {"named": len(files) > 1 or Path(places[0]).is_dir()} | reading
    work = describe(model, reading | {"to": to})
    work["input"] = checksum([(file.name, file.size, file.modified) for file in files])
    shards = Shards(os.fspath(output))
    if done := shards.begin(work, resume):
        log.info("Continuing after the %s shards of an interrupted run.", f"{len(done):,}")
    piece_size = _piece_size(model, size)
    schema = common_schema(files) if to == "parquet" else None
    with nullcontext() if ray.is_initialized() else connect(address, workers):
        job = _Job(shards, to, reading, piece_size, str(Path.cwd()), share_model(model), schema)
        # Or after an error the job would run on, holding its cores, until it was collected.
        with warnings.catch_warnings(), closing(_run(job, files, done, workers)) as results:
            # A file's size only hints at its number of pieces, and an idle actor does no harm.
            warnings.filterwarnings("ignore", "The minimum number of concurrent actors")
            sizes = _collect(results, shards, on_problem)
    shards.publish(sizes, f".{to}")
    return sum(sizes.values())


def _piece_size(model: Recognizer, input_bytes: int) -> int:
    """A larger job has both more pieces, which even out the workers' loads, and larger ones."""
    size = min(max(32 * math.isqrt(input_bytes), _PIECE[0]), _PIECE[1])
    is_slow = model.has_network and model.card.config.language_model
    return size // 20 if is_slow else size


def _run(
    job: _Job, files: list[Input], done: set[str], workers: int | None
) -> Generator[Any, None, None]:
    cores = int(ray.cluster_resources().get("CPU", 1))
    most = workers or cores
    least = min(most, cores, math.ceil(sum(file.size for file in files) / job.piece_size))
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    dataset: ray.data.Dataset = ray.data.from_arrow(list(map(_block, enumerate(files))))
    dataset.context.target_max_block_size = 1  # A piece goes on as soon as it has been read.
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    dataset = dataset.map_batches(
        partial(_each, partial(_read, job, done)),
        batch_format="pyarrow",
        # A reader mostly waits for the taggers, so it must not keep a core from them.
        num_cpus=0,
        compute=ray.data.TaskPoolStrategy(size=math.ceil(most / 4)),
        label_selector=None if all(file.store for file in files) else here,
    ).map_batches(
        _Tagger,
        fn_constructor_args=[job],
        batch_format="pyarrow",
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(min_size=least, max_size=most),
    )
    for block in dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        yield from _items(block)


def _collect(results: Iterator[Any], shards: Shards, on_problem: OnProblem) -> dict[str, int]:
    """Each shard's name and its number of documents."""
    sizes, total = {}, 0
    with progress("Tagging", None) as show:
        for result in results:
            if isinstance(result, Exception):
                raise result
            if isinstance(result, Problem):
                on_problem(result)
                continue
            if result.data is not None:
                shards.put(result.name, result.data)
            sizes[result.name], total = result.size, total + result.size
            show(total, f"{total:,} documents")
    return sizes


def _read(job: _Job, done: set[str], numbered: tuple[int, Input]) -> Iterator[Any]:
    number, file = numbered
    problems: list[Problem] = []
    with file.at_hand(job.folder) as path:
        for index, (texts, table) in enumerate(_pieces(job, path, problems.append)):
            name = f"{SHARD}{number:06}-{index:06}"
            yield _Shard(name, len(texts)) if name in done else _Piece(name, texts, table)
    yield from problems


def _pieces(job: _Job, path: str, on_problem: OnProblem) -> Iterator[_Rows]:
    docs = read_texts(path, on_problem=on_problem, **job.reading)
    if job.schema is None:
        return ((run, None) for run in _cut(docs, _weight, job.piece_size))
    column = job.reading.get("column")
    is_annotated = column is None and parquet.is_annotated(job.schema)

    def rows(table: pa.Table) -> _Rows:
        if not is_annotated:
            return parquet.texts_of(table, column or "text", path), table
        found = list(islice(docs, len(table)))
        if "text" not in table.column_names:  # Offsets need a text to count in.
            table = table.append_column("text", pa.array([doc.text for doc in found], pa.string()))
        return found, table

    parts = map(rows, parquet.tables(path, 64))
    return map(_joined, _cut(parts, lambda part: sum(map(_weight, part[0])), job.piece_size))


def _weight(text: str | Doc) -> int:
    return len(text if isinstance(text, str) else text.text) + _ROW


def _joined(parts: list[_Rows]) -> _Rows:
    table = pa.concat_tables(table for _, table in parts).combine_chunks()
    return [text for texts, _ in parts for text in texts], table


def _cut(items: Iterable[_Item], weigh: Callable[[_Item], int], size: int) -> Iterator[list[_Item]]:
    run, weight = [], 0
    for item in items:
        run.append(item)
        weight += weigh(item)
        if weight >= size:
            yield run
            run, weight = [], 0
    if run:
        yield run


class _Tagger:
    """An actor, which is sent its next piece while it works. A task would wait for it."""

    def __init__(self, job: _Job) -> None:
        self._job, self._model = job, shared_model(job.model)

    def __call__(self, block: pa.Table) -> Iterator[pa.Table]:
        yield from _each(self._tag, block)

    def _tag(self, piece: Any) -> Iterator[Any]:
        if not isinstance(piece, _Piece):
            yield piece
            return
        shards, data = self._job.shards, self._encoded(piece)
        if shards.is_shared:
            shards.put(piece.name, data)
        yield _Shard(piece.name, len(piece.texts), None if shards.is_shared else data)

    def _encoded(self, piece: _Piece) -> bytes:
        docs = self._model.tag_many(piece.texts, workers=1)
        if piece.table is not None:
            return parquet.encode(parquet.with_entities(piece.table, list(docs)))
        if self._job.format == "parquet":
            # No piece knows the others' ids, and only strings can hold any.
            return parquet.encode(parquet.table_of(list(docs), id_type=pa.string()))
        return b"".join(encode_row(native_row(doc), doc) + b"\n" for doc in docs)


def _each(step: Callable[[Any], Iterator[Any]], block: pa.Table) -> Iterator[pa.Table]:
    """A user's mistake travels as a result. Raised here, it would come out inside a traceback."""
    try:
        for item in _items(block):
            yield from map(_block, step(item))
    except (OnomaError, OSError) as error:
        yield _block(error)
    except UnicodeEncodeError as error:
        yield _block(unencodable(error, "parquet"))


def _block(item: object) -> pa.Table:
    return pa.table({"item": pa.array([pickle.dumps(item)], pa.large_binary())})


def _items(block: pa.Table) -> Iterator[Any]:
    return (pickle.loads(item.as_buffer()) for item in (block["item"] if len(block) else ()))
