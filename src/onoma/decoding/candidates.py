"""Entities with their exact probabilities under a CRF."""

from typing import NamedTuple

import numpy as np

from onoma.arrays import Floats, Ints, compiled
from onoma.decoding.crf import Lattice
from onoma.decoding.tagset import Chain

# The columns of `Candidates.rows`. The start and end of each gap between fragments follow,
# counted from the entity's start, and then zeros.
START, END, LABEL, LAYER, GAPS = range(5)

NO_PATH = np.zeros(0, np.int64)


class Candidates(NamedTuple):
    rows: Ints
    """[entities, fields], in tokens."""
    probabilities: Floats
    """[entities, stages]. The product over the stages is the entity's probability."""

    def take(self, which: Ints) -> "Candidates":
        return Candidates(self.rows[which], self.probabilities[which])

    @staticmethod
    def joined(many: "list[Candidates]") -> "Candidates":
        if len(many) == 1:
            return many[0]
        return Candidates(*(np.concatenate(arrays) for arrays in zip(*many, strict=True)))


def likely_entities(
    potentials: Floats,
    offsets: Ints,
    chain: Chain,
    lattice: Lattice,
    *,
    floor: float,
    max_gaps: int = 0,
    path: Ints = NO_PATH,
) -> Candidates:
    """Every entity more probable than `floor`, or else those on `path`.

    Entities that are under way at one token exclude each other, so at most 1 / floor of them are
    followed at a time: the cost is linear in the text however the model behaves.
    """
    n_fields = GAPS + 2 * max_gaps
    n_open = int(1 / floor) + 2
    open_rows, masses = np.zeros((2, n_open, n_fields), np.int64), np.empty((2, n_open))
    capacity = len(potentials) + n_open
    while True:
        rows, probabilities = np.empty((capacity, n_fields), np.int64), np.empty((capacity, 1))
        count = _search(
            *(potentials, offsets, *chain, *lattice, path, -1.0 if len(path) else floor),
            *(open_rows, masses, rows, probabilities),
        )
        if count <= capacity:
            return Candidates(rows[:count], probabilities[:count])
        capacity = count


def merged(candidates: Candidates) -> Candidates:
    """Add up what the layers give one entity, and leave it in the layer that gives most."""
    rows, probabilities = candidates
    if not len(rows):
        return candidates
    identity = np.delete(rows, LAYER, axis=1)
    order = np.lexsort((-probabilities[:, 0], *identity.T))
    identity = identity[order]
    firsts = np.flatnonzero(np.r_[True, (identity[1:] != identity[:-1]).any(axis=1)])
    return Candidates(rows[order[firsts]], np.add.reduceat(probabilities[order], firsts).clip(0, 1))


@compiled
def _search(
    potentials: Floats,
    offsets: Ints,
    weights: Floats,
    followers: Ints,
    bounds: Ints,
    labels: Ints,
    forward: Floats,
    backward: Floats,
    scales: Floats,
    path: Ints,
    floor: float,
    open_rows: Ints,
    masses: Floats,
    rows: Ints,
    probabilities: Floats,
) -> int:
    # An entity under way has its latest tag as LABEL, and its number of gap edges as LAYER.
    n_fields, first_gap, count = rows.shape[1], bounds[3], 0
    for sequence in range(len(offsets) - 1):
        stop, n_open = offsets[sequence + 1], 0
        for token in range(offsets[sequence], stop):
            now, later, n_later = token & 1, 1 - (token & 1), 0
            for tag in range(bounds[0]):
                likely = forward[token, tag] * backward[token, tag] > floor
                if likely and (len(path) == 0 or path[token] == tag):
                    for field in range(n_fields):
                        open_rows[now, n_open, field] = 0
                    open_rows[now, n_open, START], open_rows[now, n_open, LABEL] = token, tag
                    masses[now, n_open] = forward[token, tag]
                    n_open += 1
            for index in range(n_open):
                tag, n_edges = open_rows[now, index, LABEL], open_rows[now, index, LAYER]
                closing, may_close = masses[now, index] * backward[token, tag], True
                for slot in range(3 if token + 1 < stop else 0):
                    follower = followers[tag, slot]
                    if follower < 0:
                        break
                    mass = masses[now, index] * weights[tag, follower]
                    mass *= potentials[token + 1, follower] * scales[token + 1]
                    going_on = mass * backward[token + 1, follower]
                    closing -= going_on
                    if going_on <= floor or (len(path) and path[token + 1] != follower):
                        continue
                    may_close = len(path) == 0
                    at_edge = (tag >= first_gap) != (follower >= first_gap)
                    if GAPS + n_edges + at_edge > n_fields:
                        continue
                    for field in range(n_fields):
                        open_rows[later, n_later, field] = open_rows[now, index, field]
                    open_rows[later, n_later, LABEL], masses[later, n_later] = follower, mass
                    if at_edge:
                        edge = token + 1 - open_rows[now, index, START]
                        open_rows[later, n_later, GAPS + n_edges] = edge
                        open_rows[later, n_later, LAYER] += 1
                    n_later += 1
                if may_close and closing > floor:
                    if count < len(rows):
                        for field in range(n_fields):
                            rows[count, field] = open_rows[now, index, field]
                        rows[count, END], rows[count, LABEL] = token + 1, labels[tag]
                        probabilities[count, 0] = closing
                    count += 1
            n_open = n_later
    return count
