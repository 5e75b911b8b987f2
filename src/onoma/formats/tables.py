"""Entities as a CSV or Excel table: a row for each entity, and for each document without any.

The columns are `document` (a running number), `id`, `text`, the keys of `meta`, then `entity`,
`label`, `start`, `end` and whichever other fields of `Entity` are in use.
"""

import re
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import msgspec

from onoma.doc import Doc, Entity, Origin
from onoma.errors import OnomaError, OnProblem, Problem, warn
from onoma.formats.documents import office_kind
from onoma.formats.files import is_pipe
from onoma.formats.problems import UNREADABLE_ROW, as_problem, stop, with_entities
from onoma.formats.sheets import Cell, MissingColumnError, Record, cell_key, read_records
from onoma.paths import StrPath

REQUIRED = ("text", "entity", "label", "start", "end")
OPTIONAL = ("fragments", "score", "source", "value", "kb_id", "boundary_score", "type_score")
_OWN = ("document", "id", *OPTIONAL)
FORMULA = re.compile(r"'*(?!-[\d.]+\Z)(?:[\t\r]|\s*[-=+@－＝＋＠])")
"""What a spreadsheet might run. Apostrophes before it count, so that escaping can be undone."""


def is_table(path: StrPath, encoding: str | None = None) -> bool:
    """Whether a file has the columns that `read_table` needs. A pipe loses nothing."""
    records: Any = read_records(path, REQUIRED, encoding, lambda problem: None, peek=True)
    with closing(records), suppress(MissingColumnError):
        next(records, None)
        return True
    return False


def read_table(
    path: StrPath,
    encoding: str | None = None,
    on_problem: OnProblem = warn,
    on_error: OnProblem = stop,
) -> Iterator[Doc]:
    """The documents of a table in this layout, however its rows have been sorted or filtered."""
    last_rows = {}
    if not is_pipe(path):
        keyed = _by_document(_rows(path, encoding, lambda problem: None))
        last_rows = {document: origin for document, origin, _ in keyed}
    pending: OrderedDict[object, list[tuple[Origin, Record]]] = OrderedDict()
    for document, origin, record in _by_document(_rows(path, encoding, on_problem)):
        pending.setdefault(document, []).append((origin, record))
        while pending and pending[key := next(iter(pending))][-1][0] == last_rows.get(key):
            yield _doc(pending.pop(key), on_error)
    yield from (_doc(rows, on_error) for rows in pending.values())


def from_json(cell: Cell) -> Any:
    try:
        return msgspec.json.decode(cell) if isinstance(cell, str) else cell
    except (msgspec.DecodeError, RecursionError):
        return cell


def _unescaped(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and FORMULA.match(cell) else cell


def _rows(
    path: StrPath, encoding: str | None, on_problem: OnProblem
) -> Iterator[tuple[Origin, Record]]:
    escaped = office_kind(path) is None
    for origin, record in read_records(path, REQUIRED, encoding, on_problem):
        if escaped and "\0'" in "\0".join(["", *record, *map(str, record.values())]):
            record = {_unescaped(name): _unescaped(cell) for name, cell in record.items()}
        if next(iter(record)) in ("Document", "DOCUMENT"):  # The header has been restyled.
            record = {
                name.lower() if name.lower() in _OWN else name: record[name] for name in record
            }
        yield origin, record


def _by_document(rows: Iterator[tuple[Origin, Record]]) -> Iterator[tuple[object, Origin, Record]]:
    """Each row after what the rows of its document share.

    A row that was added with no number goes with the numbered row of the same text, the nearest
    above or else below. With no text either, an entity goes with the row above.
    """
    by_number: dict[str, object] = {}
    above: dict[int, object] = {}
    unnumbered: dict[int, object] = {}
    document: object = None
    for origin, record in rows:
        text = hash(record["text"])
        if number := cell_key(record.get("document", "")):
            document = by_number.get(number) or unnumbered.pop(text, number)
            by_number[number] = above[text] = document
        elif document is None or record["text"] != "" or record["label"] == "":
            document = above.get(text) or (record.get("id"), record["text"])
            if text not in above:
                unnumbered[text] = document
        yield document, origin, record


def _doc(rows: list[tuple[Origin, Record]], on_error: OnProblem) -> Doc:
    origin, first = rows[0]
    shared: Record = {}
    entities, lines = [], {}
    # Between `text` and `entity` stand the carried columns, even if called `id` or `source`.
    names = list(first)
    left, right = sorted(map(names.index, ("text", "entity")))
    outside = names[:left] + names[right:]
    fields = [name for name in OPTIONAL if name in outside]
    for place, record in rows:
        if record["text"] != "" and record["text"] != shared.get("text", record["text"]):
            message = (
                f"Document {record.get('document')} has another text on line {origin.line}. "
                "Give each document a number of its own."
            )
            on_error(Problem(UNREADABLE_ROW, message, f"{place.path}:{place.line}"))
            continue
        shared |= {name: cell for name, cell in record.items() if cell != ""}
        if any(record[name] != "" for name in REQUIRED[1:]):
            try:
                entities.append(entity := _entity(record, fields, f"{place.path}:{place.line}"))
                lines[entity.start, entity.end] = place.line
            except OnomaError as error:
                on_error(as_problem(error))
    doc_id: Any = shared.pop("id", None) if "id" in outside else None
    ours = {"document", *REQUIRED, *fields}
    meta = {name.removeprefix("meta."): cell for name, cell in shared.items() if name not in ours}
    origin = Origin(origin.path, origin.line, lines)
    doc = Doc(str(shared.get("text", "")), id=doc_id, meta=meta or None, origin=origin)
    return with_entities(doc, entities, on_error)


def _entity(record: Record, fields: list[str], place: str) -> Entity:
    cells: dict[str, Any] = {
        name: str(record[name])
        if name in ("entity", "source", "kb_id")
        else str(record[name]).strip()
        for name in (*REQUIRED[1:], *fields)
        if record[name] != ""
    }
    cells["text"] = cells.pop("entity", "")
    if "fragments" in cells:
        cells["fragments"] = [piece.split() for piece in cells["fragments"].split(";")]
    if "value" in cells:
        cells["value"] = from_json(record["value"])
    for name in cells.keys() & {"score", "boundary_score", "type_score"}:
        cells[name] = cells[name].replace(",", ".")
    try:
        return msgspec.convert(cells, Entity, strict=False)
    except msgspec.ValidationError as error:
        shown = ", ".join(f"{name} {record[name]!r}" for name in (*REQUIRED[2:], *fields))
        raise OnomaError(
            f"{place}: The entity cannot be read from {shown} ({error}). "
            "It needs a label, and whole numbers as start and end."
        ) from None
