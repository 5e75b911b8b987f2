"""Reading a list of values, one a line."""

import csv
import re
from pathlib import Path

from onoma.errors import OnomaError
from onoma.formats.files import numbered_lines

MAX_VALUE = 500
"""Characters in one value."""

# Spreadsheets leave separators after the last cell; pasted text brings invisible characters.
_EDGES = re.compile(r"^[\s\u200b\ufeff]+|(?<![\s\u200b\ufeff,;，、；])[\s\u200b\ufeff,;，、；]+$")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SEPARATORS = re.compile("[,;，、；]")


def read_words(path: Path, label: str, encoding: str | None = None) -> list[str]:
    """The distinct values, in order. Comments and a heading that repeats the label are skipped."""
    words: dict[str, int] = {}
    for number, line in numbered_lines(path, encoding):
        word = _word(line, f"{path}:{number}", ".csv" in path.name.lower())
        if word and (words or word.casefold() != label.casefold()):
            words.setdefault(word, number)
    if not words:
        raise OnomaError(f"{path}:1: The word list for {label} is empty. Put a value on each line.")
    first, number = next(iter(words.items()))
    if len(words) == 1 and _SEPARATORS.search(first):
        raise OnomaError(
            f"{path}:{number}: The whole list is on one line, {first[:40]!r}. "
            "Put each value on a line of its own."
        )
    return list(words)


def _word(line: str, place: str, is_csv: bool) -> str:
    line = _EDGES.sub("", line)
    if line == "#" or line.startswith("# "):
        return ""
    if len(line) > MAX_VALUE:
        raise OnomaError(
            f"{place}: The value {line[:20]!r}... is longer than the limit of {MAX_VALUE} "
            "characters. Put each value on a line of its own."
        )
    if _QUOTED.fullmatch(line):
        line = next(csv.reader([line]))[0]
    elif "\t" in line or (is_csv and ("," in line or ";" in line)):
        raise OnomaError(
            f"{place}: The line {line!r} has several columns. Keep only the column of values; "
            "put a value in double quotes if the separator is part of it."
        )
    return " ".join(line.split())
