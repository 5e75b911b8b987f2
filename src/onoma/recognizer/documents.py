"""From ranges of tokens to documents whose entities are slices of the user's text."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import force_setattr, replace

from onoma.arrays import Floats, Ints
from onoma.decoding.candidates import END, GAPS, LABEL, START, Candidates
from onoma.doc import Doc, Entity, Span
from onoma.text import tokens as token
from onoma.text.tokens import Tokens


def documents(
    items: Sequence[str | Doc],
    tokens: Tokens,
    found: Candidates,
    scores: Floats,
    labels: Sequence[str],
) -> list[Doc]:
    """`found` is in reading order."""
    rows, table = found.rows, tokens.table
    starts, ends = table[rows[:, START], token.START], table[rows[:, END] - 1, token.END]
    if not (solid := starts < ends).all():  # An entity of nothing but a space.
        return documents(items, tokens, found.take(np.flatnonzero(solid)), scores[solid], labels)
    owners = tokens.text_starts.searchsorted(starts, "right") - 1
    bases = tokens.text_starts[owners]
    texts = [item if isinstance(item, str) else item.text for item in items]
    columns = (owners, starts - bases, ends - bases, rows[:, LABEL], scores)
    entities = [
        Entity(start, end, labels[label], texts[owner][start:end], (), score)
        for owner, start, end, label, score in zip(*(c.tolist() for c in columns), strict=True)
    ]
    if found.probabilities.shape[1] == 2:
        entities = [
            replace(entity, boundary_score=boundary, type_score=kind)
            for entity, (boundary, kind) in zip(
                entities, found.probabilities.round(4).tolist(), strict=True
            )
        ]
    contiguous = rows.shape[1] == GAPS
    for index in () if contiguous else np.flatnonzero(rows[:, GAPS]).tolist():
        if pieces := _fragments(rows[index], table, int(bases[index])):
            entities[index] = replace(
                entities[index], start=pieces[0][0], end=pieces[-1][1], text="", fragments=pieces
            )
    edges = owners.searchsorted(np.arange(len(items) + 1)).tolist()
    docs = [Doc(item) if isinstance(item, str) else replace(item, entities=()) for item in items]
    if not contiguous:
        return [
            replace(d, entities=entities[a:b])
            for d, a, b in zip(docs, edges, edges[1:], strict=False)
        ]
    # These entities are ordered slices already. Checking them again would take a tenth of the time.
    whole = tuple(entities)
    for doc, first, stop in zip(docs, edges, edges[1:], strict=False):
        force_setattr(doc, "entities", whole[first:stop])
    return docs


def _fragments(row: Ints, table: Ints, base: int) -> tuple[Span, ...]:
    start = int(row[START])
    edges = [start, *(start + gap for gap in row[GAPS:].tolist() if gap), int(row[END])]
    # Keeping to the data's own tokens may have closed a gap or emptied a fragment.
    edges = [edge for edge in dict.fromkeys(edges) if edges.count(edge) % 2]
    spans = [
        (int(table[first, token.START]) - base, int(table[stop - 1, token.END]) - base)
        for first, stop in zip(edges[::2], edges[1::2], strict=True)
    ]
    return tuple((start, end) for start, end in spans if start < end)
