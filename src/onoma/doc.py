"""The one representation of annotated text."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import force_setattr, replace

from onoma.errors import OnomaError

Span = tuple[int, int]
"""Start and exclusive end, in code points."""

MODEL = "model"
SHORT_FORM = "short-form"
"""Beside the names of rules, the sources that an entity may have."""


class Entity(msgspec.Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """A labelled span. The `Doc` that holds it checks the offsets and fills in `text`."""

    start: int
    end: int
    label: str
    text: str = ""
    """The slice of the document; the fragments' slices joined by a space, if there are any."""
    fragments: tuple[Span, ...] = ()
    """Two or more ordered pieces of a discontinuous entity; otherwise empty."""
    score: float | None = None
    source: str | None = None
    value: Any = None
    kb_id: str | None = None
    boundary_score: float | None = None
    """From the first stage of the span head: the probability that this span is an entity."""
    type_score: float | None = None
    """From the second stage: the probability of this label, if the span is an entity."""

    @property
    def spans(self) -> tuple[Span, ...]:
        """The pieces of the entity: one, unless it is discontinuous."""
        return self.fragments or ((self.start, self.end),)

    @property
    def key(self) -> tuple[tuple[Span, ...], str]:
        """What two entities share when they match exactly."""
        return self.spans, self.label


class Origin(msgspec.Struct, frozen=True):
    """Where a document was read from."""

    path: str
    line: int
    entity_lines: Mapping[Span, int] | None = None
    """The line of each entity, by its start and end, in formats that spread over lines."""


class Doc(msgspec.Struct, frozen=True, repr_omit_defaults=True):
    """A text and its entities, which may overlap, share a span or have fragments.

    Entities are kept in reading order, outer before inner. `origin` takes no part in equality.
    """

    text: str
    entities: Sequence[Entity] = ()
    id: str | int | None = None
    tokens: Sequence[Span] | None = None
    """The tokens that the data came with, if it had any."""
    meta: Mapping[str, Any] | None = None
    columns: Sequence[Sequence[str]] | None = None
    """Extra input columns, such as a predicate marker: each has a value for each of `tokens`."""
    origin: Origin | None = None

    def __post_init__(self) -> None:
        text = self.text
        if not isinstance(text, str):
            raise OnomaError(f"A document's text must be a string, not {type(text).__name__}.")
        if self.entities == ():
            return
        size = len(text)
        entities = []
        last_start, ordered = -1, True
        for entity in self.entities:
            start, end = entity.start, entity.end
            if entity.fragments or not 0 <= start < end <= size or entity.text != text[start:end]:
                entity = self._completed(entity)
            if start <= last_start:
                ordered = False
            last_start = start
            entities.append(entity)
        if not ordered:
            entities.sort(key=lambda entity: (entity.start, -entity.end, entity.key))
        force_setattr(self, "entities", tuple(entities))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Doc) and _content(self) == _content(other)

    def __hash__(self) -> int:
        return hash((self.text, self.id))

    def place(self, entity: Entity | None = None) -> str:
        """`file:line` of the document or of one of its entities; empty if it has no file."""
        if self.origin is None:
            return ""
        line = self.origin.line
        if entity is not None and self.origin.entity_lines:
            line = self.origin.entity_lines.get((entity.start, entity.end), line)
        return f"{self.origin.path}:{line}"

    def _completed(self, entity: Entity) -> Entity:
        spans = tuple((start, end) for start, end in entity.spans)
        reached = 0
        for start, end in spans:
            if start >= end:
                raise self._refusal(entity, f"has the empty or reversed span [{start}, {end})")
            if start < 0 or end > len(self.text):
                fault = f"has the span [{start}, {end}) in a text of {len(self.text)} characters"
                raise self._refusal(entity, fault)
            if start < reached:
                raise self._refusal(entity, f"has fragments that overlap or go backwards: {spans}")
            reached = end
        if (spans[0][0], reached) != (entity.start, entity.end):
            fault = f"spans [{entity.start}, {entity.end}), unlike its fragments {spans}"
            raise self._refusal(entity, fault)
        text = " ".join(self.text[start:end] for start, end in spans)
        if entity.text and entity.text != text:
            raise self._refusal(entity, f"quotes {entity.text!r}, but its offsets give {text!r}")
        return replace(entity, text=text, fragments=spans if len(spans) > 1 else ())

    def _refusal(self, entity: Entity, fault: str) -> OnomaError:
        place = self.place(entity)
        return OnomaError(
            f"{place + ': ' if place else ''}The {entity.label} entity {fault}. "
            "Offsets count characters from 0, and the end is exclusive."
        )


def labels_of(docs: Iterable[Doc]) -> set[str]:
    return {entity.label for doc in docs for entity in doc.entities}


_content = attrgetter("text", "entities", "id", "tokens", "meta", "columns")
