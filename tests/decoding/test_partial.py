from itertools import pairwise, product

import numpy as np
import pytest

from onoma.decoding import partial
from onoma.decoding.crf import negative_log_likelihood
from onoma.decoding.tagset import TagSet

OFFSETS = np.array([0, 5])


def case(scheme):
    """Five tokens, of which the second and third are a known entity."""
    tag_set, random = TagSet([0], scheme), np.random.default_rng(1)
    tags = np.full(5, tag_set.outside)
    tag_set.mark(tags, ((1, 3),), 0)
    scores = random.normal(size=(5, len(tag_set))).astype(np.float32)
    return tag_set, tags, scores, random.normal(size=tag_set.legal.shape)


@pytest.mark.parametrize("scheme", ["BIOES", "BIO"])
def test_the_untilted_loss_sums_over_the_paths_that_have_the_entity(scheme, monkeypatch):
    monkeypatch.setattr(partial, "_MOST_TILT", 0.0)
    tag_set, tags, scores, transitions = case(scheme)
    edge, masses, shares = len(tag_set), np.zeros(2), np.zeros((2, *scores.shape))
    for path in product(range(edge), repeat=5):
        steps = list(pairwise([edge, *path, edge]))
        if all(tag_set.legal[step] for step in steps):
            mass = np.exp(scores[range(5), path].sum() + sum(transitions[step] for step in steps))
            fits = path[1:3] == tuple(tags[1:3]) and tag_set.tags[path[3]][0] != "I"
            masses += mass, mass * fits
            shares[:, range(5), path] += np.array([[mass], [mass * fits]])
    unknown, chain = tags == tag_set.outside, tag_set.chain(transitions)
    loss, gradient, _ = partial.partial_likelihood(
        scores, tags, partial.Unknown(unknown, 1, 1), OFFSETS, chain
    )
    assert loss == pytest.approx(np.log(masses[0] / masses[1]), abs=1e-4)
    assert gradient == pytest.approx(shares[0] / masses[0] - shares[1] / masses[1], abs=1e-4)


@pytest.mark.parametrize("n_expected", [0, 0.3, 1.0])
def test_the_tilt_brings_the_unknown_entities_to_their_expected_number(n_expected):
    tag_set, tags, scores, transitions = case("BIOES")
    unknown, chain = tags == tag_set.outside, tag_set.chain(transitions)
    hidden = partial.Unknown(unknown, n_expected / 3, 0.001)
    _, gradient, _ = partial.partial_likelihood(scores, tags, hidden, OFFSETS, chain)
    _, as_outside, _ = negative_log_likelihood(scores, tags, OFFSETS, chain)
    wanted = (as_outside - gradient)[unknown, : tag_set.outside].sum()
    assert wanted == pytest.approx(n_expected, abs=0.1)
