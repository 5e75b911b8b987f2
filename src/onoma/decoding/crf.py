"""The dynamic programs of a linear-chain CRF, over sequences laid end to end.

They work on probabilities that are rescaled at each token, not on logarithms, so the only
exponentials are in `potentials`. Illegal transitions are never visited.
"""

from typing import Any, NamedTuple

import numpy as np

from onoma.arrays import Floats, Ints, compiled
from onoma.decoding.tagset import Chain

# No tag is ever quite impossible, so a legal path always exists.
_LOWEST_SCORE = -60.0
# A tag with less than this share of a sum's largest term cannot show in the result.
_NEGLIGIBLE = 1e-9


class Lattice(NamedTuple):
    """`forward * backward` is the probability of each tag at each token."""

    forward: Floats
    backward: Floats
    scales: Floats
    """[tokens]: what `forward` was multiplied by. Their product is 1 / the partition function."""


def relative_scores(scores: Floats) -> Floats:
    """Scores less each token's best, which leaves the CRF's distribution as it was."""
    out = np.empty(scores.shape, np.float32)
    _subtract_best(np.ascontiguousarray(scores), out)
    return out


def forward_backward(potentials: Floats, offsets: Ints, chain: Chain) -> Lattice:
    """`potentials`, [tokens, tags], are the exponentials of `relative_scores`."""
    lattice = Lattice(
        np.zeros(potentials.shape), np.zeros(potentials.shape), np.empty(len(potentials))
    )
    _forward(potentials, offsets, *chain[:3], lattice.forward, lattice.scales)
    _backward(potentials, offsets, *chain[:3], chain.weights.T.copy(), *lattice)
    return lattice


def negative_log_likelihood(
    scores: Floats, tags: Ints, offsets: Ints, chain: Chain
) -> tuple[float, Floats, Floats]:
    """The loss of the gold `tags`, with its gradients for the scores and for the transitions."""
    relative = relative_scores(scores)
    potentials = np.exp(relative)
    lattice = forward_backward(potentials, offsets, chain)
    score_gradient = np.empty(scores.shape, np.float32)
    transition_gradient = np.zeros(chain.weights.shape)
    out = np.empty(scores.shape[1]), score_gradient, transition_gradient
    loss = _gradients(relative, potentials, tags, offsets, *chain[:3], *lattice, *out)
    return loss, score_gradient, transition_gradient


def viterbi(potentials: Floats, offsets: Ints, chain: Chain) -> Ints:
    """The likeliest legal tag of each token."""
    path = np.empty(len(potentials), np.int64)
    best, sources = np.zeros(potentials.shape), np.zeros(potentials.shape, np.int32)
    _viterbi(potentials, offsets, *chain[:3], best, sources, path)
    return path


@compiled
def _subtract_best(scores: Floats, out: Floats) -> None:
    for token in range(len(scores)):
        best = scores[token, 0]
        for tag in range(1, scores.shape[1]):
            best = max(best, scores[token, tag])
        for tag in range(scores.shape[1]):
            out[token, tag] = max(scores[token, tag] - best, np.float32(_LOWEST_SCORE))


@compiled
def _forward(
    potentials: Floats,
    offsets: Ints,
    weights: Floats,
    followers: Ints,
    bounds: Ints,
    forward: Floats,
    scales: Floats,
) -> None:
    n_tags, n_opening = potentials.shape[1], bounds[0] + 1
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        for token in range(first, stop):
            if token == first:
                for tag in range(n_opening):
                    forward[token, tag] = weights[n_tags, tag]
            else:
                largest = 0.0
                for source in range(bounds[1], bounds[2]):
                    largest = max(largest, forward[token - 1, source])
                for source in range(bounds[1], bounds[2]):
                    mass = forward[token - 1, source]
                    if mass > largest * _NEGLIGIBLE:
                        for tag in range(n_opening):
                            forward[token, tag] += mass * weights[source, tag]
                for source in range(n_tags):
                    for slot in range(3):
                        tag = followers[source, slot]
                        if tag < 0:
                            break
                        forward[token, tag] += forward[token - 1, source] * weights[source, tag]
            total = 0.0
            for tag in range(n_tags):
                forward[token, tag] *= potentials[token, tag]
                total += forward[token, tag] * (weights[tag, n_tags] if token == stop - 1 else 1.0)
            scales[token] = scale = 1 / total
            for tag in range(n_tags):
                forward[token, tag] *= scale


@compiled
def _backward(
    potentials: Floats,
    offsets: Ints,
    weights: Floats,
    followers: Ints,
    bounds: Ints,
    reverse: Floats,
    forward: Floats,
    backward: Floats,
    scales: Floats,
) -> None:
    n_tags, n_opening = potentials.shape[1], bounds[0] + 1
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        for tag in range(n_tags):
            backward[stop - 1, tag] = weights[tag, n_tags]
        for token in range(stop - 1, first, -1):
            for tag in range(n_opening):
                if forward[token, tag] * backward[token, tag] > _NEGLIGIBLE:
                    mass = potentials[token, tag] * backward[token, tag] * scales[token]
                    for source in range(n_tags):
                        backward[token - 1, source] += mass * reverse[tag, source]
            for source in range(n_tags):
                for slot in range(3):
                    tag = followers[source, slot]
                    if tag < 0:
                        break
                    mass = potentials[token, tag] * backward[token, tag] * scales[token]
                    backward[token - 1, source] += mass * weights[source, tag]


@compiled
def _gradients(
    relative: Floats,
    potentials: Floats,
    gold: Ints,
    offsets: Ints,
    weights: Floats,
    followers: Ints,
    bounds: Ints,
    forward: Floats,
    backward: Floats,
    scales: Floats,
    onward: Floats,
    score_gradient: Floats,
    transition_gradient: Floats,
) -> float:
    edge = n_tags = potentials.shape[1]
    loss: Any = 0.0
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        previous = edge
        for token in range(first, stop):
            for tag in range(n_tags):
                share = forward[token, tag] * backward[token, tag]
                # Denormal numbers would slow the network's backward pass many times over.
                score_gradient[token, tag] = share if share > _NEGLIGIBLE else 0.0
                if token == stop - 1:
                    transition_gradient[tag, edge] += share
                if token == first:
                    transition_gradient[edge, tag] += share
                onward[tag] = potentials[token, tag] * backward[token, tag] * scales[token]
            for source in range(n_tags if token > first else 0):
                mass = forward[token - 1, source]
                if mass * backward[token - 1, source] < _NEGLIGIBLE:
                    continue
                for tag in range(bounds[0] + 1 if bounds[1] <= source < bounds[2] else 0):
                    transition_gradient[source, tag] += mass * weights[source, tag] * onward[tag]
                for slot in range(3):
                    tag = followers[source, slot]
                    if tag < 0:
                        break
                    transition_gradient[source, tag] += mass * weights[source, tag] * onward[tag]
            tag = gold[token]
            loss -= np.log(scales[token] * weights[previous, tag]) + relative[token, tag]
            score_gradient[token, tag] -= 1
            transition_gradient[previous, tag] -= 1
            previous = tag
        loss -= np.log(weights[previous, edge])
        transition_gradient[previous, edge] -= 1
    return float(loss)


@compiled
def _viterbi(
    potentials: Floats,
    offsets: Ints,
    weights: Floats,
    followers: Ints,
    bounds: Ints,
    best: Floats,
    sources: Ints,
    path: Ints,
) -> None:
    n_tags, n_opening = potentials.shape[1], bounds[0] + 1
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        for tag in range(n_opening):
            best[first, tag] = weights[n_tags, tag] * potentials[first, tag]
        for token in range(first + 1, stop):
            largest = 0.0
            for source in range(n_tags):
                largest = max(largest, best[token - 1, source])
            for source in range(n_tags):
                mass = best[token - 1, source] / largest
                n_after = n_opening if bounds[1] <= source < bounds[2] else 0
                for slot in range(-3, n_after):
                    tag = slot if slot >= 0 else followers[source, slot + 3]
                    if tag >= 0:
                        reached = mass * weights[source, tag] * potentials[token, tag]
                        if reached > best[token, tag]:
                            best[token, tag], sources[token, tag] = reached, source
        tag, largest = bounds[0], 0.0
        for last in range(bounds[1], bounds[2]):
            if best[stop - 1, last] * weights[last, n_tags] > largest:
                tag, largest = last, best[stop - 1, last] * weights[last, n_tags]
        for token in range(stop - 1, first - 1, -1):
            path[token] = tag
            tag = sources[token, tag]
