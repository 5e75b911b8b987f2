"""Stretches of tokens that are short enough for a network to take at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.arrays import Ints, compiled
from onoma.text.characters import Characters
from onoma.text.tokens import GAP, NEW_LINE, NEW_TEXT, Tokens


class Sequences(NamedTuple):
    """A batch: sequences of tokens laid end to end, with no padding."""

    characters: Characters
    table: Ints
    """[tokens, fields], as in `Tokens`."""
    offsets: Ints
    """[sequences + 1]: where each sequence starts."""


def segments(tokens: Tokens, *, across_lines: bool) -> Ints:
    """The edges of the stretches of tokens that no entity can leave."""
    edges = np.empty(len(tokens.table) + 1, np.int64)
    return edges[: _find_edges(tokens.table, NEW_TEXT if across_lines else NEW_LINE, edges)]


@compiled
def _find_edges(table: Ints, least_gap: int, edges: Ints) -> int:
    count = 0
    for token in range(len(table) + 1):
        if token == len(table) or table[token, GAP] >= least_gap:
            edges[count] = token
            count += 1
    return count


def window_size(margin: int) -> int:
    return 8 * margin


def windows(edges: Ints, margin: int) -> Ints:
    """Cover segments with windows: rows of first token, length, and the range that each owns.

    An entity belongs to the one window that owns its first token. That window reaches `margin`
    tokens further each way, so the entity lies inside it, whole and with its context.
    """
    step = window_size(margin) - 2 * margin
    starts, ends, lengths = edges[:-1], edges[1:], np.diff(edges)
    rows = np.array([starts, lengths, starts, ends]).T
    long = lengths > window_size(margin)
    if not long.any():
        return rows
    pieces = []
    for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
        for owned in range(start, end, step):
            first, last = max(start, owned - margin), min(end, owned + step + margin)
            pieces.append((first, last - first, owned, owned + step))
    return np.concatenate([rows[~long], pieces])


def buckets(lengths: Ints, n_tokens: int, most_padding: float = np.inf) -> Iterator[Ints]:
    """Group sequences of like length, so that each group has at most `n_tokens` once padded."""
    order = np.argsort(lengths, kind="stable")
    first = real = 0
    for index, length in enumerate(lengths[order].tolist()):
        padded = (index - first + 1) * length
        if (padded > n_tokens or padded - real - length > most_padding) and index > first:
            yield order[first:index]
            first, real = index, 0
        real += length
    if len(order):
        yield order[first:]


def expand(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Every index in the given ranges, and where each range starts among them."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths), offsets


def gather(tokens: Tokens, starts: Ints, lengths: Ints) -> tuple[Sequences, Ints]:
    """A batch of the given ranges, and the index in `tokens` of each of its tokens."""
    indexes, offsets = expand(starts, lengths)
    return Sequences(tokens.characters, tokens.table.take(indexes, axis=0), offsets), indexes
