"""Finding the few names, among millions, that are spelled like a mention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onoma.arrays import Array, Ints, compiled
from onoma.features.hashing import SEED, mix
from onoma.text.characters import HAN, LOWER, normalise

_NAMES_AT_ONCE = 50_000
# A query reads this many postings, from its rarest grams; or up to ten times as many from one.
_POSTINGS = 5_000
_MOST_SIMILAR = 48


class _Keys(NamedTuple):
    """Blind to case, width, accents, spaces and punctuation."""

    wholes: Ints
    grams: Ints
    """Of two Chinese characters or three letters."""
    counts: Ints
    """How many grams each name has."""


class Index:
    def __init__(self, names: Sequence[str]) -> None:
        parts = [
            _keys(names[start : start + _NAMES_AT_ONCE])
            for start in range(0, len(names), _NAMES_AT_ONCE)
        ]
        wholes = np.concatenate([part.wholes for part in parts])
        self._order = wholes.argsort(kind="stable").astype(np.int32)
        self._wholes = wholes[self._order]
        self._sizes = np.concatenate([part.counts for part in parts])
        total = int(self._sizes.sum())
        self._mask = (1 << min(max(total.bit_length() + 2, 16), 23)) - 1
        self._starts = np.zeros(self._mask + 2, np.int64)
        for part in parts:
            _count(part.grams, self._starts)
        self._starts.cumsum(out=self._starts)
        self._postings = np.empty(total, np.int32)
        for number, part in enumerate(parts):
            _post(part.grams, part.counts, number * _NAMES_AT_ONCE, self._starts, self._postings)

    def same(self, mention: str) -> Ints:
        """The names with the mention's letters and digits, and perhaps some with just its hash."""
        key = _keys([mention]).wholes[0]
        return self._order[self._wholes.searchsorted(key) : self._wholes.searchsorted(key, "right")]

    def similar(self, spellings: Sequence[str], kinds: Ints, allowed: Array) -> Ints:
        """The names that share most rare grams with the spellings, among the `allowed` `kinds`."""
        slots = np.unique(_keys(spellings).grams & self._mask)
        starts, sizes = self._starts[slots], self._starts[slots + 1] - self._starts[slots]
        rarest = [at for at in sizes.argsort(kind="stable").tolist() if sizes[at]]
        count = max(int(sizes[rarest].cumsum().searchsorted(_POSTINGS)), 1)
        if not rarest or sizes[rarest[0]] > 10 * _POSTINGS:
            return self._postings[:0]
        lists = [self._postings[starts[at] : starts[at] + sizes[at]] for at in rarest]
        names = np.unique(np.concatenate(lists[:count]))
        names = names[allowed[kinds[names]]]
        scores = np.zeros(len(names))
        for own in lists:
            # Postings fall, so their reverse is sorted.
            _add_shared(names, own[::-1], np.log(1 + len(kinds) / len(own)), scores)
        best = np.lexsort((self._sizes[names], -scores))[:_MOST_SIMILAR]
        found: Ints = names[best[scores[best] >= scores.max(initial=0) / 3]]
        return found


def _keys(names: Sequence[str]) -> _Keys:
    characters = normalise("".join(names))
    ends = np.fromiter(map(len, names), np.int64, len(names)).cumsum()
    keys = _Keys(*(np.empty(size, np.uint32) for size in (len(names), ends[-1], len(names))))
    count = _hash(characters.cased, characters.folded, characters.kinds, ends, *keys)
    return keys._replace(grams=keys.grams[:count].copy())


@compiled
def _hash(
    cased: Ints, folded: Ints, kinds: Ints, ends: Ints, wholes: Ints, grams: Ints, counts: Ints
) -> int:
    count = 0
    for name in range(len(ends)):
        whole, before, last, first = SEED, 0, 0, count
        for at in range(ends[name - 1] if name else 0, ends[name]):
            if LOWER <= kinds[at] <= HAN:
                code = cased[at] if folded[at] == 48 else folded[at]
                whole = mix(whole, code)
                if last:
                    grams[count] = mix(mix(SEED + (before if kinds[at] < HAN else 0), last), code)
                    count += 1
                before, last = last, code
        wholes[name], counts[name] = whole, count - first
    return count


@compiled
def _count(grams: Ints, starts: Ints) -> None:
    for index in range(len(grams)):
        starts[grams[index] & (len(starts) - 2)] += 1


@compiled
def _post(grams: Ints, counts: Ints, first: int, starts: Ints, postings: Ints) -> None:
    """Fills each list from its end, which leaves `starts` at the lists' starts."""
    index = 0
    for name in range(len(counts)):
        for _ in range(counts[name]):
            slot = grams[index] & (len(starts) - 2)
            starts[slot] -= 1
            postings[starts[slot]] = first + name
            index += 1


@compiled
def _add_shared(names: Ints, postings: Ints, weight: float, scores: Array) -> None:
    low = 0
    for index in range(len(names)):
        high, step = low, 1
        while high < len(postings) and postings[high] < names[index]:
            low, high, step = high + 1, high + step, 2 * step
        high = min(high, len(postings))
        while low < high:
            middle = (low + high) >> 1
            if postings[middle] < names[index]:
                low = middle + 1
            else:
                high = middle
        if low < len(postings) and postings[low] == names[index]:
            scores[index] += weight
