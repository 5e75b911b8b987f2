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
_LEAP = 16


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
        slots = _distinct(_keys(spellings).grams & self._mask)
        starts, ends = self._starts[slots], self._starts[slots + 1]
        rarest = (ends - starts).argsort(kind="stable")[np.count_nonzero(starts == ends) :]
        starts, ends = starts[rarest], ends[rarest]
        sizes = ends - starts
        if not len(sizes) or sizes[0] > 10 * _POSTINGS:
            return self._postings[:0]
        count = max(int(sizes.cumsum().searchsorted(_POSTINGS)), 1)
        lists = [self._postings[starts[at] : ends[at]] for at in range(count)]
        names = _distinct(np.concatenate(lists))
        names = names[allowed.take(kinds.take(names))]
        scores = np.zeros(len(names))
        _add_shared(names, self._postings, starts, ends, np.log(1 + len(kinds) / sizes), scores)
        close = scores >= scores.max(initial=0) / 3
        names, scores = names[close], scores[close]
        found: Ints = names[np.lexsort((self._sizes[names], -scores))[:_MOST_SIMILAR]]
        return found


def _distinct(values: Ints) -> Ints:
    """Several times as fast as `np.unique`, which hashes."""
    values.sort()
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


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
def _add_shared(
    names: Ints, postings: Ints, starts: Ints, ends: Ints, weights: Array, scores: Array
) -> None:
    """The names rise, and each list of postings falls."""
    for gram in range(len(starts)):
        at, end, index = starts[gram], ends[gram], len(names) - 1
        while at < end and index >= 0:
            posting, name = postings[at], names[index]
            if posting == name:
                scores[index] += weights[gram]
            at += posting >= name
            index -= posting <= name
            # Whichever is far behind leaps, so that a short list costs little beside a long one.
            while index >= 0 and at + _LEAP < end and postings[at + _LEAP] > names[index]:
                at += _LEAP
            while index >= _LEAP and at < end and names[index - _LEAP] > postings[at]:
                index -= _LEAP
