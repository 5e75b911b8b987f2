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
_LONGEST_SAMPLED_ROW = 1000
_GAP = re.compile(r"[ \t]+")
_KEYED_COMMENT = re.compile(r"# ?[\w. ]{1,40} =( |$)")
_TAG = re.compile(r"O|[BIMESLU]([-_].+)?|.+[-_][BIMES]")
_EMPTY_ROW = re.compile(r'(""|[,;\s])*')


class Grid(msgspec.Struct, frozen=True):
    """How the rows of one file are cut."""

    separator: str
    width: int
    quoted: bool = False
    """Whether every cell is in quotes. Otherwise, between tabs, a quote is part of a token."""

    def cells(self, line: str) -> list[str]:
        """The cells of a row, however it is padded; `width` of them unless the row is faulty."""
        cells = _split(line, self.separator, self.quoted)
        if len(cells) != self.width and not self.quoted and self.separator in " \t":
            # Rows typed by hand mix tabs and spaces.
            loose = _split(line, " ")
            if len(loose) == self.width:
                return loose
            if len(loose) == self.width - 1 and line[:2].isspace():
                return [" ", *loose]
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
    quoted = 10 * sum(line[0] == '"' == line.rstrip()[-1] for line in lines) > 8 * len(lines)
    best, most = None, 0
    for separator in "\t ,;":
        rows = [_split(line, separator, quoted) for line in lines if _may_be_row(line, separator)]
        rows = [row for row in rows if len(row) > 1]
        # In `Ann, B-PER` the separator is the comma.
        padded = sum(len(row[0]) > 1 and row[0][-1] in ",;" for row in rows)
        if not rows or (separator == " " and 10 * padded > 8 * len(rows) > 8):
            continue
        width, agreeing = Counter(map(len, rows)).most_common(1)[0]
        tagged = sum(len(row) == width and any(map(_TAG.fullmatch, row)) for row in rows)
        if tagged + agreeing > most:
            best, most = Grid(separator, width, quoted), tagged + agreeing
        if agreeing == len(lines) and (tagged == agreeing or separator == "\t"):
            break
    return best


def _may_be_row(line: str, separator: str) -> bool:
    return separator in line and len(line) <= _LONGEST_SAMPLED_ROW


def _split(line: str, separator: str, quoted: bool = False) -> list[str]:
    line = line.rstrip()
    if separator == " " and not quoted:
        cells = _GAP.split(line)
        if not cells[0] and len(cells) > 1:
            # White space before a lone tag is a space token. Before a whole row it is an indent.
            cells[:1] = [" "] if len(cells) == 2 else []
        return cells
    cells = line.split(separator)
    if separator in ",;" and len(cells) > 2 and line.startswith(separator * 2):
        cells[:2] = [separator]
    elif quoted or (separator in ",;" and line.count('"') > 1):
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))
        except csv.Error:
            return [line]
    return [cell.strip(" ") or cell[:1] for cell in cells]
