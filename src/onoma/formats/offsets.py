"""Working out how a file counts its offsets, from evidence in the file and never by guessing."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from onoma.doc import Doc, Entity, Origin, Span
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.formats.source import excerpt

LOOK_AHEAD = 5000
"""How many rows may wait for a later one to show the convention."""

ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LINE_END = re.compile(r"\r(?=\n)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SPACE = re.compile(r"(\s|\\[nrt])+")


class Convention(msgspec.Struct, frozen=True):
    description: str
    inclusive: bool = False
    unit: str = "code point"
    origin: int = 0
    """The offset of the first character."""


CONVENTIONS = {
    "exclusive": Convention("characters, with an exclusive end"),
    "inclusive": Convention("characters, with an inclusive end", inclusive=True),
    "utf-16": Convention("UTF-16 units, in which an emoji is two", unit="utf-16"),
    "utf-16-inclusive": Convention("UTF-16 units, with an inclusive end", True, "utf-16"),
    "bytes": Convention("bytes of UTF-8", unit="utf-8"),
    "lf": Convention("characters, with CRLF as one", unit="lf"),
    "from-1": Convention("characters from 1, as after a byte-order mark", origin=1),
    "from-1-inclusive": Convention("characters from 1, with an inclusive end", True, origin=1),
}


class Mention(msgspec.Struct):
    """An entity as its file gives it."""

    spans: Sequence[Span]
    label: str
    quote: str | None = None
    details: dict[str, Any] = {}
    """Further fields of `Entity`."""
    line: int = 0


class Record(msgspec.Struct):
    """A document whose offsets are not yet understood."""

    doc: Doc
    mentions: Sequence[Mention] = ()
    expected: Sequence[str] = ("exclusive",)
    """The conventions that the format's tool is known to write."""


def resolve(
    records: Iterable[Record], given: str | None, on_problem: OnProblem, lenient: bool = False
) -> Iterator[Doc]:
    """Documents with their entities. If `lenient`, a quote that fits no convention is reported."""
    if given is not None and given not in CONVENTIONS:
        raise OnomaError(f"Unknown offsets {given!r}. Choose from {', '.join(CONVENTIONS)}.")
    shown = given
    waiting: list[Record] = []
    for record in records:
        if given is None and record.mentions:
            found = _evidence(record, shown)
            if found not in (None, shown, *record.expected):
                message = (
                    f"The quoted text shows that offsets count {CONVENTIONS[found].description}."
                )
                on_problem(Problem("offset convention", message, record.doc.place()))
            shown = found or shown
        waiting.append(record)
        if shown or len(waiting) > LOOK_AHEAD or not _is_ambiguous(waiting[0]):
            for ready in waiting:
                yield _finish(ready, shown, on_problem, lenient)
            waiting.clear()
    for ready in waiting:
        yield _finish(ready, shown, on_problem, lenient)


def _evidence(record: Record, shown: str | None) -> str | None:
    """The convention that this record proves, if it proves one."""
    text = record.doc.text
    quoted = [mention for mention in record.mentions if mention.quote is not None]
    if not quoted:
        return None if shown or not _is_ambiguous(record) else _only_sensible(record)
    first = shown or record.expected[0]
    if _matches(text, quoted, first) == len(quoted):
        return first if not shown and _is_ambiguous(record) else None
    scores = {name: _matches(text, quoted, name) for name in (first, *CONVENTIONS)}
    best = max(scores, key=scores.__getitem__)
    return best if best != first and 2 * scores[best] > len(quoted) else None


def _only_sensible(record: Record) -> str | None:
    """The one expected convention that keeps entities inside the text and words whole."""
    text = record.doc.text
    readings = {name: _convert(text, record.mentions, name) for name in record.expected}
    possible = {
        name: [span for spans in reading for span in spans]
        for name, reading in readings.items()
        if all(start >= 0 and 0 <= end <= len(text) for spans in reading for start, end in spans)
    }
    if len(possible) > 1:
        possible = {
            name: spans
            for name, spans in possible.items()
            if all(_is_clean(text, *span) for span in spans)
        }
    return next(iter(possible)) if len(possible) == 1 else None


def _is_clean(text: str, start: int, end: int) -> bool:
    pairs = (text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
    cuts_word = any(len(pair) == 2 and pair.isascii() and pair.isalpha() for pair in pairs)
    return not cuts_word and text[start:end] == text[start:end].strip()


def _is_ambiguous(record: Record) -> bool:
    text, (first, *others) = record.doc.text, record.expected
    if not others or not record.mentions:
        return False
    reading = _convert(text, record.mentions, first)
    return any(_convert(text, record.mentions, name) != reading for name in others)


def _matches(text: str, mentions: Sequence[Mention], name: str) -> int:
    readings = _convert(text, mentions, name)
    return sum(_agrees(text, *pair) for pair in zip(mentions, readings, strict=True))


def _agrees(text: str, mention: Mention, spans: Sequence[Span]) -> bool:
    if not all(0 <= start < end <= len(text) for start, end in spans):
        return False
    found = " ".join([text[start:end] for start, end in spans])
    # Tools trim quotes, and flatten or escape the line breaks in them.
    quote = mention.quote
    return quote is None or quote == found or _SPACE.sub("", quote) == _SPACE.sub("", found)


def _convert(text: str, mentions: Sequence[Mention], name: str) -> list[Sequence[Span]]:
    """Each mention's spans in code points. An offset inside a character becomes -1."""
    if name == "exclusive":
        return [mention.spans for mention in mentions]
    convention = CONVENTIONS[name]
    # For each character that is not one unit wide: where it starts and ends in the file's units.
    starts, ends, surplus = [], [], [0]
    odd = {"utf-16": ASTRAL, "utf-8": _NOT_ASCII, "lf": _LINE_END}.get(convention.unit)
    for match in odd.finditer(text) if odd else ():
        width = 2 if odd is ASTRAL else 0 if odd is _LINE_END else _utf8_width(match[0])
        starts.append(match.start() + surplus[-1])
        ends.append(starts[-1] + width)
        surplus.append(surplus[-1] + width - 1)

    def position(offset: int) -> int:
        offset -= convention.origin
        passed = bisect_left(starts, offset)
        return -1 if passed and offset < ends[passed - 1] else offset - surplus[passed]

    return [
        [(position(start), position(end + convention.inclusive)) for start, end in mention.spans]
        for mention in mentions
    ]


def _utf8_width(character: str) -> int:
    return len(character.encode(errors="surrogatepass"))


def _finish(record: Record, shown: str | None, on_problem: OnProblem, lenient: bool) -> Doc:
    doc, mentions = record.doc, record.mentions
    if not mentions:
        return doc
    if shown is None and _is_ambiguous(record):
        _refuse_ambiguity(record)
    readings = _convert(doc.text, mentions, shown or record.expected[0])
    entities, lines = [], {}
    for mention, spans in zip(mentions, readings, strict=True):
        start, end = spans[0][0], spans[-1][1]
        fragments = tuple(spans) if len(spans) > 1 else ()
        entities.append(Entity(start, end, mention.label, "", fragments, **mention.details))
        if mention.line:
            lines[start, end] = mention.line
    origin = doc.origin and Origin(doc.origin.path, doc.origin.line, lines or None)
    doc = Doc(doc.text, entities, doc.id, doc.tokens, doc.meta, doc.columns, origin)
    for mention, entity in zip(mentions, entities, strict=True):
        if mention.quote is not None and not _agrees(doc.text, mention, entity.spans):
            found = " ".join(doc.text[start:end] for start, end in entity.spans)
            message = (
                f"The {entity.label} entity quotes {excerpt(mention.quote)}, but its offsets "
                f"{list(mention.spans[0])} give {excerpt(found)}."
            )
            if not lenient:
                raise OnomaError(f"{doc.place(entity)}: {message} Correct one or the other.")
            on_problem(
                Problem("bad offsets", f"{message} The offsets were kept.", doc.place(entity))
            )
    return doc


def _refuse_ambiguity(record: Record) -> None:
    text = record.doc.text
    readings = [_convert(text, record.mentions, name) for name in record.expected]
    differing = next(spans for spans in zip(*readings, strict=True) if spans[0][0] != spans[1][0])
    choices = ", or ".join(
        f"{excerpt(text[spans[0][0] : spans[-1][1]])} with --offsets {name} "
        f"({CONVENTIONS[name].description})"
        for name, spans in zip(record.expected, differing, strict=True)
    )
    raise OnomaError(
        f"{record.doc.place()}: Nothing in the file shows how its offsets are counted. "
        f"An entity here is {choices}."
    )
