"""Putting new text in a document while everything that points into it stays right."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from onoma.doc import Doc, Entity, Origin, Span

Replacement = tuple[Span, Doc]
"""A span, and what takes its place: text with its own tokens, columns and inner entities."""


def excerpt(doc: Doc, span: Span, inner: Sequence[Entity]) -> Doc:
    """A span as a document of its own, with `inner` as its entities."""
    start, end = span
    entities = tuple(_moved(entity, -start) for entity in inner)
    if doc.tokens is None:
        return Doc(doc.text[start:end], entities)
    covered = token_range(doc.tokens, span)
    tokens = [(left - start, right - start) for left, right in doc.tokens[covered]]
    columns = [column[covered] for column in doc.columns] if doc.columns else None
    return Doc(doc.text[start:end], entities, tokens=tokens, columns=columns)


def token_range(tokens: Sequence[Span], span: Span) -> slice:
    """The tokens that start in a span."""
    return slice(bisect_left(tokens, (span[0], 0)), bisect_left(tokens, (span[1], 0)))


def replace_spans(doc: Doc, replacements: Sequence[Replacement]) -> Doc:
    """A copy with spans replaced. They are in order, and no entity or token lies partly in one.

    An entity on or around a span stretches to fit; one inside it goes with the old text.
    """
    starts = [start for (start, _), _ in replacements]
    ends = [end for (_, end), _ in replacements]
    shifts = [0, *accumulate(len(new.text) - end + start for (start, end), new in replacements)]
    pieces, entities, reached = [], [], 0
    for ((start, end), new), shift in zip(replacements, shifts, strict=False):
        pieces += [doc.text[reached:start], new.text]
        entities += [_moved(entity, start + shift) for entity in new.entities]
        reached = end
    text = "".join(pieces) + doc.text[reached:]

    for entity in doc.entities:
        at = bisect_right(starts, entity.start) - 1
        if at >= 0 and entity.end <= ends[at] and entity.spans != ((starts[at], ends[at]),):
            continue
        spans = [
            (start + shifts[bisect_right(ends, start)], end + shifts[bisect_right(ends, end)])
            for start, end in entity.spans
        ]
        start, end = spans[0][0], spans[-1][1]
        quote = " ".join([text[left:right] for left, right in spans])
        fragments = tuple(spans) if entity.fragments else ()
        if quote == entity.text:
            entities.append(replace(entity, start=start, end=end, fragments=fragments))
        else:  # Its value, link and score were about the old words.
            entities.append(Entity(start, end, entity.label, quote, fragments))

    tokens, columns = _spliced_tokens(doc, replacements, shifts)
    origin = doc.origin and Origin(doc.origin.path, doc.origin.line)
    return Doc(text, tuple(entities), tokens=tokens, columns=columns, origin=origin)


def _spliced_tokens(
    doc: Doc, replacements: Sequence[Replacement], shifts: Sequence[int]
) -> tuple[tuple[Span, ...] | None, tuple[tuple[str, ...], ...] | None]:
    if doc.tokens is None:
        return None, None
    old_columns = doc.columns or ()
    tokens: list[Span] = []
    columns: list[list[str]] = [[] for _ in old_columns]
    reached = 0
    for (span, new), shift in zip(replacements, shifts, strict=False):
        covered, offset = token_range(doc.tokens, span), span[0] + shift
        kept = slice(reached, covered.start)
        tokens += [(start + shift, end + shift) for start, end in doc.tokens[kept]]
        tokens += [(start + offset, end + offset) for start, end in new.tokens or ()]
        for column, old, values in zip(columns, old_columns, new.columns or (), strict=True):
            column += [*old[kept], *values]
        reached = covered.stop
    tokens += [(start + shifts[-1], end + shifts[-1]) for start, end in doc.tokens[reached:]]
    joined = [(*column, *old[reached:]) for column, old in zip(columns, old_columns, strict=True)]
    return tuple(tokens), tuple(joined) or None


def _moved(entity: Entity, shift: int) -> Entity:
    fragments = tuple((start + shift, end + shift) for start, end in entity.fragments)
    return replace(entity, start=entity.start + shift, end=entity.end + shift, fragments=fragments)
