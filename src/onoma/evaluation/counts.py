"""Exact-match counts, and the precision, recall and F1 that follow from them."""

from collections.abc import Iterable

import msgspec

from onoma.doc import Doc


class Counts(msgspec.Struct, frozen=True):
    """How many entities there are, were predicted, and are both. A ratio of nothing is 0."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    @property
    def precision(self) -> float:
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return ratio(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return ratio(2 * self.correct, self.gold + self.predicted)

    def as_dict(self) -> dict[str, float]:
        names = ("precision", "recall", "f1", "gold", "predicted", "correct")
        return {name: getattr(self, name) for name in names}


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def count_matches(gold_docs: Iterable[Doc], predicted_docs: Iterable[Doc]) -> Counts:
    """Counts over documents that are known to line up. A repeated entity counts once."""
    gold = predicted = correct = 0
    for gold_doc, predicted_doc in zip(gold_docs, predicted_docs, strict=True):
        gold_keys = {entity.key for entity in gold_doc.entities}
        predicted_keys = {entity.key for entity in predicted_doc.entities}
        gold += len(gold_keys)
        predicted += len(predicted_keys)
        correct += len(gold_keys & predicted_keys)
    return Counts(gold, predicted, correct)
