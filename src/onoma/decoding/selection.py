"""Which candidates become entities, and with what score."""

import msgspec
import numpy as np

from onoma.arrays import Array, Floats, Ints, compiled
from onoma.decoding.calibration import Calibration, calibrated
from onoma.decoding.candidates import END, GAPS, LABEL, LAYER, START, Candidates

_REFUSED = 1.0


class Scoring(msgspec.Struct, frozen=True):
    """Discontinuous entities are rarer and harder, so they are measured on their own."""

    contiguous: Calibration = Calibration()
    discontinuous: Calibration = Calibration()


def select(
    found: Candidates, scoring: Scoring, n_tokens: int, *, choose: bool
) -> tuple[Ints, Floats]:
    """The indexes of the entities, in reading order, and the score of every candidate.

    To `choose`, each candidate that passes the threshold claims its tokens in its layer, likeliest
    first. Without it, all are kept.
    """
    rows, probabilities = found
    scores, doubts = np.empty(len(rows)), np.empty(len(rows))
    one, other = scoring.contiguous, scoring.discontinuous
    lines = one.slope, one.bias, one.threshold, other.slope, other.bias, other.threshold
    n_layers = _score(rows, probabilities, lines, scores, doubts)
    order, places = doubts.argsort(kind="stable"), np.empty(len(rows), np.int64)
    taken = np.zeros((n_layers * choose, n_tokens), np.bool_)
    count = _claim(rows, doubts, taken, order, places)
    return order.take(places[:count].argsort(kind="stable")), scores


@compiled
def _score(
    rows: Ints, probabilities: Floats, lines: tuple[float, ...], scores: Floats, doubts: Floats
) -> int:
    n_layers = 0
    for index in range(len(rows)):
        probability = 1.0
        for stage in range(probabilities.shape[1]):
            probability *= probabilities[index, stage]
        line = 3 if rows.shape[1] > GAPS and rows[index, GAPS] else 0
        scores[index] = calibrated(probability, lines[line], lines[line + 1])
        doubts[index] = -probability if scores[index] >= lines[line + 2] else _REFUSED
        n_layers = max(n_layers, rows[index, LAYER] + 1)
    return n_layers


@compiled
def _claim(rows: Ints, doubts: Floats, taken: Array, order: Ints, places: Ints) -> int:
    count = 0
    for rank in range(len(order)):
        index = order[rank]
        start, end, layer = rows[index, START], rows[index, END], rows[index, LAYER]
        free = doubts[index] != _REFUSED or not len(taken)
        for token in range(start, end if len(taken) else start):
            free = free and not taken[layer, token]
        if free:
            for token in range(start, end if len(taken) else start):
                taken[layer, token] = True
            # Sorts by start, then the longer first, then by label.
            places[count] = (start << 32) - ((end - start) << 12) + rows[index, LABEL]
            order[count] = index
            count += 1
    return count
