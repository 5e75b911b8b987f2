"""Documents as rows of Arrow tables and Parquet files, with the fields of the native JSONL.

`meta` and an entity's `value` may have any shape, so they are stored as JSON text. Every file then
has the same columns and types, whatever was found in it.
"""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from onoma.doc import Doc, Origin
from onoma.errors import OnomaError, OnProblem, require_extra
from onoma.formats.dialects import TEXT_KEYS, read_json
from onoma.formats.files import is_pipe, name_of, open_bytes
from onoma.formats.output import open_output
from onoma.formats.source import ReadOptions, Source, excerpt
from onoma.formats.target import Target
from onoma.paths import StrPath

require_extra("parquet", "Parquet")

import pyarrow as pa  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402

_SPANS = pa.list_(pa.list_(pa.int64()))
ENTITY = pa.struct(
    {
        **dict.fromkeys(("start", "end"), pa.int64()),
        **dict.fromkeys(("label", "text"), pa.string()),
        "fragments": _SPANS,
        "score": pa.float64(),
        **dict.fromkeys(("source", "value", "kb_id"), pa.string()),
        **dict.fromkeys(("boundary_score", "type_score"), pa.float64()),
    }
)
_TEXT_SOURCES = frozenset((*TEXT_KEYS, "tokens", "words"))
_BATCH = 1024
_ROW_GROUP_BYTES = 1 << 24


def entity_column(docs: Sequence[Doc]) -> pa.Array:
    """A list of entities for each document."""
    entities = [entity for doc in docs for entity in doc.entities]
    fields = {field.name: list(map(attrgetter(field.name), entities)) for field in ENTITY}
    fields["fragments"] = [fragments or None for fragments in fields["fragments"]]
    fields["value"] = list(map(_json, fields["value"]))
    arrays = [pa.array(fields[field.name], field.type) for field in ENTITY]
    edges = pa.array(accumulate((len(doc.entities) for doc in docs), initial=0), pa.int32())
    return pa.ListArray.from_arrays(edges, pa.StructArray.from_arrays(arrays, fields=ENTITY))


def with_entities(table: pa.Table, docs: Sequence[Doc]) -> pa.Table:
    """The table with a column `entities`, in place of any that it had."""
    table = table.select([name for name in table.column_names if name != "entities"])
    # What pandas and datasets note about the columns would no longer be true.
    return table.append_column("entities", entity_column(docs)).replace_schema_metadata()


def texts_of(table: pa.Table, column: str, name: str = "The table") -> list[str]:
    """A missing value is an empty text, so that every row has a result."""
    if column not in table.column_names:
        raise OnomaError(
            f"{name} has no column {column!r}, only {excerpt(table.column_names, 200)}. "
            "Name the column to tag with --column."
        )
    texts = ["" if text is None else text for text in _values(table[column], name)]
    if not all(isinstance(text, str) for text in texts):
        kind = table[column].type
        raise OnomaError(f"{name} has {kind} in the column {column!r}. Name a column of strings.")
    return texts


def docs_of(table: pa.Table, column: str, name: str, first_row: int = 1) -> Iterator[Doc]:
    """Rows as documents to tag. Their other columns go into `meta`."""
    texts = texts_of(table, column, name)
    rest = table.select([each for each in table.column_names if each not in (column, "entities")])
    for number, (text, row) in enumerate(zip(texts, _rows(rest, name), strict=True), first_row):
        identifier = row.pop("id") if type(row.get("id")) in (str, int) else None
        meta = (row.pop("meta") if isinstance(row.get("meta"), dict) else {}) | row
        yield Doc(text, id=identifier, meta=meta or None, origin=Origin(name, number))


def is_annotated(schema: pa.Schema) -> bool:
    """Whether there is more to a row's text than a column `text`: tokens, or another layout."""
    if "text" not in schema.names:
        return not _TEXT_SOURCES.isdisjoint(schema.names)
    # A column of that name may also count tokens, or hold a tokenizer's numbers for them.
    kinds = (getattr(field.type, "value_type", None) for field in schema if field.name == "tokens")
    return any(kind is not None and not pa.types.is_integer(kind) for kind in kinds)


def read_rows(path: StrPath, column: str | None, on_problem: OnProblem) -> Iterator[Doc]:
    """A document to tag for each row."""
    parts, row = tables(path), 1
    for table in parts:
        if column is None and is_annotated(table.schema):
            options = ReadOptions(keep_unfinished=True)
            yield from _annotated(chain([table], parts), os.fspath(path), options, on_problem)
        else:
            yield from docs_of(table, column or "text", name_of(path), row)
            row += len(table)


def read_parquet(path: str, options: ReadOptions, on_problem: OnProblem) -> Iterator[Doc]:
    """An annotated file, whose rows may have any layout that JSON may. Messages count rows."""
    return _annotated(tables(path), path, options, on_problem)


def tables(path: StrPath, rows: int = _BATCH) -> Iterator[pa.Table]:
    """A file's rows, some at a time."""
    try:
        with _seekable(path) as stored, pq.ParquetFile(stored, pre_buffer=False) as file:
            for batch in file.iter_batches(rows, use_threads=False):
                yield pa.Table.from_batches([batch])
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise OnomaError(
            f"{name_of(path)}: The Parquet file cannot be read ({error}). Copy it again."
        ) from None


def write_parquet(docs: Iterable[Doc], target: Target) -> None:
    with open_output(target.path, binary=True) as file:
        if file.isatty():
            raise OnomaError("Parquet is not text. Name a file with -o.")
        groups = _row_groups(iter(docs))
        first = next(groups, table_of([]))
        with pq.ParquetWriter(file, first.schema) as writer:
            for table in chain([first], groups):
                writer.write_table(table)


def encode(table: pa.Table) -> bytes:
    pq.write_table(table, sink := io.BytesIO())
    return sink.getvalue()


def table_of(docs: Sequence[Doc], id_type: pa.DataType | None = None) -> pa.Table:
    """Ids are integers if all are, and otherwise strings."""
    if id_type is None:
        numbered = any(doc.id is not None for doc in docs) and all(map(_has_integer_id, docs))
        id_type = pa.int64() if numbered else pa.string()
    if id_type == pa.string():
        ids: list[Any] = [None if doc.id is None else str(doc.id) for doc in docs]
    elif odd := next((doc for doc in docs if not _has_integer_id(doc)), None):
        raise OnomaError(
            f"{odd.place() or excerpt(odd.text)}: The id {odd.id!r} does not fit a Parquet column "
            "that began with integers. Make all ids strings, or write JSONL."
        )
    else:
        ids = [doc.id for doc in docs]
    return pa.table(
        {
            "id": pa.array(ids, id_type),
            "text": pa.array([doc.text for doc in docs], pa.string()),
            "entities": entity_column(docs),
            "tokens": pa.array([doc.tokens for doc in docs], _SPANS),
            "columns": pa.array([doc.columns for doc in docs], pa.list_(pa.list_(pa.string()))),
            "meta": pa.array([_json(doc.meta) for doc in docs], pa.string()),
        }
    )


def _row_groups(docs: Iterator[Doc]) -> Iterator[pa.Table]:
    group: list[pa.Table] = []
    id_type, size = None, 0
    while batch := list(islice(docs, _BATCH)):
        group.append(table := table_of(batch, id_type))
        id_type, size = table["id"].type, size + table.nbytes
        if size > _ROW_GROUP_BYTES:
            yield pa.concat_tables(group)
            group, size = [], 0
    if group:
        yield pa.concat_tables(group)


def _has_integer_id(doc: Doc) -> bool:
    return doc.id is None or (isinstance(doc.id, int) and doc.id.bit_length() < 64)


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()


def _annotated(
    parts: Iterable[pa.Table], path: str, options: ReadOptions, on_problem: OnProblem
) -> Iterator[Doc]:
    def lines() -> Iterator[str]:
        for table in parts:
            keeps_blanks = options.keep_unfinished and _TEXT_SOURCES.intersection(
                table.schema.names
            )
            for row in _rows(table, name_of(path)):
                if keeps_blanks and _TEXT_SOURCES.isdisjoint(row):
                    row["text"] = ""
                yield msgspec.json.encode(row).decode()

    return read_json(Source(path, enumerate(lines(), 1), options, on_problem))


def _values(data: pa.Table | pa.ChunkedArray, name: str) -> Any:
    try:
        return data.to_pylist()
    except (ValueError, OverflowError) as error:
        raise OnomaError(
            f"{name} has a value that cannot be read ({error}). Text must be UTF-8, and dates "
            "within the years 1 to 9999. Correct the value, or leave its column out."
        ) from None


def _rows(table: pa.Table, name: str) -> Iterator[dict[str, Any]]:
    """As JSON would have them: dates as text, and no key for a missing value."""
    ours = "entities" in table.column_names and table["entities"].type == pa.list_(ENTITY)
    for row in msgspec.to_builtins(_values(table, name), enc_hook=str):
        row = {key: value for key, value in row.items() if value is not None}
        if isinstance(row.get("meta"), str):
            with suppress(ValueError):
                row["meta"] = msgspec.json.decode(row["meta"], type=dict)
        for entity in row.get("entities", ()) if ours else ():
            with suppress(ValueError):
                entity["value"] = entity["value"] and msgspec.json.decode(entity["value"])
            entity["fragments"] = entity["fragments"] or ()
        yield row


@contextmanager
def _seekable(path: StrPath) -> Iterator[Any]:
    """Parquet keeps its index at the end, so a pipe or a gzipped file is taken into memory."""
    if not is_pipe(path):
        with Path(path).open("rb") as stored:
            if stored.read(4) == b"PAR1":
                yield stored
                return
    with open_bytes(path) as file:
        yield pa.BufferReader(file.read())
