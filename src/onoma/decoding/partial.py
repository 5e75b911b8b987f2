"""The CRF's loss where the tags of some tokens are unknown.

Summing over every tagging of those tokens is not enough: with nothing known to be outside, the
model learns that everything is an entity. So the sum is tilted, by one weight on each entity that
starts among them, until it expects about as many as should be there. The least
weight is the chance that an entity goes unmarked, which is right for one picked at random; it
must often be more, or the model learns by heart which strings the marks avoid.
"""

from typing import NamedTuple

import numpy as np

from onoma.arrays import Array, Floats, Ints
from onoma.decoding.constraints import RULED_OUT
from onoma.decoding.crf import forward_backward, negative_log_likelihood, relative_scores
from onoma.decoding.tagset import Chain

_MOST_TILT = 2.0
"""As a logarithm. A batch may hold no hidden entity, so few are forced on it."""
_HALVINGS = 4


class Unknown(NamedTuple):
    tokens: Array
    """[tokens]: whether each one's tag is unknown."""
    rate: float
    """The entities to expect for each of those."""
    missed: float
    """The share of all entities that went unmarked."""


def partial_likelihood(
    scores: Floats, tags: Ints, hidden: Unknown, offsets: Ints, chain: Chain
) -> tuple[float, Floats, Floats]:
    """Like `negative_log_likelihood`. Where they are unknown, `tags` must be outside."""
    outside, unknown = chain.bounds[0], hidden.tokens
    n_expected = hidden.rate * unknown.sum()
    held = scores - np.float32(RULED_OUT) * ~unknown[:, None]
    places = np.arange(len(tags)), tags
    held[places] = scores[places]
    # In BIO, an unknown token could otherwise lengthen the entity before it.
    held[1:][unknown[1:] & ~unknown[:-1], outside + 1 :] -= RULED_OUT
    potentials = np.exp(relative_scores(held))
    low, high = float(np.log(hidden.missed)), _MOST_TILT
    for _ in range(_HALVINGS):
        tilt, tilted = (low + high) / 2, potentials.copy()
        tilted[unknown, :outside] *= np.exp(tilt)
        forward, backward, _ = forward_backward(tilted, offsets, chain)
        n_found = np.vdot(forward[unknown, :outside], backward[unknown, :outside])
        low, high = (low, tilt) if n_found > n_expected else (tilt, high)
    held[unknown, :outside] += (low + high) / 2
    # The path through `tags` scores the same in both, which leaves two partition functions.
    free, bound = (negative_log_likelihood(own, tags, offsets, chain) for own in (scores, held))
    return free[0] - bound[0], free[1] - bound[1], free[2] - bound[2]
