"""Indexes that tell an encoder where, in a batch laid end to end, each sequence lies."""

import numpy as np

from onoma.arrays import Arrays, Ints, compiled
from onoma.config import Convolution, Encoder, NoEncoder


def layout(encoder: Encoder, offsets: Ints) -> Arrays:
    if isinstance(encoder, NoEncoder):
        return {}
    if isinstance(encoder, Convolution):
        reaches = np.array(encoder.dilations)
        around = np.empty((len(reaches), 3 * int(offsets[-1])), np.int64)
        _fill_around(offsets, reaches, around)
        return {"around": around}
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


@compiled
def _fill_around(offsets: Ints, reaches: Ints, out: Ints) -> None:
    """For each layer, each token between its two neighbours; one past the end where it has none."""
    nothing = offsets[len(offsets) - 1]
    for layer in range(len(reaches)):
        reach = reaches[layer]
        for sequence in range(len(offsets) - 1):
            first, stop = offsets[sequence], offsets[sequence + 1]
            for token in range(first, stop):
                out[layer, 3 * token] = token - reach if token - reach >= first else nothing
                out[layer, 3 * token + 1] = token
                out[layer, 3 * token + 2] = token + reach if token + reach < stop else nothing
