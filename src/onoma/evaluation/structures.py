"""Picks out the entities that one column of tags cannot express."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from onoma.doc import Entity


def inner(entities: Sequence[Entity]) -> list[Entity]:
    """Those that lie wholly within one piece of a longer entity."""
    # Over the same characters, the rank decides what holds what: a fragment of a longer entity (0)
    # holds a whole entity (1), and that as a holder (2) holds a discontinuous one (3).
    holders = {
        (s, -e, 0 if entity.fragments else 2) for entity in entities for s, e in entity.spans
    }
    extents = [(entity.start, -entity.end, 3 if entity.fragments else 1) for entity in entities]
    held, reached = set(), 0
    for item in sorted(holders.union(extents)):
        if item in holders:
            reached = max(reached, -item[1])
        elif -item[1] <= reached:
            held.add(item)
    return [entity for entity, extent in zip(entities, extents, strict=True) if extent in held]


def discontinuous(entities: Sequence[Entity]) -> list[Entity]:
    return [entity for entity in entities if entity.fragments]


def multi_type(entities: Sequence[Entity]) -> list[Entity]:
    """Those that share their span with another label. `entities` must hold no repeats."""
    labels = Counter(entity.spans for entity in entities)
    return [entity for entity in entities if labels[entity.spans] > 1]


STRUCTURES: dict[str, Callable[[Sequence[Entity]], list[Entity]]] = {
    "inner": inner,
    "discontinuous": discontinuous,
    "multi_type": multi_type,
}


def is_flat(entities: Sequence[Entity]) -> bool:
    """A quick way to rule out every structure."""
    spans = sorted((entity.start, entity.end) for entity in entities if not entity.fragments)
    return len(spans) == len(entities) and all(a[1] <= b[0] for a, b in pairwise(spans))
