"""Writing the table of entities as CSV or xlsx, in which no cell may become a formula."""

import csv
import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import repeat
from typing import Any

import msgspec

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.formats.output import open_output
from onoma.formats.sheets import Cell, Record
from onoma.formats.tables import FORMULA, OPTIONAL, REQUIRED, from_json
from onoma.formats.target import Target
from onoma.paths import StrPath

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CELL = 32_767
"""UTF-16 units in one cell."""
_WIDTHS = {"text": 60, "passage": 60, "time": 18} | dict.fromkeys(
    ("entity", "court", "case_no", "cause", "plaintiffs", "defendants"), 26
)
_REPEATED = 2_000
"""A longer cell stands only in its document's first row, or the table would grow quadratically."""
_NO_ENTITY: list[Record] = [{}]
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode

Table = tuple[list[str], Iterator[list[Cell]]]
"""A header and its rows."""


def write_csv(docs: Iterable[Doc], target: Target) -> None:
    csv_of(_table(docs), target.path, target.on_problem)


def write_xlsx(docs: Iterable[Doc], target: Target) -> None:
    xlsx_of(_table(map(_within_cells, docs)), target.path)


def csv_of(
    table: AbstractContextManager[Table], path: StrPath | None, on_problem: OnProblem
) -> None:
    """Writes UTF-8 with the byte-order mark without which Excel misreads Chinese."""
    with open_output(path) as file, table as (header, rows):
        if not file.isatty():
            file.write("\ufeff")
        writer = csv.writer(file)
        writer.writerow(_escaped(header))
        count, too_long = 1, False
        for row in rows:
            count += 1
            if 2 * writer.writerow(_escaped(row)) > EXCEL_CELL:
                too_long = too_long or any(map(_overflows, row))
    if too_long or count > EXCEL_ROWS:
        excess = f"{EXCEL_CELL:,} characters in a cell" if too_long else f"{EXCEL_ROWS:,} rows"
        message = f"The table is complete, but Excel cannot show more than {excess}."
        on_problem(Problem("excel-limit", message, str(path or "")))


def xlsx_of(table: AbstractContextManager[Table], path: StrPath | None) -> None:
    """Writes every string as text, and goes on to a new sheet when one is full."""
    from xlsxwriter import Workbook

    with (
        open_output(path, binary=True) as file,
        tempfile.TemporaryDirectory() as scratch,
    ):
        if file.isatty():
            raise OnomaError("A workbook cannot be shown in a terminal. Name a file with -o.")
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        with table as (header, rows), Workbook(file, options) as book:
            if len(header) > EXCEL_COLUMNS:
                raise OnomaError(f"Excel holds only {EXCEL_COLUMNS:,} columns. Write CSV or JSONL.")
            sheet, index = _new_sheet(book, header), 1
            for row in rows:
                if index == EXCEL_ROWS:
                    sheet, index = _new_sheet(book, header), 1
                for column, cell in enumerate(row):
                    if isinstance(cell, bool):
                        sheet.write_boolean(index, column, cell)
                    elif not isinstance(cell, str) and abs(cell) < 1e15:
                        sheet.write_number(index, column, cell)
                    elif _overflows(cell):
                        raise _too_long(f"{header[column]} {str(cell)[:20]!r}", "value")
                    elif cell != "":  # Excel would round a number of more than 15 digits.
                        sheet.write_string(index, column, str(cell))
                index += 1


@contextmanager
def _table(docs: Iterable[Doc]) -> Iterator[Table]:
    """The header depends on every document, so they wait in a temporary file."""
    keys: Record = {}
    used: set[str] = set()
    has_ids = False
    with tempfile.TemporaryFile() as spool:
        for doc in docs:
            meta = {str(key): as_cell(value) for key, value in doc.meta.items()} if doc.meta else {}
            entities = list(map(_entity_cells, doc.entities)) if doc.entities else _NO_ENTITY
            keys |= meta
            used.update(*entities)
            has_ids = has_ids or doc.id is not None
            spool.write(_encode([as_cell(doc.id), doc.text, meta, entities]) + b"\n")
        before = ["document", "id", "text"] if has_ids else ["document", "text"]
        after = [*REQUIRED[1:], *(name for name in OPTIONAL if name in used)]
        ours = {*before, *after}
        carried = [f"meta.{key}" if key in ours or key.startswith("meta.") else key for key in keys]

        def rows() -> Iterator[list[Cell]]:
            spool.seek(0)
            blanks = repeat("")
            for number, (doc_id, text, meta, entities) in enumerate(map(_decode, spool), 1):
                shared = [number, doc_id, text] if has_ids else [number, text]
                shared += map(meta.get, keys, blanks)
                for rank, cells in enumerate(entities):
                    if rank == 1:
                        shared = ["" if len(str(cell)) > _REPEATED else cell for cell in shared]
                    yield [*shared, *map(cells.get, after, blanks)]

        yield before + carried + after, rows()


def _entity_cells(entity: Entity) -> Record:
    cells: Record = msgspec.to_builtins(entity)
    cells["entity"] = cells.pop("text")
    if entity.fragments:
        cells["fragments"] = ";".join(f"{start} {end}" for start, end in entity.fragments)
    if entity.value is not None:
        bare = isinstance(entity.value, str) and from_json(entity.value) == entity.value != ""
        cells["value"] = entity.value if bare else _encode(entity.value).decode()
    return cells


def as_cell(value: Any) -> Cell:
    if isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return "" if value is None else _encode(value).decode()


def _escaped(row: Iterable[Cell]) -> list[Cell]:
    return [
        "'" + c if isinstance(c, str) and c and not c[0].isalnum() and FORMULA.match(c) else c
        for c in row
    ]


def _overflows(cell: Cell) -> bool:
    long = isinstance(cell, str) and 2 * len(cell) > EXCEL_CELL
    return long and len(str(cell).encode("utf-16-le")) > 2 * EXCEL_CELL


def _within_cells(doc: Doc) -> Doc:
    values = [doc.text, doc.id, *(doc.meta or {}).values(), *(e.value for e in doc.entities)]
    if any(_overflows(as_cell(value)) for value in values):
        raise _too_long(doc.place() or repr(doc.text[:20]), "document")
    return doc


def _too_long(place: str, what: str) -> OnomaError:
    return OnomaError(
        f"{place}: The {what} does not fit in an Excel cell, which holds {EXCEL_CELL:,} "
        "characters. Write CSV or JSONL, or split the text."
    )


def _new_sheet(book: Any, header: list[str]) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(header):
        sheet.set_column(column, column, _WIDTHS.get(name, 12))
        sheet.write_string(0, column, name, bold)
    return sheet
