"""Whether entities scored near 0.8 are right about 80% of the time."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

import msgspec

from onoma.evaluation.matching import Matched

N_BINS = 10


class Bin(msgspec.Struct, frozen=True):
    count: int
    score: float
    """The mean score of the predictions in this bin."""
    precision: float


class Calibration(msgspec.Struct, frozen=True):
    error: float
    """The expected calibration error: the mean gap between score and precision."""
    bins: list[Bin]


def calibrate(documents: Iterable[Matched]) -> Calibration | None:
    """None unless the predictions have scores, all of them probabilities."""
    members: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for matched in documents:
        for entities, right in (matched.correct, True), (matched.only_predicted, False):
            for score in (entity.score for entity in entities if entity.score is not None):
                if not 0 <= score <= 1:
                    return None
                members[min(int(score * N_BINS), N_BINS - 1)].append((score, right))
    if not members:
        return None
    bins = [
        Bin(len(rows), fmean(row[0] for row in rows), fmean(row[1] for row in rows))
        for _, rows in sorted(members.items())
    ]
    gaps = [abs(bin.score - bin.precision) for bin in bins]
    return Calibration(fmean(gaps, [bin.count for bin in bins]), bins)
