"""Indexes that tell an encoder where, in a batch laid end to end, each sequence lies."""

import numpy as np

from onoma.arrays import Arrays, Ints, compiled
from onoma.config import Convolution, Encoder, NoEncoder


def layout(encoder: Encoder, offsets: Ints) -> Arrays:
    if isinstance(encoder, NoEncoder):
        return {}
    if isinstance(encoder, Convolution):
        return {f"around_{reach}": _around(offsets, reach) for reach in set(encoder.dilations)}
    lengths = np.diff(offsets)
    steps = np.arange(lengths.max())[:, None]
    # Padding repeats a token of the same sequence, and comes last in both directions.
    positions = np.minimum(steps, lengths - 1)
    owners = np.arange(len(lengths)).repeat(lengths)
    own_positions = np.arange(offsets[-1]) - offsets[owners]
    return {
        "lengths": lengths,
        "grid": offsets[:-1] + positions,
        "cells": own_positions * len(lengths) + owners,
        "reversed_grid": offsets[1:] - 1 - positions,
        "reversed_cells": (lengths[owners] - 1 - own_positions) * len(lengths) + owners,
    }


def _around(offsets: Ints, reach: int) -> Ints:
    """[3 * tokens]: each token between its two neighbours; one past the end where it has none."""
    out = np.empty(3 * offsets[-1], np.int64)
    _fill_around(offsets, reach, out)
    return out


@compiled
def _fill_around(offsets: Ints, reach: int, out: Ints) -> None:
    nothing = offsets[len(offsets) - 1]
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        for token in range(first, stop):
            out[3 * token] = token - reach if token - reach >= first else nothing
            out[3 * token + 1] = token
            out[3 * token + 2] = token + reach if token + reach < stop else nothing
