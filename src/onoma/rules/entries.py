"""Reading a dictionary file: an entry a line, perhaps with its label and its value."""

import csv
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from onoma.errors import OnomaError
from onoma.formats.files import numbered_lines, suffix_of
from onoma.formats.sheets import MissingColumnError, cell_key, read_records, trimmed
from onoma.formats.source import excerpt
from onoma.rules.book import Entries

MAX_ENTRY = 500
"""Characters in one entry."""

_MOST_LABELS = 500
_COLUMNS = (("entry", "name", "名称"), ("label", "type", "类型"), ("value", "值"))
_JIEBA_LINE = re.compile(r"[\u3400-\u9fff]+ \d+ [a-z]{1,4}")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"(?:\t|$)')
_LAYOUT = "A line is an entry, then perhaps a tab and a label, then perhaps a tab and a value."


def read_entries(path: Path, labels: tuple[str, ...]) -> list[Entries]:
    """`labels` are for a file that has none of its own."""
    found: dict[str, dict[str, str]] = {}
    labelled = None
    for line, cells in _rows(path):
        text, label, value, *surplus = *cells, "", ""
        is_header = text.lower() in _COLUMNS[0] and label.lower() in _COLUMNS[1]
        if not any(cells) or (labelled is None and is_header):
            continue
        labelled = bool(label) if labelled is None else labelled
        if fault := entry_fault(text) or (label not in found and _label_fault(label, found)):
            pass
        elif _JIEBA_LINE.fullmatch(text):
            fault = "has a count and a part of speech after its word, as for jieba"
        elif any(surplus):
            fault = "has more than three columns"
        elif not label and (labelled or not labels):
            fault = "has no label" + ("" if labelled else ", and neither has its rule")
        elif label and not labelled:
            fault = "has a label, unlike the lines above it"
        elif found.setdefault(label, {}).setdefault(text, value) != value:
            fault = f"repeats an entry whose value was {found[label][text]!r}"
        if fault:
            shown = excerpt("\t".join(cells).rstrip())
            raise OnomaError(f"{path}:{line}: The line {shown} {fault}. {_LAYOUT}")
    if not found:
        raise OnomaError(f"{path}:1: The dictionary is empty. {_LAYOUT}")
    return [
        Entries(
            (label,) if label else labels,
            list(values),
            [value or None for value in values.values()] if any(values.values()) else [],
        )
        for label, values in found.items()
    ]


def entry_fault(text: str) -> str:
    if len(text) > MAX_ENTRY:
        return f"is longer than the limit of {MAX_ENTRY} characters"
    return "" if text else "has an empty entry"


def _label_fault(label: str, earlier: Collection[str]) -> str:
    if label.isdigit():
        return "has a number where its label should be"
    if label.endswith("."):
        return "seems to have a comma in its entry, which then needs quotes"
    if len(earlier) >= _MOST_LABELS:
        return f"goes past the limit of {_MOST_LABELS} labels; perhaps the columns are swapped"
    twins = [other for other in earlier if cell_key(other) == cell_key(label)]
    return f"spells the label {twins[0]!r} another way" if twins else ""


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    suffix = suffix_of(path)
    if suffix in (".json", ".jsonl"):
        raise OnomaError(f"{path}:1: A dictionary is text, CSV or xlsx, not JSON. {_LAYOUT}")
    for heading in _COLUMNS[0] if suffix in (".csv", ".tsv", ".xlsx") else ():
        try:
            for origin, record in read_records(path, [heading]):
                cells = {cell_key(name): trimmed(str(cell)) for name, cell in record.items()}
                yield (
                    origin.line,
                    [next((cells[n] for n in own if n in cells), "") for own in _COLUMNS],
                )
            return
        except MissingColumnError:
            continue
    if suffix == ".xlsx":
        raise OnomaError(f"{path}:1: The sheet has no column named entry, name or 名称.")
    for number, line in numbered_lines(path):
        if line.startswith("#") and line[1:2] in ("", " "):
            continue
        if suffix == ".csv" and "\t" not in line:
            mark = ";" if line.count(";") > line.count(",") else ","
            row = next(csv.reader([line[: 4 * MAX_ENTRY]], delimiter=mark), [])
        elif _QUOTED.match(line):  # As a spreadsheet saves text.
            row = next(csv.reader([line[: 4 * MAX_ENTRY]], delimiter="\t"))
        else:
            row = line.split("\t")
        yield number, list(map(trimmed, row))
