"""From ranges of tokens to documents whose entities are slices of the user's text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import force_setattr, replace

from onoma.arrays import Floats, Ints, compiled
from onoma.decoding.candidates import END, GAPS, LABEL, START, Candidates
from onoma.doc import Doc, Entity, Span
from onoma.text.tokens import END as LAST_CHARACTER
from onoma.text.tokens import START as FIRST_CHARACTER
from onoma.text.tokens import Tokens

# The rows of what `_place` fills in.
_INDEX, _TEXT = range(2)


class Placed(NamedTuple):
    """Entities in reading order, apart from the tokens, whose memory they can then take."""

    fields: Ints
    """[4, entities]: the text, start, end and label of each."""
    scores: Floats
    stages: Floats
    """[entities, stages], as in `Candidates`."""
    edges: Ints
    """[texts + 1]: where each text's entities begin."""
    fragments: dict[int, tuple[Span, ...]]
    """Those of each discontinuous entity, by its rank."""


def place(tokens: Tokens, found: Candidates, order: Ints, scores: Floats) -> Placed:
    """`order` picks the entities from those `found`, in reading order."""
    rows, table, starts = found.rows, tokens.table, tokens.text_starts
    placed, edges = np.empty((5, len(order)), np.int64), np.zeros(len(starts), np.int64)
    placed = placed[:, : _place(rows, order, table, starts, placed, edges)]
    kept, fragments = placed[_INDEX], {}
    for rank in np.flatnonzero(rows[kept, GAPS]).tolist() if rows.shape[1] > GAPS else ():
        base = int(starts[placed[_TEXT, rank]])
        fragments[rank] = _fragments(rows[kept[rank]].tolist(), table, base)
    stages = found.probabilities.take(kept, axis=0)
    return Placed(placed[_TEXT:], scores.take(kept), stages, edges, fragments)


def documents(items: Sequence[str | Doc], placed: Placed, labels: Sequence[str]) -> list[Doc]:
    docs = [Doc(item) if isinstance(item, str) else replace(item, entities=()) for item in items]
    entities = [
        Entity(start, end, labels[label], docs[text].text[start:end], (), score)
        for text, start, end, label, score in zip(
            *placed.fields.tolist(), placed.scores.tolist(), strict=True
        )
    ]
    if placed.stages.shape[1] == 2:
        for entity, (boundary, kind) in zip(entities, placed.stages.round(4).tolist(), strict=True):
            force_setattr(entity, "boundary_score", boundary)
            force_setattr(entity, "type_score", kind)
    for rank, pieces in placed.fragments.items():
        if pieces:
            start, end = pieces[0][0], pieces[-1][1]
            entities[rank] = replace(
                entities[rank], start=start, end=end, text="", fragments=pieces
            )
    # The entities are ordered slices already, so they skip the checks that a new Doc would make.
    whole, bounds = tuple(entities), placed.edges.tolist()
    for doc, first, stop in zip(docs, bounds, bounds[1:], strict=False):
        force_setattr(doc, "entities", whole[first:stop])
    for text in {int(placed.fields[0, rank]) for rank in placed.fragments}:
        docs[text] = _completed(docs[text])
    return docs


def _completed(doc: Doc) -> Doc:
    """With its discontinuous entities quoted and in order, and none of them twice."""
    entities: dict[object, Entity] = {}
    for entity in doc.entities:
        entities.setdefault(entity.key, entity)
    return replace(doc, entities=list(entities.values()))


def _fragments(row: list[int], table: Ints, base: int) -> tuple[Span, ...]:
    edges = [row[START], *(row[START] + gap for gap in row[GAPS:] if gap), row[END]]
    # Keeping to the data's own tokens may have closed a gap or emptied a fragment.
    edges = [edge for edge in dict.fromkeys(edges) if edges.count(edge) % 2]
    spans = [
        (int(table[first, FIRST_CHARACTER]) - base, int(table[stop - 1, LAST_CHARACTER]) - base)
        for first, stop in zip(edges[::2], edges[1::2], strict=True)
    ]
    return tuple((start, end) for start, end in spans if start < end)


@compiled
def _place(rows: Ints, order: Ints, table: Ints, text_starts: Ints, out: Ints, edges: Ints) -> int:
    """Fill in each entity's index, text, start, end and label, and where each text's begin."""
    count, text = 0, 0
    for rank in range(len(order)):
        index = order[rank]
        start = table[rows[index, START], FIRST_CHARACTER]
        end = table[rows[index, END] - 1, LAST_CHARACTER]
        if start < end:  # Not so for an entity of nothing but a space.
            while start >= text_starts[text + 1]:
                text += 1
                edges[text] = count
            out[0, count], out[1, count], out[4, count] = index, text, rows[index, LABEL]
            out[2, count], out[3, count] = start - text_starts[text], end - text_starts[text]
            count += 1
    for later in range(text + 1, len(edges)):
        edges[later] = count
    return count
