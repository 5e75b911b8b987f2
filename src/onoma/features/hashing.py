"""Strings as 32-bit keys, and keys as rows of a table. Key 0 and row 0 mean "nothing"."""

from collections.abc import Sequence

import numpy as np

from onoma.arrays import Ints, compiled
from onoma.text.characters import LOWER, normalise

SEED = 0x2545F491
_MASK = 0xFFFFFFFF


@compiled
def mix(key: int, value: int) -> int:
    """Extend a key by one value. Stored models depend on this function staying as it is."""
    mixed = ((key ^ value) & _MASK) * 0x5BD1E995
    mixed = ((mixed ^ (mixed >> 29)) & _MASK) * 0x1B873593
    return ((mixed ^ (mixed >> 27)) & _MASK) or 1


@compiled
def hash_spans(codes: Ints, kinds: Ints, spans: Ints, seed: int, out: Ints) -> None:
    """The key of the visible characters of each span, given by its first two columns."""
    for index in range(len(spans)):
        key = seed
        for at in range(spans[index, 0], spans[index, 1]):
            if kinds[at] >= LOWER:
                key = mix(key, codes[at])
        out[index] = key


def hash_strings(strings: Sequence[str], *, cased: bool = False, seed: int = SEED) -> Ints:
    characters = normalise("".join(strings))
    edges = np.array([0, *map(len, strings)], np.int32).cumsum(dtype=np.int32)
    keys = np.empty(len(strings), np.uint32)
    codes = characters.cased if cased else characters.folded
    hash_spans(codes, characters.kinds, np.stack([edges[:-1], edges[1:]], 1), seed, keys)
    return keys


class Vocabulary:
    """Numbers its keys from 1. Of equal keys, the first counts."""

    def __init__(self, keys: Ints) -> None:
        self.keys = np.array(keys, np.uint32)
        self.slots = np.zeros((1 << (2 * len(keys)).bit_length(), 2), np.uint32)
        _fill(self.slots, self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def rows(self, keys: Ints) -> Ints:
        """The row of each key; 0 where it is unknown."""
        rows = np.empty(keys.shape, np.int32)
        _find_all(self.slots, keys.reshape(-1), rows.reshape(-1))
        return rows


@compiled
def find(slots: Ints, key: int | np.int64) -> np.int64:
    mask = len(slots) - 1
    at = key & mask
    while slots[at, 0] != key and slots[at, 0] != 0:
        at = (at + 1) & mask
    return np.int64(slots[at, 1])


@compiled
def _find_all(slots: Ints, keys: Ints, rows: Ints) -> None:
    for index in range(len(keys)):
        rows[index] = find(slots, np.int64(keys[index])) if keys[index] else 0


@compiled
def _fill(slots: Ints, keys: Ints) -> None:
    mask = len(slots) - 1
    for index in range(len(keys)):
        at = keys[index] & mask
        while slots[at, 0] != keys[index] and slots[at, 0] != 0:
            at = (at + 1) & mask
        if slots[at, 0] == 0:
            slots[at, 0], slots[at, 1] = keys[index], index + 1
