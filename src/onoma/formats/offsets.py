"""Working out how a file counts its offsets, from evidence in the file and never by guessing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from onoma.doc import Doc, Entity, Origin, Span
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.formats.conventions import CONVENTIONS, to_code_points
from onoma.formats.problems import BAD_OFFSETS, with_entities
from onoma.formats.source import ReadOptions, excerpt

LOOK_AHEAD = 5000
"""How many rows may wait for a later one to show the convention."""

_SPACE = re.compile(r"\s|\\[nrt]")
_LAST_LETTER = re.compile(r"(?<=[A-Za-z])[A-Za-z](?![A-Za-z])")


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
    """The one or two conventions that the format's tool is known to write."""
    declared: str | None = None
    """The convention that the row itself names."""
    verified: bool = False
    """Whether `doc` already has its entities, each of which gave its quote exactly."""


def resolve(
    records: Iterable[Record], options: ReadOptions, on_problem: OnProblem, lenient: bool = False
) -> Iterator[Doc]:
    """Documents with their entities. If `lenient`, a quote that fits no convention is reported."""
    given = options.offsets
    if given is not None and given not in CONVENTIONS:
        raise OnomaError(f"Unknown offsets {given!r}. Choose from {', '.join(CONVENTIONS)}.")
    evidence = _Evidence(on_problem)
    waiting: list[Record] = []

    def finish(record: Record) -> Doc:
        known = given or record.declared or evidence.shown
        return _finish(record, known, options.on_error, on_problem if lenient else None)

    for record in records:
        if record.mentions and not (given or record.declared):
            evidence.weigh(record)
        elif record.verified:
            evidence.confirm(record.expected[0])
        waiting.append(record)
        if given or evidence.shown or len(waiting) > LOOK_AHEAD or not _is_ambiguous(waiting[0]):
            yield from map(finish, waiting)
            waiting.clear()
    yield from map(finish, waiting)
    evidence.check_word_ends(at_least=2)


class _Evidence:
    """What the rows so far have shown."""

    def __init__(self, on_problem: OnProblem) -> None:
        self.shown: str | None = None
        self._on_problem = on_problem
        self._verified: str | None = None
        self._short: list[tuple[str, str]] | None = []

    def weigh(self, record: Record) -> None:
        quoted = [mention for mention in record.mentions if mention.quote is not None]
        if quoted:
            self._weigh_quotes(record, quoted)
        elif self.shown is None and _is_ambiguous(record):
            self.shown = _only_sensible(record)
        elif self.shown is None and self._short is not None and record.expected[0] == "exclusive":
            self._note_word_ends(record)

    def confirm(self, name: str) -> None:
        self._verified, self._short = self._verified or name, None

    def check_word_ends(self, at_least: int) -> None:
        if self._short and len(self._short) >= at_least:
            place, found = self._short[0]
            raise OnomaError(
                f"{place}: Every entity stops one letter short of the end of a word, as "
                f"{excerpt(found)} does. If the ends are inclusive, give --offsets inclusive; if "
                "this is meant, give --offsets exclusive."
            )

    def _note_word_ends(self, record: Record) -> None:
        text, short = record.doc.text, self._short or []
        spans = [(mention.spans[0][0], mention.spans[-1][1]) for mention in record.mentions]
        if all(0 < end < len(text) and _LAST_LETTER.match(text, end) for _, end in spans):
            self._short = short + [(record.doc.place(), text[start:end]) for start, end in spans]
            self.check_word_ends(at_least=5)
        else:
            self._short = None

    def _weigh_quotes(self, record: Record, quoted: Sequence[Mention]) -> None:
        text, best = record.doc.text, self.shown or record.expected[0]
        scores = {best: _score(text, quoted, best)}
        if scores[best][1] < len(quoted):
            # Once quotes have fixed the ends, a row that disagrees is a faulty row.
            rivals = (name for name in CONVENTIONS if _same_ends(name, self._verified or name))
            rated = ((name, _score(text, quoted, name)) for name in rivals)
            scores |= {name: score for name, score in rated if score[1]}
            best = max(scores, key=scores.__getitem__)
        if 2 * scores[best][0] <= len(quoted):
            return
        self._verified, self._short = best, None
        if best not in (self.shown, *record.expected):
            message = f"The quoted text shows that offsets count {CONVENTIONS[best].description}."
            self._on_problem(Problem("offset-convention", message, record.doc.place()))
        if self.shown or best != record.expected[0] or _is_ambiguous(record):
            self.shown = best


def _same_ends(name: str, other: str) -> bool:
    first, second = CONVENTIONS[name], CONVENTIONS[other]
    return (first.inclusive, first.origin) == (second.inclusive, second.origin)


def _readings(text: str, mentions: Sequence[Mention], name: str) -> Sequence[Sequence[Span]]:
    given = [mention.spans for mention in mentions]
    return given if name == "exclusive" else to_code_points(text, given, name)


def _is_ambiguous(record: Record) -> bool:
    if len(record.expected) == 1 or record.declared:
        return False
    first, second = (_readings(record.doc.text, record.mentions, name) for name in record.expected)
    return first != second


def _only_sensible(record: Record) -> str | None:
    """The one expected convention that keeps entities inside the text and words whole."""
    text = record.doc.text
    possible = {
        name: [span for spans in _readings(text, record.mentions, name) for span in spans]
        for name in record.expected
    }
    for test in (_is_inside, _is_clean):
        possible = {
            name: spans for name, spans in possible.items() if all(test(text, *s) for s in spans)
        }
        if len(possible) == 1:
            return next(iter(possible))
    return None


def _is_inside(text: str, start: int, end: int) -> bool:
    return 0 <= start < end <= len(text)


def _is_clean(text: str, start: int, end: int) -> bool:
    pairs = (text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
    cuts_word = any(len(pair) == 2 and pair.isascii() and pair.isalpha() for pair in pairs)
    return not cuts_word and text[start:end] == text[start:end].strip()


def _score(text: str, quoted: Sequence[Mention], name: str) -> tuple[int, int]:
    """How many quotes agree with their offsets, and how many of them exactly."""
    loose = exact = 0
    for mention, spans in zip(quoted, _readings(text, quoted, name), strict=True):
        if all(_is_inside(text, *span) for span in spans):
            found = _slice(text, spans)
            exact += found == mention.quote
            loose += _agrees(found, mention.quote)
    return loose, exact


def _slice(text: str, spans: Sequence[Span]) -> str:
    return " ".join([text[start:end] for start, end in spans])


def _agrees(found: str, quote: str | None) -> bool:
    """Tools trim quotes, and flatten or escape the line breaks in them."""
    return quote is None or quote == found or _SPACE.sub("", quote) == _SPACE.sub("", found)


def _finish(
    record: Record, known: str | None, on_error: OnProblem, on_misquote: OnProblem | None
) -> Doc:
    """With `on_misquote`, an entity whose quote differs is kept."""
    doc, mentions = record.doc, record.mentions
    if not mentions:
        return doc
    readings = _readings(doc.text, mentions, known or record.expected[0])
    entities, lines = [], {}
    for mention, spans in zip(mentions, readings, strict=True):
        start, end = spans[0][0], spans[-1][1]
        found = _slice(doc.text, spans)
        if mention.line:
            lines[start, end] = mention.line
        if not _agrees(found, mention.quote) and all(_is_inside(doc.text, *s) for s in spans):
            place = f"{doc.origin.path}:{mention.line or doc.origin.line}" if doc.origin else ""
            message = (
                f"The {mention.label} entity quotes {excerpt(mention.quote)}, but its offsets "
                f"{list(mention.spans[0])} give {excerpt(found)}."
            )
            if on_misquote is None:
                on_error(Problem(BAD_OFFSETS, f"{message} Correct one or the other.", place))
                continue
            on_misquote(Problem(BAD_OFFSETS, f"{message} The offsets were kept.", place))
        fragments = tuple(spans) if len(spans) > 1 else ()
        entities.append(Entity(start, end, mention.label, found, fragments, **mention.details))
    if lines and doc.origin:
        doc = replace(doc, origin=Origin(doc.origin.path, doc.origin.line, lines))
    doc = with_entities(doc, entities, on_error)
    if known is None and len(doc.entities) == len(mentions) and _is_ambiguous(record):
        raise _ambiguity(record)
    return doc


def _ambiguity(record: Record) -> OnomaError:
    text = record.doc.text
    readings = [_readings(text, record.mentions, name) for name in record.expected]
    differing = next(pair for pair in zip(*readings, strict=True) if pair[0] != pair[1])
    choices = ", or ".join(
        f"{excerpt(_slice(text, spans))} with --offsets {name} ({CONVENTIONS[name].description})"
        for name, spans in zip(record.expected, differing, strict=True)
    )
    return OnomaError(
        f"{record.doc.place()}: Nothing in the file shows how its offsets are counted. "
        f"An entity here is {choices}."
    )
