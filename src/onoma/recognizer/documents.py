"""From ranges of tokens to documents whose entities are slices of the user's text."""

from collections.abc import Sequence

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


def documents(
    items: Sequence[str | Doc],
    tokens: Tokens,
    found: Candidates,
    order: Ints,
    scores: Floats,
    labels: Sequence[str],
) -> list[Doc]:
    """`order` picks the entities from those `found`, in reading order."""
    rows, stages = found
    placed, edges = np.empty((5, len(order)), np.int64), np.zeros(len(items) + 1, np.int64)
    placed = placed[:, : _place(rows, order, tokens.table, tokens.text_starts, placed, edges)]
    kept = placed[_INDEX]
    docs = [Doc(item) if isinstance(item, str) else replace(item, entities=()) for item in items]
    entities = [
        Entity(start, end, labels[label], docs[text].text[start:end], (), score)
        for text, start, end, label, score in zip(
            *placed[_TEXT:].tolist(), scores.take(kept).tolist(), strict=True
        )
    ]
    if stages.shape[1] == 2:
        for entity, (boundary, kind) in zip(entities, stages[kept].round(4).tolist(), strict=True):
            force_setattr(entity, "boundary_score", boundary)
            force_setattr(entity, "type_score", kind)
    # The entities are ordered slices already, so they skip the checks that a new Doc would make.
    whole, bounds = tuple(entities), edges.tolist()
    for doc, first, stop in zip(docs, bounds, bounds[1:], strict=False):
        force_setattr(doc, "entities", whole[first:stop])
    if rows.shape[1] > GAPS:
        for text in set(placed[_TEXT, rows[kept, GAPS] > 0].tolist()):
            own = rows[kept[bounds[text] : bounds[text + 1]]].tolist()
            docs[text] = _with_fragments(docs[text], own, tokens, int(tokens.text_starts[text]))
    return docs


def _with_fragments(doc: Doc, rows: list[list[int]], tokens: Tokens, base: int) -> Doc:
    entities: dict[object, Entity] = {}
    for entity, row in zip(doc.entities, rows, strict=True):
        if row[GAPS] and (pieces := _fragments(row, tokens.table, base)):
            entity = replace(entity, start=pieces[0][0], end=pieces[-1][1], text="")
            entity = replace(entity, fragments=pieces)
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
