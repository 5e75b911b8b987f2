"""From files to a folder of tagged shards, through Ray Data.

One task reads each file and cuts it into pieces, and another tags each piece. A piece's name comes
from its place in the input and is its shard's name too. So however often a task is run, and across
interrupted runs, each document comes out once.
"""

import math
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
import ray.data

from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem, log, warn
from onoma.formats import parquet
from onoma.formats.files import Source, is_parquet
from onoma.formats.native import encode_row, native_row
from onoma.formats.progress import progress
from onoma.formats.texts import read_texts
from onoma.integrations.cluster import connect, share_model, shared_model
from onoma.integrations.storage import SHARD, Input, Shards, find_inputs
from onoma.integrations.tables import tag_table
from onoma.recognizer import Recognizer
from onoma.recognizer.resuming import checksum, describe

FORMATS = ("jsonl", "parquet")

_PIECE = (50_000, 8_000_000)
"""The fewest and the most characters in a piece."""
_ROW = 10
"""Characters that a document counts for, beside its text."""

_Item = TypeVar("_Item")


class _Job(NamedTuple):
    """What every task is told."""

    shards: Shards
    format: str
    reading: dict[str, Any]
    piece_size: int
    folder: str
    model: Any


class _Piece(NamedTuple):
    name: str
    rows: Any
    """Documents, or a Parquet file's own rows."""


class _Shard(NamedTuple):
    name: str
    size: int
    data: bytes | None = None
    """None if it is stored already."""


def tag_files(
    model: Recognizer,
    inputs: Iterable[Source],
    output: Source,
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
    # A larger job has both more pieces, which even out the workers' loads, and larger ones.
    piece_size = min(max(48 * math.isqrt(size), _PIECE[0]), _PIECE[1])
    with nullcontext() if ray.is_initialized() else connect(address, workers):
        job = _Job(shards, to, reading, piece_size, str(Path.cwd()), share_model(model))
        sizes = _collect(_run(job, files, done, workers), shards, on_problem)
    shards.publish(sizes, f".{to}")
    return sum(sizes.values())


def _run(job: _Job, files: list[Input], done: set[str], workers: int | None) -> Iterator[Any]:
    cores = workers or int(ray.cluster_resources().get("CPU", 1))
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    dataset: ray.data.Dataset = ray.data.from_arrow(list(map(_block, enumerate(files))))
    dataset.context.target_max_block_size = 1  # A piece goes on as soon as it has been read.
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    dataset = dataset.map_batches(
        partial(_each, partial(_read, job, done)),
        batch_format="pyarrow",
        # A reader mostly waits for the taggers, so it must not keep a core from them.
        num_cpus=0,
        compute=ray.data.TaskPoolStrategy(size=math.ceil(cores / 4)),
        label_selector=None if all(file.store for file in files) else here,
    ).map_batches(
        partial(_each, partial(_tag, job)),
        batch_format="pyarrow",
        num_cpus=1,
        compute=ray.data.TaskPoolStrategy(size=workers),
    )
    for block in dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        yield from _items(block)


def _collect(results: Iterator[Any], shards: Shards, on_problem: OnProblem) -> dict[str, int]:
    """Each shard's name and its number of documents."""
    sizes, total = {}, 0
    with progress("Tagging", None) as show:
        for result in results:
            if isinstance(result, OnomaError):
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
        for index, rows in enumerate(_pieces(job, path, problems.append)):
            name = f"{SHARD}{number:06}-{index:06}"
            yield _Shard(name, len(rows)) if name in done else _Piece(name, rows)
    yield from problems


def _pieces(job: _Job, path: str, on_problem: OnProblem) -> Iterator[Any]:
    if job.format != "parquet" or not is_parquet(path):
        docs = read_texts(path, on_problem=on_problem, **job.reading)
        return _cut(docs, lambda doc: len(doc.text) + _ROW, job.piece_size)

    def weigh(table: pa.Table) -> int:
        texts = parquet.texts_of(table, job.reading.get("column") or "text", path)
        return sum(map(len, texts)) + _ROW * len(texts)

    runs = _cut(parquet.tables(path, 64), weigh, job.piece_size)
    return (pa.concat_tables(run).combine_chunks() for run in runs)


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


def _tag(job: _Job, piece: Any) -> Iterator[Any]:
    if not isinstance(piece, _Piece):
        yield piece
        return
    data = _tagged(job, piece.rows)
    if job.shards.is_shared:
        job.shards.put(piece.name, data)
    yield _Shard(piece.name, len(piece.rows), None if job.shards.is_shared else data)


def _tagged(job: _Job, rows: list[Doc] | pa.Table) -> bytes:
    model = shared_model(job.model)
    if not isinstance(rows, list):
        return parquet.encode(tag_table(model, rows, job.reading.get("column") or "text"))
    docs = model.tag_many(rows, workers=1)
    if job.format == "parquet":
        return parquet.encode(parquet.table_of(list(docs)))
    return b"".join(encode_row(native_row(doc), doc) + b"\n" for doc in docs)


def _each(step: Callable[[Any], Iterator[Any]], block: pa.Table) -> Iterator[pa.Table]:
    """A user's mistake travels as a result. Raised here, it would come out inside a traceback."""
    try:
        for item in _items(block):
            yield from map(_block, step(item))
    except OnomaError as error:
        yield _block(error)


def _block(item: object) -> pa.Table:
    return pa.table({"item": pa.array([pickle.dumps(item)], pa.large_binary())})


def _items(block: pa.Table) -> Iterator[Any]:
    return (pickle.loads(item.as_buffer()) for item in (block["item"] if len(block) else ()))
