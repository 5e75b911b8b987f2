"""Scoring a network on development data, through the same pipeline that tags in production."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Arrays
from onoma.decoding.calibration import Calibration, best_threshold, calibrated, fit_calibration
from onoma.decoding.decoder import Decoder
from onoma.decoding.selection import Scoring
from onoma.doc import Doc
from onoma.features.featuriser import Featuriser
from onoma.recognizer.pipeline import Pipeline
from onoma.runtime.card import Card
from onoma.runtime.session import Scorer

# Scores are rounded. Through this gentle slope, they still tell the surest entities apart.
_PROBE = Calibration(slope=0.25)
# With fewer entities than this, a measurement says more about the sample than about the model.
ENOUGH_ENTITIES = 100
UNMEASURED = Calibration(threshold=0.4)


class Development:
    def __init__(self, docs: Sequence[Doc], card: Card, featuriser: Featuriser) -> None:
        self._docs = docs
        self._gold = [{entity.key for entity in doc.entities} for doc in docs]
        self.n_entities = sum(map(len, self._gold))
        n_split = sum(len(spans) > 1 for gold in self._gold for spans, _ in gold)
        self._n_gold = self.n_entities - n_split, n_split
        self._card = card
        self._featuriser = featuriser

    def __call__(self, scorer: Scorer, weights: Arrays) -> tuple[float, Scoring]:
        """The network's F1 under the calibration and threshold that suit it, and those."""
        card = replace(self._card, scoring=Scoring(_PROBE, _PROBE))
        decoder = Decoder(card.head, weights)
        found = [
            (entity.score, entity.key in gold, bool(entity.fragments))
            for doc, gold in zip(
                Pipeline(card, self._featuriser, scorer, decoder)(self._docs),
                self._gold,
                strict=True,
            )
            for entity in doc.entities
        ]
        probed, correct, split = np.array(found, np.float64).reshape(-1, 3).T
        odds = np.log(probed / (1 - probed)) / _PROBE.slope
        fits, n_kept, n_correct = [], 0, 0
        for has_gaps, n_gold in enumerate(self._n_gold):
            own_odds, own_correct = odds[split == has_gaps], correct[split == has_gaps]
            fit = fit_calibration(own_odds, own_correct)
            probabilities = (1 / (1 + np.exp(-own_odds))).tolist()
            scores = np.array([calibrated(p, fit.slope, fit.bias) for p in probabilities])
            if not card.head.viterbi:
                threshold = (
                    best_threshold(scores, own_correct, n_gold) if n_gold else UNMEASURED.threshold
                )
                fit = replace(fit, threshold=threshold)
            fits.append(fit)
            n_kept += int((scores >= fit.threshold).sum())
            n_correct += int(own_correct[scores >= fit.threshold].sum())
        return 2 * n_correct / max(n_kept + self.n_entities, 1), Scoring(*fits)
