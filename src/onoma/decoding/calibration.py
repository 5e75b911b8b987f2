"""Turning a model's probabilities, which are too sure of themselves, into ones that hold."""

import math

import msgspec
import numpy as np

from onoma.arrays import Floats, compiled

# How firmly the fit is held to "no change". It decides when there are only a few dev entities.
_PRIOR = 1.0
_LOWEST_THRESHOLD = 0.2
# Nearer to 0 or 1 than this, a probability is mostly rounding error.
_SUREST = 1e-6


class Calibration(msgspec.Struct, frozen=True):
    """Platt scaling, a straight line between log odds; and the least score that is kept."""

    slope: float = 1.0
    bias: float = 0.0
    threshold: float = 0.0


@compiled
def calibrated(probability: float, slope: float, bias: float) -> float:
    """To four decimals, so that the last bits of a batch's arithmetic do not show."""
    held = min(max(probability, _SUREST), 1 - _SUREST)
    score = 1 / (1 + math.exp(-bias - slope * math.log(held / (1 - held))))
    return round(score, 4)


def fit_calibration(odds: Floats, correct: Floats) -> Calibration:
    """Logistic regression of being `correct` on the model's log `odds`, by Newton's method."""
    inputs = np.stack([odds, np.ones(len(odds))], axis=1)
    unchanged = np.array([1.0, 0.0])

    def loss(line: Floats) -> float:
        fitted = inputs @ line
        penalty = _PRIOR / 2 * np.square(line - unchanged).sum()
        return float((np.logaddexp(0, fitted) - correct * fitted).sum() + penalty)

    line = np.zeros(2)
    for _ in range(25):
        fitted = _sigmoid(inputs @ line)
        gradient = inputs.T @ (fitted - correct) + _PRIOR * (line - unchanged)
        curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        line = min((line - step * size for size in (1, 0.3, 0.03, 0)), key=loss)
    return Calibration(max(float(line[0]), 0.05), float(line[1]))


def best_threshold(scores: Floats, correct: Floats, n_gold: int) -> float:
    """Half the best F1: past that probability, one more entity is expected to raise F1.

    This rests on the whole development set, where the peak of F1 against the threshold would rest
    on the few entities that lie near it.
    """
    hits = correct[np.argsort(-scores, kind="stable")].cumsum()
    f1 = 2 * hits / (np.arange(1, len(hits) + 1) + n_gold)
    return max(float(f1.max(initial=0)) / 2, _LOWEST_THRESHOLD)


def _sigmoid(values: Floats) -> Floats:
    shares: Floats = 1 / (1 + np.exp(-values))
    return shares
