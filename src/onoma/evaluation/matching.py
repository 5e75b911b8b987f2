"""Matches the entities of one document one to one, and sorts the rest into kinds of mistake."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heappop, heappush
from operator import attrgetter, itemgetter
from typing import Literal, get_args

import msgspec

from onoma.doc import Doc, Entity

Kind = Literal["missed", "spurious", "wrong_boundary", "wrong_type"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_Pairs = list[tuple[Entity, Entity]]
_order = attrgetter("start", "end", "label", "fragments")


class Mistake(msgspec.Struct, frozen=True):
    """A gold entity, a predicted one, or one of each, which did not match exactly."""

    kind: Kind
    doc: Doc
    """The gold document."""
    gold: Entity | None
    predicted: Entity | None

    @property
    def entities(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity is not None]


class Matched(msgspec.Struct, frozen=True):
    """The distinct entities of a gold document and of its prediction."""

    doc: Doc
    correct: list[Entity]
    """As predicted, so with their scores."""
    only_gold: list[Entity]
    only_predicted: list[Entity]

    @property
    def gold(self) -> list[Entity]:
        return self.correct + self.only_gold

    @property
    def predicted(self) -> list[Entity]:
        return self.correct + self.only_predicted

    @property
    def is_perfect(self) -> bool:
        return not (self.only_gold or self.only_predicted)


def match(gold_doc: Doc, predicted_doc: Doc) -> Matched:
    gold = {entity.key: entity for entity in gold_doc.entities}
    predicted = {entity.key: entity for entity in predicted_doc.entities}
    correct: list[Entity] = []
    only_predicted: list[Entity] = []
    for key, entity in predicted.items():
        (only_predicted if gold.pop(key, None) is None else correct).append(entity)
    return Matched(gold_doc, correct, list(gold.values()), only_predicted)


def find_mistakes(matched: Matched) -> list[Mistake]:
    """Each unmatched entity is in just one mistake. The closest pairings are made first."""
    steps: list[tuple[Kind, Callable[[Entity], Hashable]]] = [
        ("wrong_type", attrgetter("spans")),
        ("wrong_boundary", attrgetter("label")),
        ("wrong_boundary", lambda entity: None),
    ]
    doc, gold, predicted = matched.doc, matched.only_gold, matched.only_predicted
    mistakes = []
    for kind, shared in steps:
        if pairs := overlapping_pairs(gold, predicted, shared):
            mistakes += [Mistake(kind, doc, *pair) for pair in pairs]
            gold = _without(gold, [pair[0] for pair in pairs])
            predicted = _without(predicted, [pair[1] for pair in pairs])
    mistakes += [Mistake("missed", doc, entity, None) for entity in gold]
    mistakes += [Mistake("spurious", doc, None, entity) for entity in predicted]
    return sorted(mistakes, key=lambda mistake: _order(mistake.gold or mistake.predicted))


def overlapping_pairs(
    gold: Sequence[Entity], predicted: Sequence[Entity], shared: Callable[[Entity], Hashable]
) -> _Pairs:
    """Pairs that overlap and agree on `shared`, with no entity in two of them."""
    if not (gold and predicted):
        return []
    groups: dict[Hashable, tuple[list[Entity], list[Entity]]] = defaultdict(lambda: ([], []))
    for side, entities in enumerate((gold, predicted)):
        for entity in sorted(entities, key=_order):
            groups[shared(entity)][side].append(entity)
    return [pair for group in groups.values() if all(group) for pair in _sweep(*group)]


def _sweep(gold: list[Entity], predicted: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """The piece that ends first takes the partner that ends first, which leaves the most others."""
    pieces = sorted(
        (end, start, side, index)
        for side, entities in enumerate((gold, predicted))
        for index, entity in enumerate(entities)
        for start, end in entity.spans
    )
    unstarted = sorted(pieces, key=itemgetter(1), reverse=True)
    started: tuple[list[tuple[int, int, int, int]], ...] = ([], [])
    taken: tuple[set[int], ...] = (set(), set())
    for end, start, side, index in pieces:
        if index in taken[side]:
            continue
        while unstarted and unstarted[-1][1] < end:
            piece = unstarted.pop()
            heappush(started[piece[2]], piece)
        while started[1 - side]:
            other_end, _, _, other = heappop(started[1 - side])
            if other_end > start and other not in taken[1 - side]:
                taken[side].add(index)
                taken[1 - side].add(other)
                yield (gold[other], predicted[index]) if side else (gold[index], predicted[other])
                break


def _without(entities: list[Entity], removed: list[Entity]) -> list[Entity]:
    gone = set(map(id, removed))
    return [entity for entity in entities if id(entity) not in gone]
