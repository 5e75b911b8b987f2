"""What a user's dictionary says about each token. It is kept as hashes, as other words are."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from onoma.arrays import Arrays, Ints, compiled
from onoma.features.hashing import SEED, hash_spans, mix
from onoma.text.automaton import Trie
from onoma.text.tokens import END, Unit, tokenise

DICTIONARY = "dictionary"
"""The prefix of its arrays."""
FEATURES = ("entry-starting", "entry-passing", "entry-ending")
"""The label and length of the longest entry that starts at, passes through or ends at a token."""

_LONG = 4


def dictionary_arrays(entries: Mapping[str, Sequence[str]], unit: Unit) -> Arrays:
    """`entries` are by label."""
    characters, table, text_starts = tokenise([t for own in entries.values() for t in own], unit)
    keys = np.empty(len(table), np.uint32)
    hash_spans(characters.folded, characters.kinds, table, SEED, keys)
    labels = np.array([zlib.crc32(label.encode()) for label in entries], np.uint32)
    return {
        "tokens": keys,
        "starts": table[:, END].searchsorted(text_starts, "right").astype(np.int32),
        "labels": labels.repeat([len(own) for own in entries.values()]),
    }


class Dictionary:
    """Matches tokens, not text, so that it follows the swapping of entities in training."""

    def __init__(self, arrays: Arrays) -> None:
        self._trie = Trie(arrays["tokens"] >> 1, arrays["starts"].astype(np.int64))
        self._labels = np.array(arrays["labels"])

    def match(self, keys: Ints, offsets: Ints, out: Ints) -> None:
        """Fill `out`, [features, tokens] of zeros, from the tokens' `keys`."""
        rows = self._trie.find(keys >> 1, offsets)
        _describe(rows, self._labels, np.zeros(out.shape, np.int64), out)


@compiled
def _describe(rows: Ints, labels: Ints, longest: Ints, out: Ints) -> None:
    for row in range(len(rows)):
        start, end = rows[row, 0], rows[row, 1]
        key = mix(labels[rows[row, 2]], min(end - start, _LONG))
        for token in range(start, end):
            for feature, applies in enumerate(
                (token == start, start < token < end - 1, token == end - 1)
            ):
                if applies and end - start > longest[feature, token]:
                    longest[feature, token], out[feature, token] = end - start, key
