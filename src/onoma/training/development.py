"""Scoring a network on development data, through the same pipeline that tags in production."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from onoma.decoding.calibration import Calibration, best_threshold, calibrated, fit_calibration
from onoma.decoding.decoder import Decoder
from onoma.decoding.selection import Scoring
from onoma.doc import Doc
from onoma.features.featuriser import Featuriser
from onoma.nn.network import Network
from onoma.recognizer.pipeline import Pipeline
from onoma.runtime.card import Card

# Scores are rounded. Through this gentle slope, they still tell the surest entities apart.
_PROBE = Calibration(slope=0.25)
# With fewer entities than this, a measurement says more about the sample than about the model.
ENOUGH_ENTITIES = 100


class Development:
    def __init__(self, docs: Sequence[Doc], card: Card, featuriser: Featuriser) -> None:
        self._docs = docs
        self._gold = [{entity.key for entity in doc.entities} for doc in docs]
        self.n_entities = sum(map(len, self._gold))
        self._card = card
        self._featuriser = featuriser

    def __call__(self, network: Network) -> tuple[float, Scoring]:
        """The network's F1 under the calibration and threshold that suit it, and those."""
        card = replace(self._card, scoring=Scoring(_PROBE, _PROBE))
        decoder = Decoder(card.head, network.arrays())
        found = [
            (entity.score, entity.key in gold, bool(entity.fragments))
            for doc, gold in zip(
                Pipeline(card, self._featuriser, network.score, decoder)(self._docs),
                self._gold,
                strict=True,
            )
            for entity in doc.entities
        ]
        probed, correct, split = np.array(found, np.float64).reshape(-1, 3).T
        odds = np.log(probed / (1 - probed)) / _PROBE.slope
        fits = [fit_calibration(odds[split == kind], correct[split == kind]) for kind in (0, 1)]
        scoring = Scoring(fits[0], fits[1])
        raw = zip((1 / (1 + np.exp(-odds))).tolist(), split.astype(int).tolist(), strict=True)
        scores = np.array([calibrated(p, fits[kind].slope, fits[kind].bias) for p, kind in raw])
        if not card.head.viterbi:
            scoring = replace(scoring, threshold=best_threshold(scores, correct, self.n_entities))
        kept = scores >= scoring.threshold
        return float(2 * correct[kept].sum() / max(kept.sum() + self.n_entities, 1)), scoring
