"""The tables of a TOML file, which know their lines so that a refusal can give one."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from onoma.errors import OnomaError
from onoma.formats.files import numbered_lines
from onoma.formats.source import excerpt

_Key = tuple[str | int, ...]

# Strings and comments are matched only so that nothing inside them is taken for a key.
_LANDMARK = re.compile(
    r"""^[ \t]*\[(?P<many>\[)?[ \t]*(?P<table>[\w-]+)[ \t]*\]
    | ^[ \t]*["']?(?P<key>[^\s"'=\#\[{]+)["']?[ \t]*=
    | \#.* | '''[\s\S]*?'{3,5} | "{3}(?:[^\\]|\\[\s\S])*?"{3,5} | '[^'\n]*' | "(?:[^"\\\n]|\\.)*"
    """,
    re.MULTILINE | re.VERBOSE,
)
_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string in quotes",
}


class Table:
    def __init__(
        self, path: Path, items: dict[str, Any], key: _Key, lines: dict[_Key, int]
    ) -> None:
        self.path, self.items = path, items
        self._key, self._lines = key, lines

    def line(self, name: str = "") -> int:
        """That of one key, or else of the table."""
        key = (*self._key, name)
        while key not in self._lines:
            key = key[:-1]
        return self._lines[key]

    def error(self, name: str, message: str) -> OnomaError:
        return OnomaError(f"{self.path}:{self.line(name)}: {message}")

    def allow(self, names: Collection[str]) -> None:
        for name in self.items:
            if name not in names:
                raise self.error(
                    name, f"The key {name!r} is not known here. {choices(name, names)}"
                )

    def get(self, name: str, kind: Any, default: Any = None, wanted: str = "") -> Any:
        if name not in self.items:
            return default
        try:
            return msgspec.convert(self.items[name], kind)
        except msgspec.ValidationError:
            message = f"{name} must be {wanted or _WANTED[kind]}, not {excerpt(self.items[name])}."
            raise self.error(name, message) from None

    def table(self, name: str) -> "Table":
        items = self.get(name, dict[str, Any], {}, f"a table, begun by [{name}]")
        return Table(self.path, items, (*self._key, name), self._lines)

    def tables(self, name: str) -> Iterator["Table"]:
        many = self.get(name, list[dict[str, Any]], [], f"begun by [[{name}]], in double brackets")
        for index, items in enumerate(many):
            yield Table(self.path, items, (*self._key, name, index), self._lines)


def read_table(path: Path) -> Table:
    lines = [line for _, line in numbered_lines(path)]
    text = "\n".join(lines)
    try:
        return Table(path, tomllib.loads(text), (), _lines(text))
    except RecursionError:
        raise OnomaError(f"{path}:1: The TOML is nested too deeply to be read.") from None
    except ValueError as error:
        fault, _, where = str(error).partition(" (at ")
        number = int(found[0]) if (found := re.findall(r"\d+", where)) else len(lines)
        remedy = "Put a regex or a path in 'single quotes'." if "\\" in lines[number - 1] else ""
        raise OnomaError(
            f"{path}:{number}: This is not valid TOML ({fault}): {excerpt(lines[number - 1])}. "
            + (remedy or "Check its quotes, commas and brackets.")
        ) from None


def choices(name: str, known: Collection[str]) -> str:
    if close := get_close_matches(name, list(known), 1):
        return f"Did you mean {close[0]!r}?"
    return f"The choices are: {', '.join(known)}." if known else "None is defined."


def _lines(text: str) -> dict[_Key, int]:
    lines: dict[_Key, int] = {(): 1}
    counts: Counter[str] = Counter()
    table: _Key = ()
    line, reached = 1, 0
    for mark in _LANDMARK.finditer(text):
        line, reached = line + text.count("\n", reached, mark.start()), mark.start()
        if name := mark["table"]:
            table = (name, counts[name]) if mark["many"] else (name,)
            counts[name] += 1
            lines.setdefault((name,), line)
            lines.setdefault(table, line)
        elif mark["key"]:
            lines.setdefault((*table, mark["key"]), line)
    return lines
