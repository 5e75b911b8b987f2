"""Writing a row for each hearing of court documents, as CSV, xlsx or JSONL."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from onoma.doc import Doc
from onoma.errors import OnomaError, Problem
from onoma.formats.files import suffix_of
from onoma.formats.hearings import COLUMNS, NAMES, hearings
from onoma.formats.native import encode_row
from onoma.formats.output import is_gzip_name, open_output
from onoma.formats.sheets import Cell
from onoma.formats.source import excerpt
from onoma.formats.table_writer import Table, as_cell, csv_of, xlsx_of
from onoma.formats.target import Target

_Record = tuple[dict[str, Any], Doc]


def write_records(docs: Iterable[Doc], target: Target) -> None:
    path = target.path
    suffix = suffix_of(path or "")
    if suffix not in ("", ".csv", ".xlsx", ".jsonl", ".json") or (
        suffix == ".xlsx" and is_gzip_name(path)
    ):
        raise OnomaError(f"{path}: Records go in a .csv, .xlsx or .jsonl file. Name it so.")
    records = _records(docs, target)
    if suffix == ".csv":
        csv_of(_table(records), path, target.on_problem)
    elif suffix == ".xlsx":
        xlsx_of(_table(records), path)
    else:
        with open_output(path, binary=True) as file:
            for record, doc in records:
                file.write(encode_row(record, doc) + b"\n")


def _records(docs: Iterable[Doc], target: Target) -> Iterator[_Record]:
    first, n_passed = None, 0
    for number, doc in enumerate(docs, 1):
        rows = hearings(doc)
        if not rows and doc.text.strip():
            first, n_passed = first or doc, n_passed + 1
        for row in rows:
            record = {"document": number, **({} if doc.id is None else {"id": doc.id}), **row}
            yield record | ({"meta": doc.meta} if doc.meta else {}), doc
    if first is not None:
        message = (
            f"{n_passed:,} text(s) name no case and have no row; the first is "
            f"{excerpt(first.text, 30)}. Records need the labels of zh-judicial, and a file that "
            "is one document needs --whole."
        )
        target.on_problem(Problem("no-record", message, first.place()))


@contextmanager
def _table(records: Iterable[_Record]) -> Iterator[Table]:
    """The header depends on every document, so the rows wait in a temporary file."""
    ours = {"document", "id", *COLUMNS}
    leading, carried = {"document": None}, dict[str, None]()
    with tempfile.TemporaryFile() as spool:
        for record, _ in records:
            for key, value in record.pop("meta", {}).items():
                name = f"meta.{key}" if key in ours or str(key).startswith("meta.") else str(key)
                record[name], carried[name] = value, None
            record |= {column: "；".join(record[column]) for column in NAMES}
            leading |= {"id": None} if "id" in record else {}
            spool.write(msgspec.json.encode({k: as_cell(v) for k, v in record.items()}) + b"\n")
        header = [*leading, *COLUMNS, *carried]

        def rows() -> Iterator[list[Cell]]:
            spool.seek(0)
            for cells in map(msgspec.json.decode, spool):
                yield [cells.get(name, "") for name in header]

        yield header, rows()
