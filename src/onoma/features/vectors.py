"""Pretrained vectors, kept at one byte a number and looked up by a token's spelling."""

from collections.abc import Sequence

import numpy as np

from onoma.arrays import Arrays, Floats, Ints, compiled
from onoma.features.hashing import SEED, Vocabulary, find, hash_strings, mix
from onoma.text.characters import LOWER
from onoma.text.tokens import END, START
from onoma.text.windows import Sequences

_PIECE_SEED = 0x51ED270B
_LONGEST_PIECE = 20
_LONGEST_WORD = 60


class Vectors:
    """A word that is not listed gets the mean of its word pieces, if the table has pieces."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._slots = Vocabulary(arrays["keys"]).slots
        self._values = np.array(arrays["values"])
        self._scales = np.array(arrays["scales"])
        self._cased, self._pieces = map(bool, arrays["options"])
        self.width: int = self._values.shape[1]

    @classmethod
    def of(
        cls, words: Sequence[str], values: Floats, *, cased: bool = False, pieces: bool = False
    ) -> "Vectors":
        """With `pieces`, a word that starts with ## is one that continues another."""
        keys = hash_strings(words, cased=cased)
        if pieces:
            rests = hash_strings([word[2:] for word in words], cased=cased, seed=_PIECE_SEED)
            keys = np.where([word.startswith("##") for word in words], rests, keys)
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        values = values[firsts] / (values[firsts].std() or 1)
        scales = np.abs(values).max(axis=1).clip(1e-9) / 127
        arrays: Arrays = {
            "keys": keys[firsts],
            "values": np.rint(values / scales[:, None]).astype(np.int8),
            "scales": scales.astype(np.float32),
            "options": np.array([cased, pieces], np.uint8),
        }
        return cls(arrays)

    def look_up(self, batch: Sequences) -> Floats:
        """[tokens, width]; zeros for an unknown token."""
        cased, folded, kinds, _ = batch.characters
        out = np.zeros((len(batch.table), self.width), np.float32)
        codes = cased if self._cased else folded
        _look_up(
            self._slots, self._values, self._scales, self._pieces, codes, kinds, batch.table, out
        )
        return out


@compiled
def _look_up(
    slots: Ints,
    values: Ints,
    scales: Floats,
    pieces: bool,
    codes: Ints,
    kinds: Ints,
    table: Ints,
    out: Floats,
) -> None:
    for token in range(len(table)):
        start, end = np.int64(table[token, START]), table[token, END]
        if end - start > _LONGEST_WORD:
            continue
        seed, n_pieces = SEED, 0
        while start < end:
            key, row, reached = seed, 0, end
            for at in range(start, min(end, start + _LONGEST_PIECE) if pieces else end):
                if kinds[at] >= LOWER:
                    key = mix(key, codes[at])
                found = find(slots, key) if pieces or at == end - 1 else 0
                if found:
                    row, reached = found, at + 1  # type: ignore[assignment]
            if row == 0:
                break
            n_pieces += 1
            kept = np.float32(1 - 1 / n_pieces)
            scale = np.float32(scales[row - 1] / n_pieces)
            for column in range(out.shape[1]):
                out[token, column] = kept * out[token, column] + scale * values[row - 1, column]
            seed, start = _PIECE_SEED, reached
