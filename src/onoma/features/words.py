"""Pretrained vectors of the Chinese words that each character may belong to."""

import numpy as np

from onoma.arrays import Arrays, Floats, Ints, compiled
from onoma.features.hashing import SEED, find, mix
from onoma.features.lexicon import COST_SCALE, EXTENDS, Lexicon
from onoma.text.characters import HAN
from onoma.text.tokens import START
from onoma.text.windows import Sequences

CHINESE_WORDS = "chinese-words"
SPREAD = 16
"""The standard deviation of a table's whole numbers."""
# By a word's cost. A common word counts for more, but far less than its frequency would say.
_WEIGHTS = np.exp(-0.3 * np.arange(256) / COST_SCALE).astype(np.float32)
_FIRST, _INSIDE, _LAST, _N_PLACES = range(4)


class WordVectors:
    """Three means for each character: of the words that start at, pass through and end at it.

    No segmentation is chosen, so none can be wrong. Like words share a row of `values`: `rows`
    gives it, counted from 1, for each row of the lexicon.
    """

    def __init__(self, arrays: Arrays, lexicon: Lexicon) -> None:
        self._rows, self._values = np.array(arrays["rows"]), np.array(arrays["values"])
        self._lexicon = lexicon
        self.width: int = _N_PLACES * self._values.shape[1]

    def look_up(self, batch: Sequences) -> Floats:
        """[tokens, width]; zeros where there is no word."""
        _, folded, kinds, _ = batch.characters
        out = np.zeros((len(batch.table), _N_PLACES, self._values.shape[1]), np.float32)
        totals = np.zeros(out.shape[:2], np.float32)
        words = self._lexicon.slots, self._lexicon.entries, self._rows, self._values
        _pool(*words, folded, kinds, batch.table, batch.offsets, totals, out)
        return out.reshape(len(out), self.width)


@compiled
def _pool(
    slots: Ints,
    entries: Ints,
    rows: Ints,
    values: Ints,
    folded: Ints,
    kinds: Ints,
    table: Ints,
    offsets: Ints,
    totals: Floats,
    out: Floats,
) -> None:
    for sequence in range(len(offsets) - 1):
        for start in range(offsets[sequence], offsets[sequence + 1]):
            key = SEED
            for last in range(start, offsets[sequence + 1]):
                if kinds[table[last, START]] != HAN:
                    break
                key = mix(key, folded[table[last, START]])
                word = find(slots, key)
                row = np.int64(rows[word])
                if row:
                    weight = _WEIGHTS[entries[word, 1]]
                    for at in range(start, last + 1):
                        place = _FIRST if at == start else _LAST if at == last else _INSIDE
                        totals[at, place] += weight
                        share = weight / totals[at, place]
                        kept, scale = np.float32(1 - share), np.float32(share / SPREAD)
                        for column in range(values.shape[1]):
                            mean = kept * out[at, place, column]
                            out[at, place, column] = mean + scale * values[row - 1, column]
                if entries[word, 0] < EXTENDS:
                    break
