"""A token as a short sequence of parts: a word's letters, or a character's components."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from onoma.arrays import Arrays, Ints, compiled
from onoma.features.hashing import SEED, Vocabulary, hash_spans, hash_strings
from onoma.text.characters import LOWER
from onoma.text.tokens import END, START
from onoma.text.windows import Sequences

N_LETTERS = 16
"""A longer word is read by its first and last eight letters."""
N_COMPONENTS = 8


class Parts:
    """Numbers the parts that it has seen in training."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.vocabulary = Vocabulary(arrays["keys"])

    def keys(self, batch: Sequences) -> tuple[Ints, Ints]:
        """The parts of each distinct token, [distinct, parts], and which of them each token is."""
        cased, _, kinds, _ = batch.characters
        spellings = np.empty(len(batch.table), np.uint32)
        spans = np.ascontiguousarray(batch.table[:, : END + 1])
        hash_spans(cased, kinds, spans, SEED, spellings)
        distinct, firsts, which = np.unique(spellings, return_index=True, return_inverse=True)
        if "components" in self.arrays:
            keys = self.arrays["components"][self._characters.rows(distinct)]
            keys[:, 0] = np.where(keys[:, 0], keys[:, 0], distinct)
        else:
            keys = np.zeros((len(distinct), N_LETTERS), np.uint32)
            _letters(cased, kinds, spans[firsts], keys)
        return keys, which

    def __call__(self, batch: Sequences) -> Arrays:
        keys, which = self.keys(batch)
        sizes = np.count_nonzero(keys, axis=1).clip(1)
        rows = self.vocabulary.rows(np.ascontiguousarray(keys[:, : sizes.max()]))
        return {"parts": rows, "sizes": sizes, "which": which}

    @cached_property
    def _characters(self) -> Vocabulary:
        return Vocabulary(self.arrays["characters"])


def component_arrays(components: Mapping[str, str]) -> Arrays:
    """What `Parts` needs in order to read characters by their components."""
    table = np.zeros((len(components) + 1, N_COMPONENTS), np.uint32)
    sizes = np.array([len(parts[:N_COMPONENTS]) for parts in components.values()])
    keys = hash_strings([part for parts in components.values() for part in parts[:N_COMPONENTS]])
    table[1:][np.arange(N_COMPONENTS) < sizes[:, None]] = keys
    return {"characters": hash_strings(list(components)), "components": table}


@compiled
def _letters(cased: Ints, kinds: Ints, spans: Ints, out: Ints) -> None:
    for token in range(len(spans)):
        start, end = spans[token, START], spans[token, END]
        count = 0
        for at in range(start, end):
            if kinds[at] >= LOWER and (count < N_LETTERS // 2 or end - at <= N_LETTERS // 2):
                out[token, count] = cased[at]
                count += 1
