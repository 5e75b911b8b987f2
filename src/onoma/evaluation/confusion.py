"""Which labels are taken for which."""

from collections import Counter

from onoma.evaluation.matching import Kind
from onoma.evaluation.result import Evaluation

Side = tuple[Kind | None, str]
"""A label, as `(None, label)`; or what stands in for one, such as `("missed", "")`."""


def confusion(result: Evaluation) -> Counter[tuple[Side, Side]]:
    """Counts by gold and predicted side. A label's row and column add up to its totals.

    Two labels meet only over the same span.
    """
    cells: Counter[tuple[Side, Side]] = Counter()
    for label, counts in result.labels.items():
        cells[(None, label), (None, label)] = counts.correct
    for mistake in result.mistakes:
        gold, predicted, stand_in = mistake.gold, mistake.predicted, (mistake.kind, "")
        if gold and predicted and mistake.kind == "wrong_type":
            cells[(None, gold.label), (None, predicted.label)] += 1
            continue
        if gold:
            cells[(None, gold.label), stand_in] += 1
        if predicted:
            cells[stand_in, (None, predicted.label)] += 1
    return cells
