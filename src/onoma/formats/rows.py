"""Cutting the lines of a column file into sentences, rows and cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter

import msgspec

from onoma.formats.source import Line

DOCSTART = "-DOCSTART-"
_END = "END"
_GAP = re.compile(r"[ \t]+")
_KEYED_COMMENT = re.compile(r"# ?[\w. ]{1,40} =( |$)")
_TAG = re.compile(r"O|[BIMESLU]([-_].+)?|.+[-_][BIMES]")
_EMPTY_ROW = re.compile(r'(""|[,;\s])*')


class Grid(msgspec.Struct, frozen=True):
    """How the rows of one file are cut."""

    separator: str
    width: int

    def cells(self, line: str) -> list[str]:
        """The cells of a row, however it is padded; `width` of them unless the row is faulty."""
        cells = _split(line, self.separator)
        if len(cells) != self.width and self.separator in " \t":
            # Rows typed by hand mix tabs and spaces.
            loose = _split(line, " ")
            if len(loose) == self.width:
                return loose
        return cells

    def is_comment(self, line: str) -> bool:
        """Tokens start with # too, so a comment is a line that cannot be a row."""
        if not line.startswith("#") or not (" " in line.rstrip() or "=" in line):
            return False
        if _KEYED_COMMENT.match(line):
            return True
        cells = self.cells(line)
        if len(cells) != self.width:
            return "\t" not in line.rstrip()
        if self.separator in line.rstrip() and self.separator != " ":
            return False
        return cells[0] == "#" and cells[-1].islower() and len(cells[-1]) > 2


def blocks(lines: Iterable[Line], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The lines of each sentence, with the number of the first. The lines must be consecutive."""
    numbered = iter(lines)
    number, first = next(numbered, (0, ""))
    texts: Iterator[str] = map(str.rstrip, chain([first], map(itemgetter(1), numbered)))
    if separator in ",;":
        texts = ("" if _EMPTY_ROW.fullmatch(line) else line for line in texts)
    # Everything that is done for each line is done in C.
    for filled, group in groupby(texts, bool):
        block = list(group)
        if filled:
            start = 0
            for end in [i for i, line in enumerate(block) if line == _END] if _END in block else ():
                if start < end:
                    yield number + start, block[start:end]
                start = end + 1
            if start < len(block):
                yield number + start, block[start:]
        number += len(block)


def recognise_grid(lines: Sequence[str]) -> Grid | None:
    """The separator and width that most of the lines agree on."""
    lines = [
        line
        for line in lines
        if line.strip() not in ("", _END)
        and not line.startswith(DOCSTART)
        and not _KEYED_COMMENT.match(line)
    ]
    lines = [line for line in lines if not line.startswith("#")] or lines
    best, most = None, (0, 0)
    for separator in "\t ,;":
        rows = [_split(line, separator) for line in lines if separator in line]
        rows = [row for row in rows if len(row) > 1]
        if rows:
            width, agreeing = Counter(map(len, rows)).most_common(1)[0]
            tagged = sum(len(row) == width and any(map(_TAG.fullmatch, row)) for row in rows)
            if (tagged + agreeing, agreeing) > most:
                best, most = Grid(separator, width), (tagged + agreeing, agreeing)
            if agreeing == len(lines) and (tagged == agreeing or separator == "\t"):
                break
    return best


def _split(line: str, separator: str) -> list[str]:
    line = line.rstrip()
    if separator == " ":
        cells = _GAP.split(line)
        if not cells[0] and len(cells) > 1:
            # A space and then a separator is a space token; one space alone is only an indent.
            is_token = len(line) - len(line.lstrip(" \t")) > 1 and len(cells) == 2
            cells[:1] = [" "] if is_token or len(cells) == 2 else []
        return cells
    cells = line.split(separator)
    if separator != "\t":
        if len(cells) > 2 and line.startswith(separator * 2):
            cells[:2] = [separator]
        elif ('"' in line and not line.startswith(f'"{separator}')) or line.count('"') > 1:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                return [line]
    return [cell.strip(" ") or cell[:1] for cell in cells]
