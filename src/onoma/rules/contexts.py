"""Rules over entities: a second label for those that stand in a certain place, such as a role.

A context's pattern is matched against the text's outline, in which each entity is one character.
"""

import csv
import re
from collections.abc import Iterator, Sequence

import msgspec
import regex
from msgspec.structs import replace

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError

TIME_OUT = 10.0
"""Seconds that a context may take on a text, and as many again for each 100,000 characters."""

# Labels are written as private-use characters. The first is for labels that no context names.
_FIRST, _LAST = 0x10F000, 0x10FFFD
_MARK = re.compile(f"[{chr(_FIRST)}-{chr(_LAST)}]")
_LABELS = re.compile(r"(?<!\(\?P)(?<!\(\?)(?<!\\[Lg])(?<!\\)<([\w.|-]+|\*)>")
_INSIDE_WORDS = re.compile(r"(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])")
_SEPARATORS = ("\t", "|", "｜", "│", ",", "，", None)
_FEWEST_COLUMNS = 3


class Context(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    label: str
    regex: str
    """`<PERSON|ORG>` stands for an entity with one of these labels, and `<*>` for any. Those inside
    any capture of the group `entity` get the label."""
    header: str | None = None
    """With this, `regex` is matched against each cell below a table heading that matches it."""


class Contexts:
    """Applies contexts in order. A span takes the label of the first one that reaches it."""

    def __init__(self, contexts: Sequence[Context]) -> None:
        self._marks: dict[str, str] = {}
        self._compiled = [(context, *self._compile(context)) for context in contexts]
        self.labels = tuple(dict.fromkeys(context.label for context in contexts))

    def __call__(self, doc: Doc) -> Doc:
        outline, marked = self._outline(doc)
        if not marked:
            return doc
        taken = {(e.start, e.end) for e in doc.entities if e.label in self.labels}
        # White space between two Chinese characters is layout, or a line break from a PDF.
        prose = _INSIDE_WORDS.sub("", outline)
        in_prose = _numbered(prose)
        cells: list[tuple[str, str, int]] | None = None
        added = []
        for context, pattern, header in self._compiled:
            if header is None:
                found = [in_prose[at] for at in _places(context, pattern, prose)]
            else:
                cells = list(_cells(outline)) if cells is None else cells
                found = [
                    first + _numbered(cell)[at]
                    for heading, cell, first in cells
                    if header.fullmatch(heading, timeout=TIME_OUT)
                    for at in _places(context, pattern, cell)
                ]
            for entity in map(marked.__getitem__, found):
                if (span := (entity.start, entity.end)) not in taken:
                    taken.add(span)
                    score, name = entity.score, context.name
                    added.append(Entity(*span, context.label, entity.text, (), score, name))
        return replace(doc, entities=[*doc.entities, *added]) if added else doc

    def _compile(self, context: Context) -> tuple[regex.Pattern[str], regex.Pattern[str] | None]:
        try:
            pattern = regex.compile(_LABELS.sub(self._character_class, context.regex))
            header = None if context.header is None else regex.compile(context.header)
        except regex.error as error:
            raise OnomaError(
                f"The context {context.name!r} is not a valid pattern: {error.msg}."
            ) from None
        if "entity" not in pattern.groupindex:
            raise OnomaError(
                f"The context {context.name!r} does not say which entities get its label. "
                "Put them in a group, as in (?P<entity><PERSON>)."
            )
        return pattern, header

    def _character_class(self, match: re.Match[str]) -> str:
        if match[1] == "*":
            return _MARK.pattern
        marks = self._marks
        own = [marks.setdefault(name, chr(_FIRST + 1 + len(marks))) for name in match[1].split("|")]
        return f"[{''.join(own)}]"

    def _outline(self, doc: Doc) -> tuple[str, list[Entity]]:
        """The outline, and the entity behind each of its marks: the outermost, where they nest."""
        text = _MARK.sub("\ufffd", doc.text)
        pieces, marked, reached = [], [], 0
        for entity in sorted(doc.entities, key=self._precedence):
            if entity.start >= reached and not entity.fragments:
                pieces += [text[reached : entity.start], self._marks.get(entity.label, chr(_FIRST))]
                marked.append(entity)
                reached = entity.end
        return "".join(pieces) + text[reached:], marked

    def _precedence(self, entity: Entity) -> tuple[int, int, bool]:
        return entity.start, -entity.end, entity.label not in self._marks


def _numbered(outline: str) -> dict[int, int]:
    """For the place of each mark, how many come before it."""
    return {match.start(): count for count, match in enumerate(_MARK.finditer(outline))}


def _places(context: Context, pattern: regex.Pattern[str], outline: str) -> list[int]:
    limit = TIME_OUT * (1 + len(outline) / 100_000)
    try:
        return [
            mark.start()
            for match in pattern.finditer(outline, concurrent=False, timeout=limit)
            for start, end in match.spans("entity")
            for mark in _MARK.finditer(outline, start, end)
        ]
    except TimeoutError:
        raise OnomaError(
            f"The context {context.name!r} ran for more than {limit:.3g} s on one text. "
            "Bound its repeats, as in .{0,50}, and do not nest them."
        ) from None


def _cells(outline: str) -> Iterator[tuple[str, str, int]]:
    """Each table cell that has entities: its heading, itself, and how many marks come before it.

    A header is a line of several cells and no entities. Its rows are the later lines that have as
    many cells.
    """
    headings: list[str] = []
    separator, count = None, 0
    for line in outline.splitlines():
        if n_marks := len(_MARK.findall(line)):
            cells, first = _split(line, separator) if headings else [], count
            for heading, cell in zip(headings, cells, strict=False):
                if len(cells) == len(headings) and (own := len(_MARK.findall(cell))):
                    yield heading, cell, first
                    first += own
            count += n_marks
        elif any(map(str.isalpha, line)):
            for mark in _SEPARATORS:
                if len(cells := _split(line, mark)) >= _FEWEST_COLUMNS:
                    headings, separator = ["".join(cell.split()) for cell in cells], mark
                    break


def _split(line: str, separator: str | None) -> list[str]:
    if separator == "," and '"' in line:
        try:
            return next(csv.reader([line], skipinitialspace=True))
        except csv.Error:
            return []
    return line.split(separator)
