"""The keys of a lookup's features, such as a token's shape or the bigram before it."""

import zlib
from collections.abc import Sequence

import numpy as np

from onoma.arrays import Ints, compiled
from onoma.config import parse_feature
from onoma.features import dictionary, lexicon
from onoma.features.hashing import SEED, mix
from onoma.text.characters import DIGIT, HAN, LOWER, UPPER
from onoma.text.tokens import END, GAP, N_FIELDS, NEW_TEXT, SPACE_GAP, START, WRAPPED_LINE
from onoma.text.windows import Sequences

_SPELLING = ("token", "bigram", "shape", "capitalised", "prefix", "suffix", "short-suffix", "gap")
_EDGE = 0x7F4A7C15


def needs_lexicon(feature: str) -> bool:
    return parse_feature(feature)[0] in lexicon.FEATURES


class FeatureKeys:
    """Computes a fixed list of features. Equal values of different features get different keys."""

    def __init__(
        self,
        features: Sequence[str],
        words: lexicon.Lexicon | None,
        entries: dictionary.Dictionary | None = None,
    ) -> None:
        self._lexicon = words if any(map(needs_lexicon, features)) else None
        self._entries = (
            entries if any(f.startswith(dictionary.FEATURES) for f in features) else None
        )
        sources = (*_SPELLING, *lexicon.FEATURES, *dictionary.FEATURES)
        plan = []
        for feature in features:
            name, shift = parse_feature(feature)
            column = name.startswith("column-")
            source = len(sources) + int(name[7:]) - 1 if column else sources.index(name)
            plan.append((source, shift, zlib.crc32(f"{name}@{shift}".encode())))
        self._plan = np.array(plan, np.int64).reshape(-1, 3)
        self._n_sources = len(sources)

    def __call__(self, batch: Sequences) -> Ints:
        """[tokens, features]; 0 where a feature does not apply."""
        n_tokens, n_fields = batch.table.shape
        values = np.zeros((self._n_sources + n_fields - N_FIELDS, n_tokens), np.uint32)
        _, folded, kinds, _ = batch.characters
        _spell(folded, kinds, batch.table, batch.offsets, values)
        if self._lexicon:
            self._lexicon.match(batch, values[len(_SPELLING) :])
        if self._entries:
            own = values[self._n_sources - len(dictionary.FEATURES) : self._n_sources]
            self._entries.match(values[0], batch.offsets, own)
        if n_fields > N_FIELDS:
            values[self._n_sources :] = batch.table[:, N_FIELDS:].T
        keys = np.empty((n_tokens, len(self._plan)), np.uint32)
        _arrange(values, self._plan, batch.offsets, keys)
        return keys


@compiled
def _spell(folded: Ints, kinds: Ints, table: Ints, offsets: Ints, out: Ints) -> None:
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        for token in range(first, stop):
            start = table[token, START]
            key, shape, prefix = SEED, SEED, 0
            size, run, previous = 0, 0, 0
            last, second_last, third_last = 0, 0, 0
            for at in range(start, table[token, END]):
                kind = kinds[at]
                if kind < LOWER:
                    continue
                key = mix(key, folded[at])
                size += 1
                if size == 3:
                    prefix = key
                third_last, second_last, last = second_last, last, folded[at]
                run = run + 1 if kind == previous else 1
                if run <= 2 and kind != HAN:
                    shape = mix(shape, kind)
                previous = kind
            out[0, token] = key
            if token > first:
                out[1, token - 1] = mix(out[0, token - 1], key ^ _EDGE)
            if size and previous != HAN:
                out[2, token] = shape
                out[3, token] = kinds[start] == UPPER
            if size > 2 and previous <= DIGIT:
                out[4, token] = prefix
                out[6, token] = mix(mix(SEED, last), second_last)
                out[5, token] = mix(out[6, token], third_last)
            # Spaces between words say nothing, since column files do not record them.
            gap = table[token, GAP]
            if token > first and gap != NEW_TEXT:
                chinese = previous == HAN and kinds[table[token - 1, START]] == HAN
                if gap >= WRAPPED_LINE or (gap == SPACE_GAP and chinese):
                    out[7, token] = gap
        if stop > first:
            out[1, stop - 1] = mix(out[0, stop - 1], _EDGE)


@compiled
def _arrange(values: Ints, plan: Ints, offsets: Ints, out: Ints) -> None:
    for slot in range(len(plan)):
        source, shift, salt = plan[slot, 0], plan[slot, 1], plan[slot, 2]
        for sequence in range(len(offsets) - 1):
            first, stop = offsets[sequence], offsets[sequence + 1]
            for token in range(first, stop):
                value = values[source, token + shift] if first <= token + shift < stop else _EDGE
                out[token, slot] = mix(salt, value) if value else 0
