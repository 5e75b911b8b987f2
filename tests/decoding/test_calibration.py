import numpy as np
import pytest

from onoma.decoding.calibration import Calibration, best_threshold, calibrated, fit_calibration


def test_an_overconfident_model_is_brought_down():
    random = np.random.default_rng(0)
    truth = random.uniform(0.05, 0.99, 20_000)
    correct = random.random(len(truth)) < truth
    odds = 3 * np.log(truth / (1 - truth)) + 1
    fit = fit_calibration(odds, correct)
    scores = np.array([calibrated(p, fit.slope, fit.bias) for p in 1 / (1 + np.exp(-odds))])
    assert correct[abs(scores - 0.8) < 0.03].mean() == pytest.approx(0.8, abs=0.03)


def test_no_evidence_changes_nothing():
    assert fit_calibration(np.zeros(0), np.zeros(0)) == Calibration()


def test_threshold_is_half_the_best_f1():
    assert best_threshold(np.array([0.9, 0.8, 0.1]), np.array([1, 1, 0]), 3) == pytest.approx(0.4)
