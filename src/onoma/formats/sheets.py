"""The rows under the header of a CSV, TSV or Excel file, as people save them."""

import csv
import datetime
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any
from unicodedata import normalize

from onoma.doc import Origin
from onoma.errors import OnomaError, OnProblem, Problem, warn
from onoma.formats.charsets import MAX_LINE
from onoma.formats.documents import office_bytes, office_kind
from onoma.formats.files import name_of, open_text
from onoma.paths import StrPath

Cell = str | int | float | bool
Record = dict[str, Cell]
_Rows = Iterator[tuple[int, list[Cell]]]

_SEPARATORS = ",\t;|，"
_ONE_COLUMN = "\x1f"
"""Separates nothing, so that the commas in a table of one column stay in its text."""
_HEADER_WITHIN = 100
_PADDING = " \t\r\n\xa0\u3000\u200b\ufeff"


class MissingColumnError(OnomaError):
    """No row near the top of a table names the wanted columns."""


def read_records(
    path: StrPath,
    wanted: Sequence[str],
    encoding: str | None = None,
    on_problem: OnProblem = warn,
    *,
    peek: bool = False,
) -> Iterator[tuple[Origin, Record]]:
    """Each row that is not blank, by column name. The header is the first row with `wanted`.

    Those names match whatever their case, width and padding, and are spelled as in `wanted`.
    """
    name = name_of(path)
    if office_kind(path) == "workbook":
        yield from _workbook_records(office_bytes(path, peek=peek), name, wanted, on_problem)
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    with open_text(path, encoding, peek=peek) as file:
        top: list[list[str]] = []
        for number, line in enumerate(islice(file, _HEADER_WITHIN), 1):
            splits = {mark: next(csv.reader([line], delimiter=mark), []) for mark in _SEPARATORS}
            top.append(max(splits.values(), key=len))
            if fitting := [mark for mark in splits if _is_header(splits[mark], wanted)]:
                mark = max(fitting, key=lambda mark: len(splits[mark]))
                mark = mark if len(splits[mark]) > 1 else _ONE_COLUMN
                rows = _csv_rows(chain([line], file), number, mark, name, _is_padded(line, mark))
                yield from _records(rows, wanted, name, ragged=False)
                return
    raise _missing(name, wanted, top)


def _is_padded(header: str, mark: str) -> bool:
    return header.count(mark) == header.count(mark + " ") > 0


def _csv_rows(lines: Iterator[str], number: int, mark: str, name: str, padded: bool) -> _Rows:
    taken: list[str] = []
    returned: list[str] = []

    def next_line() -> str:
        taken.append(returned.pop() if returned else next(lines, ""))
        return taken[-1]

    def reader() -> Iterator[list[Any]]:
        return csv.reader(iter(next_line, ""), delimiter=mark, skipinitialspace=padded, strict=True)

    rows = reader()
    while True:
        try:
            row = next(rows, None)
        except csv.Error:
            if mark not in ("\t", _ONE_COLUMN):
                raise OnomaError(
                    f"{name}:{number}: A quoted cell does not end properly: {taken[0][:60]!r}. "
                    "Put the whole cell in quotes and double each quote inside it."
                ) from None
            # Tab-separated files are often written with no quoting, so a quote is just text.
            returned += reversed(taken[1:])
            del taken[1:]
            row, rows = taken[0].rstrip("\r\n").split(mark), reader()
        if row is None:
            return
        yield number, row
        number += len(taken)
        taken.clear()


def _workbook_records(
    data: bytes, name: str, wanted: Sequence[str], on_problem: OnProblem
) -> Iterator[tuple[Origin, Record]]:
    passed: list[str] = []
    found, seen = False, []
    for title, rows in _sheets(data, name):
        top = list(islice(rows, _HEADER_WITHIN))
        start = next((at for at, (_, row) in enumerate(top) if _is_header(row, wanted)), None)
        if start is not None:
            place = f"{name}[{title}]" if found or passed else name
            found = True
            yield from _records(chain(top[start:], rows), wanted, place, ragged=True)
        elif top:
            passed.append(title)
            seen += [row for _, row in top]
    if not found:
        raise _missing(name, wanted, seen)
    for title in passed:
        message = f"The sheet {title!r} has no column {wanted[0]!r} and is left out."
        on_problem(Problem("sheet-skipped", message, name))


def _sheets(data: bytes, name: str) -> Iterator[tuple[str, _Rows]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for entry in book.sheets_metadata:
            if entry.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
            if sheet.start is not None:
                yield entry.name, enumerate((list(map(_cell, row)) for row in sheet.iter_rows()), 1)
    except CalamineError as error:
        raise OnomaError(
            f"{name}: The file cannot be read as a workbook ({error}). "
            "Save it as xlsx, or as docx if it is a Word file, without a password."
        ) from None


def _cell(value: Any) -> Cell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**63 else value
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    return value  # type: ignore[no-any-return]


def _records(
    rows: _Rows, wanted: Sequence[str], name: str, ragged: bool
) -> Iterator[tuple[Origin, Record]]:
    """In a `ragged` table, a cell to the right of the header is data and not a stray separator."""
    number, header = next(rows)
    names = _names(header, wanted, f"{name}:{number}")
    for number, row in rows:
        if row == header or not any(str(cell).strip() for cell in row):
            continue
        if not ragged and any(row[len(header) :]):
            raise OnomaError(
                f"{name}:{number}: The row has {len(row)} cells, but the header has {len(header)}. "
                "Put quotes around any cell that contains the separator."
            )
        record = {}
        for index, (key, cell) in enumerate(zip_longest(names, row, fillvalue=""), 1):
            if key or cell != "":
                record[key or f"column {index}"] = cell
        yield Origin(name, number), record


def _names(header: Sequence[Cell], wanted: Sequence[str], place: str) -> list[str]:
    names = [str(cell).strip() for cell in header]
    for want in wanted:
        matches = [at for at, name in enumerate(names) if name == want]
        matches = matches or [
            at for at, name in enumerate(names) if cell_key(name) == cell_key(want)
        ]
        if len(matches) > 1:
            raise OnomaError(f"{place}: {len(matches)} columns are named {want!r}. Rename them.")
        names[matches[0]] = want
    used = set()
    for index, name in enumerate(names):
        if name and name in used:
            names[index] = f"{name} ({index + 1})"
        used.add(name)
    return names


def trimmed(text: str) -> str:
    return text.strip(_PADDING)


def cell_key(cell: Cell) -> str:
    """A cell whatever its case, width and padding."""
    return normalize("NFKC", str(cell)).strip().strip('"').casefold()


def _is_header(row: Iterable[Cell], wanted: Sequence[str]) -> bool:
    return set(map(cell_key, wanted)) <= set(map(cell_key, row))


def _missing(name: str, wanted: Sequence[str], top: Iterable[Sequence[Cell]]) -> OnomaError:
    widest = max(([cell for cell in row if cell != ""] for row in top), key=len, default=[])
    absent = [want for want in wanted if not _is_header(widest, [want])] or wanted
    shown = ", ".join(repr(str(cell)[:30]) for cell in widest[:20])
    return MissingColumnError(
        f"{name}: There is no column named {' or '.join(map(repr, absent))}. "
        + (f"The header seems to be: {shown}." if shown else "The table is empty.")
    )
