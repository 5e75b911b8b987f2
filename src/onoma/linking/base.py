"""A knowledge base, and reading one from CSV, xlsx or JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from os import fspath
from pathlib import Path
from typing import Any

import msgspec

from onoma.errors import OnomaError, warn
from onoma.formats.documents import office_kind
from onoma.formats.files import numbered_lines, position
from onoma.formats.json_rows import json_rows
from onoma.formats.progress import progress
from onoma.formats.sheets import MissingColumnError, cell_key, read_records, trimmed
from onoma.formats.source import ReadOptions, Source, excerpt
from onoma.paths import StrPath

MAX_NAME = 500
"""Characters in one name."""
UNTYPED = "ENTITY"

_SPELLINGS = {
    "id": ("id", "kb_id", "编号"),
    "name": ("name", "名称"),
    "aliases": ("aliases", "alias", "别名", "简称"),
    "types": ("type", "types", "label", "类型"),
}
_FIELDS = {spelling: field for field, own in _SPELLINGS.items() for spelling in own}
_SEPARATORS = re.compile(r"[|｜;；、\n]")
_HAN_COMMA = re.compile(r"(?<=[\u3400-\u9fff])[,，]\s*(?=[\u3400-\u9fff])")
_NOTHING = ("", "-", "—", "/", "无", "N/A", "n/a")


class Base(msgspec.Struct, frozen=True):
    """In columns, which take a third of the memory that an object for each entry would."""

    ids: list[str]
    kinds: list[int]
    """For each entry, its place in `types`."""
    types: list[tuple[str, ...]]
    """Each combination of types that occurs."""
    names: list[str]
    """The name of each entry, then all the aliases."""
    owners: list[int]
    """The entry of each alias."""

    def names_by_types(self) -> dict[tuple[str, ...], list[str]]:
        found = defaultdict(list)
        kinds = [*self.kinds, *map(self.kinds.__getitem__, self.owners)]
        for name, kind in zip(self.names, kinds, strict=True):
            found[self.types[kind] or (UNTYPED,)].append(name)
        return found


def read_base(path: StrPath) -> Base:
    """Rows that repeat an id with the same name add to its aliases and types."""
    base, aliases = Base([], [], [], [], []), []
    entries: dict[str, int] = {}
    kinds: dict[tuple[str, ...], int] = {}
    with progress("Reading", Path(path).stat().st_size if Path(path).is_file() else None) as show:
        for count, (file, line, row) in enumerate(_rows(fspath(path))):
            try:
                key, name, others, types = _fields(row)
                entry = entries.setdefault(key, len(entries))
                if entry == len(base.ids):
                    base.ids.append(key)
                    base.names.append(name)
                    base.kinds.append(0)
                elif base.names[entry] == name:
                    types = tuple(dict.fromkeys(base.types[base.kinds[entry]] + types))
                else:
                    raise ValueError(
                        f"The id {excerpt(key)} is that of {excerpt(base.names[entry])} already. "
                        f"Give {excerpt(name)} an id of its own, or make it an alias."
                    )
            except ValueError as error:
                raise OnomaError(f"{file}:{line}: {error}") from None
            base.kinds[entry] = kinds.setdefault(types, len(kinds))
            if len(kinds) > len(base.types):
                base.types.append(types)
            if others:
                aliases += others
                base.owners.extend([entry] * len(others))
            if not count % 10_000:
                show(position(path), f"{count:,} entries")
    if not base.ids:
        raise OnomaError(f"{path}:1: The knowledge base is empty. Give each row an id and a name.")
    base.names.extend(aliases)
    return base


def _rows(path: str) -> Iterator[tuple[str, int, Any]]:
    if office_kind(path) is None:
        first = next((s for _, line in numbered_lines(path, peek=True) if (s := line.strip())), "")
        if first.startswith(("{", "[")):
            source = Source(path, numbered_lines(path), ReadOptions(), warn)
            yield from ((source.name, line, row) for line, row in json_rows(source))
            return
    refusal = None
    for heading in _SPELLINGS["name"]:
        try:
            yield from ((at.path, at.line, row) for at, row in read_records(path, [heading]))
            return
        except MissingColumnError as error:
            refusal = refusal or error
    raise OnomaError(f"{refusal} The first line must name the columns: id, name, aliases, type.")


@lru_cache(maxsize=256)
def _columns(keys: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {field: [] for field in _SPELLINGS}
    for key in keys:
        # Further aliases may stand in columns such as `alias 2`.
        if field := _FIELDS.get(cell_key(key).rstrip("0123456789_( )")):
            columns[field].append(key)
    if any(cell_key(key) != "label" for key in columns["types"]):
        columns["types"] = [key for key in columns["types"] if cell_key(key) != "label"]
    return columns


def _fields(row: Any) -> tuple[str, str, list[str], tuple[str, ...]]:
    if not isinstance(row, dict):
        raise ValueError(f'The row {excerpt(row)} is not an object like {{"id": …, "name": …}}.')
    columns = _columns(tuple(row))
    key, name = _single(row, columns, "id"), _single(row, columns, "name")
    aliases = [alias for column in columns["aliases"] for alias in _listed(row[column], column)]
    types = [
        kind.strip()
        for column in columns["types"]
        for kinds in _listed(row[column], column)
        for kind in kinds.split(",")
    ]
    if len(longest := max(aliases, key=len) if aliases else "") > MAX_NAME or len(name) > MAX_NAME:
        shown = excerpt(max(longest, name, key=len), 30)
        raise ValueError(f"The name {shown} exceeds the limit of {MAX_NAME} characters.")
    return key, name, aliases, tuple(types)


def _single(row: dict[str, Any], columns: dict[str, list[str]], field: str) -> str:
    value = row[columns[field][0]] if columns[field] else None
    if type(value) in (str, int) and (text := trimmed(str(value))):
        return text
    if value is None or isinstance(value, str):
        raise ValueError(f"The row {excerpt(row, 100)} has no {field}. Add one, or remove the row.")
    raise ValueError(f"The {field} {excerpt(value)} must be text or a whole number.")


def _listed(value: Any, column: str) -> list[str]:
    if value is None or value == "":
        return []
    if isinstance(value, str) and value[0] == "[" and value[-1] == "]":
        import ast  # Reads a list as JSON or as pandas writes it.

        try:
            value = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = value[1:-1]
    if isinstance(value, str):
        value = _SEPARATORS.split(_HAN_COMMA.sub("|", value))
    items = value if isinstance(value, list) else [value]
    if not all(type(item) in (str, int) for item in items):
        raise ValueError(f"{column} must be text or a list of texts, not {excerpt(value)}.")
    return [text for item in items if (text := trimmed(str(item))) not in _NOTHING]
