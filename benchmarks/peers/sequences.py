"""Documents as the peers' token and tag sequences, and the peers' answers as documents."""

import re
from collections.abc import Sequence

from benchmarks.peers import Found, Unit
from onoma import Doc, Entity
from onoma.doc import Span

_WORD = re.compile(r"[@#]?\w+(?:[-'.]\w+)*|\S")


def token_spans(doc: Doc, unit: Unit) -> Sequence[Span]:
    if unit == "character":
        return list(zip(range(len(doc.text)), range(1, len(doc.text) + 1), strict=True))
    return doc.tokens or [match.span() for match in _WORD.finditer(doc.text)]


def to_tags(doc: Doc, spans: Sequence[Span]) -> list[str]:
    """BIOES tags of the outermost continuous entities that lie on token edges."""
    firsts = {start: index for index, (start, _) in enumerate(spans)}
    lasts = {end: index for index, (_, end) in enumerate(spans)}
    tags = ["O"] * len(spans)
    reached = 0
    for entity in doc.entities:
        first, last = firsts.get(entity.start), lasts.get(entity.end)
        if entity.fragments or entity.start < reached or first is None or last is None:
            continue
        letters = "S" if first == last else "B" + "I" * (last - first - 1) + "E"
        tags[first : last + 1] = [f"{letter}-{entity.label}" for letter in letters]
        reached = entity.end
    return tags


def from_tags(tags: Sequence[str], spans: Sequence[Span]) -> list[Found]:
    """The well-formed runs of BIOES tags."""
    found = []
    start, label = 0, ""
    for tag, span in zip(tags, spans, strict=True):
        if tag == "O":
            label = ""
            continue
        letter = tag[0]
        if letter in "BS":
            start, label = span[0], tag[2:]
        elif tag[2:] != label:
            label = ""
        if label and letter in "ES":
            found.append((start, span[1], label))
            label = ""
    return found


def as_docs(docs: Sequence[Doc], answers: Sequence[Sequence[Found]]) -> list[Doc]:
    return [
        Doc(doc.text, [Entity(*entity) for entity in found], tokens=doc.tokens)
        for doc, found in zip(docs, answers, strict=True)
    ]


def f1(gold: Sequence[Doc], answers: Sequence[Sequence[Found]]) -> float:
    # Imported here to stay out of the peers' start-up time.
    from onoma.evaluation.counts import count_matches

    return count_matches(gold, as_docs(gold, answers)).f1
