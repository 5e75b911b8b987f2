"""How much of an F1, or of a difference between two, is the luck of the test documents."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from onoma.evaluation.counts import Counts

RESAMPLES = 2000
LEVEL = 0.95


class Interval(msgspec.Struct, frozen=True):
    low: float
    high: float
    level: float = LEVEL
    resamples: int = RESAMPLES


def f1_interval(by_document: Iterable[Counts], seed: int) -> Interval | None:
    """A percentile interval. None for a single document, which cannot be resampled."""
    samples = _resampled_f1([(counts,) for counts in by_document], seed)
    return None if samples is None else _interval(samples[0])


def paired_test(
    by_document: Iterable[tuple[Counts, Counts]], seed: int
) -> tuple[Interval, float] | tuple[None, None]:
    """The interval of the first F1 minus the second, and the two-sided p-value of no difference."""
    samples = _resampled_f1(by_document, seed)
    if samples is None:
        return None, None
    differences = [first - second for first, second in zip(*samples, strict=True)]
    tail = min(sum(gap <= 0 for gap in differences), sum(gap >= 0 for gap in differences))
    return _interval(differences), min(1.0, 2 * (tail + 1) / (RESAMPLES + 1))


def _resampled_f1(rows: Iterable[tuple[Counts, ...]], seed: int) -> list[list[float]] | None:
    """For each system, its F1 on each draw. All are scored on the same draws.

    Documents with equal counts are interchangeable, so a draw only says how many of each kind it
    takes. That makes the cost independent of the corpus's size and the result of its order.
    """
    import numpy as np  # Slower to import than all the rest of evaluation.

    kinds = Counter(tuple((c.gold + c.predicted, c.correct) for c in row) for row in rows)
    size = kinds.total()
    if size < 2:
        return None
    ordered = sorted(kinds)
    shares = [kinds[kind] / size for kind in ordered]
    draws = np.random.default_rng(seed).multinomial(size, shares, size=RESAMPLES)
    totals = np.tensordot(draws, np.array(ordered), axes=1)
    scores: list[list[float]] = (2 * totals[..., 1] / totals[..., 0].clip(1)).T.tolist()
    return scores


def _interval(samples: list[float]) -> Interval:
    ordered, tail = sorted(samples), round(len(samples) * (1 - LEVEL) / 2)
    return Interval(ordered[tail], ordered[-1 - tail])
