"""The tags of one sequence head, and which may follow which."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onoma.arrays import Floats, Ints

Pieces = tuple[tuple[int, int], ...]
"""An entity's fragments, as ranges of tokens."""


class Chain(NamedTuple):
    """A tag set with its transition weights, in the form that the compiled code takes."""

    weights: Floats
    """[tags + 1, tags + 1], exponentiated; 0 where illegal. The last index is the text's edge."""
    followers: Ints
    """[tags, 3]: the tags that continue the same entity, then -1."""
    bounds: Ints
    """See `TagSet`: outside, first closing tag, one past the last, first gap tag."""
    labels: Ints
    """[tags]: the label of each."""


class TagSet:
    """BIOES or BIO, perhaps with G for the tokens between an entity's fragments.

    The order B S O E I G makes two ranges of what the dynamic programs loop over: the tags that
    can come after an entity (up to O), and those that an entity can close on (S to E; in BIO, all).
    """

    def __init__(self, labels: Sequence[int], scheme: str, *, gaps: bool = False) -> None:
        letters = ("BSOEI" if scheme == "BIOES" else "BOI") + "G" * gaps
        self.tags = [
            (letter, label) for letter in letters for label in ([-1] if letter == "O" else labels)
        ]
        self.index = {tag: index for index, tag in enumerate(self.tags)}
        self.outside = self.index["O", -1]
        self.labels = np.array([label for _, label in self.tags])
        size, count = len(self.tags), len(labels)
        first_gap = size - count * gaps
        closing = (count, 3 * count + 1) if scheme == "BIOES" else (0, first_gap)
        self._bounds = np.array([self.outside, *closing, first_gap])
        self._followers = np.full((size, 3), -1)
        self.legal = np.zeros((size + 1, size + 1), np.bool_)
        self.legal[np.ix_([*range(*closing), size], [*range(self.outside + 1), size])] = True
        for index, (letter, label) in enumerate(self.tags):
            if letter in "BIG":
                following = [self.index[to, label] for to in "IEG" if to in letters]
                self._followers[index, : len(following)] = following
                self.legal[index, following] = True

    def __len__(self) -> int:
        return len(self.tags)

    def chain(self, transitions: Floats) -> Chain:
        """`transitions`, [tags + 1, tags + 1], are log weights; illegal ones are ignored."""
        weights = np.exp(transitions.astype(np.float64)) * self.legal
        return Chain(weights, self._followers, self._bounds, self.labels)

    def mark(self, tags: Ints, pieces: Pieces, label: int) -> None:
        """Write one entity into a row of tags."""
        start, end = pieces[0][0], pieces[-1][1]
        if len(pieces) > 1:
            tags[start:end] = self.index["G", label]
        for first, stop in pieces:
            tags[first:stop] = self.index["I", label]
        tags[start] = self.index["B", label]
        closing = self.index.get(("S" if end - start == 1 else "E", label))
        if closing is not None:
            tags[end - 1] = closing
