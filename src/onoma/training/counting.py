"""A hidden Markov model: the linear network's weights, set from smoothed counts."""

import numpy as np

from onoma.decoding.decoder import TRANSITIONS
from onoma.decoding.plan import HeadPlan
from onoma.features.featuriser import Featuriser
from onoma.nn.network import Network
from onoma.training.batches import Corpus

_TRANSITION_SMOOTHING = 0.1


def fit_by_counting(
    network: Network, featuriser: Featuriser, plan: HeadPlan, corpus: Corpus
) -> None:
    weights = network.arrays()
    table = network.tables["0"]
    emitted = np.zeros(table.shape)
    for layer, (tag_set, columns) in enumerate(plan.tag_sets()):
        moves = np.zeros(tag_set.legal.shape)
        for batch, indexes in corpus.in_order():
            tags = corpus.gold.tags[layer, indexes]
            np.add.at(emitted[:, columns], (featuriser(batch)["0.rows"], tags[:, None]), 1)
            bounded = np.insert(tags, batch.offsets, len(tag_set))
            np.add.at(moves, (bounded[:-1], bounded[1:]), 1)
        moves = (moves + _TRANSITION_SMOOTHING) * tag_set.legal
        shares = moves / moves.sum(axis=1, keepdims=True)
        weights[f"{TRANSITIONS}.{layer}"][...] = np.log(np.where(tag_set.legal, shares, 1))
    # Witten-Bell smoothing toward a token's overall frequency. Each likelihood is divided by that
    # frequency, which changes no decision, and lets an unknown token's row of zeros say nothing.
    emitted = emitted[1:]
    overall = emitted.sum(axis=1, keepdims=True) / emitted.sum()
    novelty = np.count_nonzero(emitted, axis=0) + 1
    table[1:] = np.log((emitted / overall + novelty) / (emitted.sum(axis=0) + novelty))
