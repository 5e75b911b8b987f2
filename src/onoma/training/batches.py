"""An epoch's batches."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from onoma.arrays import Ints
from onoma.config import Training
from onoma.decoding.partial import Unknown
from onoma.decoding.plan import HeadPlan
from onoma.nn.heads import Targets
from onoma.text.tokens import END, Tokens
from onoma.text.windows import Sequences, buckets, expand, gather, segments
from onoma.training.alignment import Aligned
from onoma.training.targets import Gold

# With little data, batches shrink until an epoch has this many.
_LEAST_BATCHES = 16


class Batch(NamedTuple):
    sequences: Sequences
    targets: Targets


class Corpus:
    def __init__(self, aligned: Aligned, gold: Gold, *, with_spans: bool) -> None:
        self.tokens: Tokens = aligned.tokens
        self.gold = gold
        edges = segments(self.tokens, across_lines=aligned.reading.across_lines)
        self.starts, self.lengths = edges[:-1], np.diff(edges)
        self._with_spans = with_spans
        self._swappable = _swappable(gold)
        self.unknown: list[Unknown] = []

    def leave_open(self, first_text: int, coverage: float, plan: HeadPlan) -> None:
        """From this text on, only the entities are known, and they are this share of all."""
        raw = self.tokens.table[:, END] > self.tokens.text_starts[first_text]
        lengths = self.gold.lengths
        shares = np.count_nonzero(lengths, axis=1) / np.count_nonzero(lengths)
        n_hidden = np.count_nonzero(lengths[:, raw]) * (1 / coverage - 1)
        for tags, (tag_set, _), share in zip(self.gold.tags, plan.tag_sets(), shares, strict=True):
            tokens = raw & (tags == tag_set.outside)
            self.unknown.append(
                Unknown(tokens, n_hidden * share / max(tokens.sum(), 1), 1 - coverage)
            )

    def __len__(self) -> int:
        return len(self.tokens.table)

    def epoch(
        self, settings: Training, random: np.random.Generator, costs: Ints | None = None
    ) -> list[tuple[Ints, Ints]]:
        """The tokens and offsets of each batch, whose sequences are of like length.

        With `costs`, the pieces of each token, lengths are counted in those.
        """
        tokens, starts, lengths = self._swapped(settings.swap, random)
        shuffled = random.permutation(len(starts))
        starts, lengths = starts[shuffled], lengths[shuffled]
        sizes = lengths
        if costs is not None:
            reached = np.append(0, costs[tokens].cumsum())
            sizes = reached[starts + lengths] - reached[starts]
        groups: list[Ints]
        if settings.batch_sentences:
            size = min(
                settings.accumulation * settings.batch_sentences, -(-len(starts) // _LEAST_BATCHES)
            )
            order = np.argsort(sizes, kind="stable")
            groups = [order[first : first + size] for first in range(0, len(order), size)]
        else:
            size = min(settings.accumulation * settings.batch_tokens, len(self) // _LEAST_BATCHES)
            groups = list(buckets(sizes, size))
        batches = []
        for group in random.permutation(len(groups)):
            places, offsets = expand(starts[groups[group]], lengths[groups[group]])
            kept = random.random(len(offsets)) >= settings.join
            kept[[0, -1]] = True
            batches.append((tokens[places], offsets[kept]))
        return batches

    def batch(self, tokens: Ints, offsets: Ints) -> Batch:
        sequences = Sequences(self.tokens.characters, self.tokens.table.take(tokens, 0), offsets)
        targets = Targets(self.gold.tags.take(tokens, 1), offsets)
        unknown = [layer._replace(tokens=layer.tokens[tokens]) for layer in self.unknown]
        if any(layer.tokens.any() for layer in unknown):
            targets = targets._replace(unknown=unknown)
        if self._with_spans:
            layers, starts = np.nonzero(self.gold.lengths.take(tokens, 1))
            places = layers, tokens[starts]
            spans = np.stack([starts, starts + self.gold.lengths[places]], axis=1)
            targets = targets._replace(spans=spans, types=self.gold.types[self.gold.kinds[places]])
        return Batch(sequences, targets)

    def in_order(self, n_tokens: int = 100_000) -> Iterator[tuple[Sequences, Ints]]:
        """All the sequences once, with the index of each token."""
        for group in buckets(self.lengths, n_tokens):
            yield gather(self.tokens, self.starts[group], self.lengths[group])

    def _swapped(self, share: float, random: np.random.Generator) -> tuple[Ints, Ints, Ints]:
        """The corpus as a row of token indexes, with each sequence's start and length in it."""
        starts, lengths, kinds = self._swappable
        chosen = np.flatnonzero(random.random(len(starts)) < share)
        by_kind = np.argsort(kinds, kind="stable")
        low, high = (
            np.searchsorted(kinds[by_kind], kinds[chosen], side) for side in ("left", "right")
        )
        donors = by_kind[random.integers(low, high)]
        # Stretches that are kept alternate with the entities that are put in.
        piece_starts, piece_lengths = np.zeros((2, 2 * len(chosen) + 1), np.int64)
        piece_starts[2::2] = starts[chosen] + lengths[chosen]
        piece_lengths[::2] = np.append(starts[chosen], len(self)) - piece_starts[::2]
        piece_starts[1::2], piece_lengths[1::2] = starts[donors], lengths[donors]
        growth = np.append(0, (lengths[donors] - lengths[chosen]).cumsum())
        edges = np.append(self.starts, len(self))
        edges = edges + growth[np.searchsorted(starts[chosen], edges)]
        return expand(piece_starts, piece_lengths)[0], edges[:-1], np.diff(edges)


def slices(tokens: Ints, offsets: Ints, count: int) -> list[tuple[Ints, Ints]]:
    """Share a batch's sequences out among up to `count` smaller batches."""
    n_sequences = len(offsets) - 1
    cuts = sorted({n_sequences * part // count for part in range(count + 1)})
    return [
        (tokens[offsets[first] : offsets[last]], offsets[first : last + 1] - offsets[first])
        for first, last in pairwise(cuts)
    ]


def _swappable(gold: Gold) -> tuple[Ints, Ints, Ints]:
    """The start, length and kind of each outermost entity that no other reaches out of."""
    layers, starts = np.nonzero(gold.lengths)
    ends = starts + gold.lengths[layers, starts]
    crossings = np.zeros(gold.lengths.shape[1] + 1, np.int32)
    np.add.at(crossings, starts + 1, 1)
    np.add.at(crossings, ends, -1)
    crossings = crossings.cumsum()
    free = (layers == 0) & (crossings[starts] == 0) & (crossings[ends] == 0)
    return starts[free], (ends - starts)[free], gold.kinds[0, starts[free]]
