"""What a dictionary of Chinese words says about each character."""

from collections.abc import Mapping

import numpy as np

from onoma.arrays import Arrays, Ints, compiled
from onoma.features.hashing import SEED, Vocabulary, find, hash_strings, mix
from onoma.text.characters import HAN
from onoma.text.tokens import START
from onoma.text.windows import Sequences

FEATURES = ("word-starting", "word-passing", "word-ending", "word-position", "word-class", "word")
"""The rows of `Lexicon.match`.

The first three give the length and part of speech of the longest word that starts at, passes
through or ends at the character. The rest describe the likeliest segmentation: the character's
position in its word, that position with the word's part of speech, and with the word itself.
"""

COST_SCALE = 12
_UNKNOWN_COST = 255
EXTENDS = 128


class Lexicon:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.slots = Vocabulary(arrays["keys"]).slots
        self.entries = np.array(arrays["entries"])

    @classmethod
    def of(cls, words: Mapping[str, tuple[int, str]]) -> "Lexicon":
        """Index words, each given with its frequency and part of speech."""
        total = sum(count for count, _ in words.values())
        classes = {name: i for i, name in enumerate(sorted({c for _, c in words.values()}), 1)}
        prefixes = {word[:size] for word in words for size in range(1, len(word))}
        strings = sorted(prefixes | set(words))
        entries = np.zeros((len(strings) + 1, 2), np.uint8)
        for row, string in enumerate(strings, 1):
            entries[row, 0] = EXTENDS * (string in prefixes)
            if string in words:
                count, name = words[string]
                entries[row, 0] += classes[name]
                entries[row, 1] = round(COST_SCALE * np.log(total / count))
        return cls({"keys": hash_strings(strings), "entries": entries})

    def match(self, batch: Sequences, out: Ints) -> None:
        """Fill `out`, [features, tokens] of zeros, for the tokens that are Chinese."""
        routes = np.empty((len(batch.table) + 1, 4), np.int64)
        _, folded, kinds, _ = batch.characters
        _match(self.slots, self.entries, folded, kinds, batch.table, batch.offsets, routes, out)


@compiled
def _match(
    slots: Ints,
    entries: Ints,
    folded: Ints,
    kinds: Ints,
    table: Ints,
    offsets: Ints,
    routes: Ints,
    out: Ints,
) -> None:
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        # routes[i]: the cost of the cheapest segmentation from i on, and its first word's
        # length, class and key.
        routes[stop, 0] = 0
        for start in range(stop - 1, first - 1, -1):
            cost, size, name, word = routes[start + 1, 0] + _UNKNOWN_COST, 1, 0, 0
            key = SEED
            for last in range(start, stop):
                if kinds[table[last, START]] != HAN:
                    break
                key = mix(key, folded[table[last, START]])
                row = find(slots, key)
                word_class = entries[row, 0] & (EXTENDS - 1)
                if word_class:
                    length = last - start + 1
                    if entries[row, 1] + routes[last + 1, 0] <= cost:
                        cost = entries[row, 1] + routes[last + 1, 0]
                        size, name, word = length, word_class, key
                    if length > 1:
                        match = min(length, 5) << 8 | word_class
                        out[0, start] = match
                        out[2, last] = match
                        for inside in range(start + 1, last):
                            out[1, inside] = max(out[1, inside], match)
                if entries[row, 0] < EXTENDS:
                    break
            routes[start, 0], routes[start, 1] = cost, size
            routes[start, 2], routes[start, 3] = name, word
        start = first
        while start < stop:
            size = routes[start, 1]
            if kinds[table[start, START]] == HAN:
                for at in range(start, start + size):
                    position = 1 + (at == start) + 2 * (at == start + size - 1)
                    out[3, at] = position
                    out[4, at] = routes[start, 2] << 8 | position
                    out[5, at] = mix(routes[start, 3], position) if size > 1 else 0
            start += size
