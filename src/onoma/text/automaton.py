"""Aho-Corasick: every occurrence of many strings, in one pass over the text.

The trie is a hash table whose slots are its nodes, so a step reads one cache line.
"""

from collections.abc import Sequence

import numpy as np

from onoma.arrays import Array, Ints, compiled
from onoma.text.views import DROP, Batch, Folding, View

# The columns of a node. An empty slot has the parent 0, and the root has slot 1 to itself.
_PARENT, _CODE, _FALLBACK, _ENTRY = range(4)
_ROOT = 1
# The columns of an entry. The next is a shorter one, or a repeat, that ends at the same place.
_LENGTH, _NEXT = range(2)
_LARGE = 10_000_000
_ENTRIES_AT_ONCE = 50_000


class Trie:
    """Of sequences of numbers below 2**31, which are laid end to end."""

    def __init__(self, codes: Ints, starts: Ints) -> None:
        self._entries = np.zeros((len(starts) - 1, 2), np.int32)
        self._entries[:, _LENGTH] = np.diff(starts)
        # Many entries share their beginnings, so a large table is first tried at half the size.
        for room in (0.7, 1.5) if len(codes) > _LARGE else (1.5,):
            self._nodes = np.zeros((int(room * len(codes)) + 1024, 4), np.int32)
            self._nodes[_ROOT] = -1
            growing, tips = np.flatnonzero(self._entries[:, _LENGTH]), np.full(len(starts), _ROOT)
            if _build(codes, starts, growing, tips, self._nodes, self._entries):
                break

    def find(self, codes: Ints, starts: Ints) -> Ints:
        """[matches, 3]: start, end and entry, overlapping ones too."""
        capacity = len(codes) // 2
        while True:
            out = np.empty((capacity, 3), np.int64)
            count = _search(codes, starts, self._nodes, self._entries, out)
            if count <= capacity:
                return out[:count]
            capacity = count


class Automaton:
    """A trie of strings, which it folds as it does the texts.

    Where only whole words match, each word of ASCII is one step, by its hash. A checksum of each
    entry then catches the words that merely hash alike.
    """

    def __init__(self, entries: Sequence[str], folding: Folding, *, whole_words: bool) -> None:
        self._folding, self._whole_words = folding, whole_words
        # Without their spaces, an entry and a text may have different words.
        self._by_word = whole_words and folding.spaces != DROP
        self._checksums = np.empty(len(entries), np.uint32)
        keys: list[Ints] = [np.empty(0, np.uint32)]
        starts = np.zeros(len(entries) + 1, np.int64)
        for first in range(0, len(entries), _ENTRIES_AT_ONCE):
            view = Batch(entries[first : first + _ENTRIES_AT_ONCE]).view(folding)
            steps = self._steps(view)
            keys.append(steps.codes.copy())
            starts[first : first + len(steps.starts)] = starts[first] + steps.starts
            _fill_checksums(view.codes, view.starts, self._checksums[first:])
        self._trie = Trie(np.concatenate(keys), starts)

    def __call__(self, batch: Batch) -> Ints:
        """[matches, 3]: start and end in the batch, and entry."""
        view = batch.view(self._folding)
        steps = self._steps(view)
        rows = self._trie.find(steps.codes, steps.starts)
        edges = batch.word_edges() if self._whole_words else np.ones(len(batch.kinds) + 1, np.bool_)
        return rows[: _keep_true(rows, steps.positions, *view[:2], edges, self._checksums)]

    def _steps(self, view: View) -> View:
        """A view of the view. Its positions have one more, for the end."""
        size = len(view.codes)
        out = View(np.empty(size, np.uint32), np.empty(size + 1, np.int32), view.starts.copy())
        count = _join_words(view.codes, view.starts, self._by_word, *out)
        return out._replace(codes=out.codes[:count])


@compiled
def _join_words(
    codes: Ints, starts: Ints, by_word: bool, keys: Ints, firsts: Ints, key_starts: Ints
) -> int:
    count = 0
    for text in range(len(starts) - 1):
        in_word = False
        for at in range(starts[text], starts[text + 1]):
            code = codes[at]
            lettered = by_word and (97 <= code | 32 <= 122 or 48 <= code <= 57)
            if in_word and lettered:
                keys[count - 1] = ((keys[count - 1] ^ code << 8) * 0x01000193 + code) & 0x7FFFFFFF
            else:
                keys[count], firsts[count] = code, at
                count += 1
            in_word = lettered
        key_starts[text + 1] = count
    firsts[count] = len(codes)
    return count


@compiled
def _checksum(codes: Ints, start: int, end: int) -> int:
    total = 0
    for at in range(start, end):
        total = ((total + codes[at]) * 0x2545F491) & 0xFFFFFFFF
    return total


@compiled
def _fill_checksums(codes: Ints, starts: Ints, out: Ints) -> None:
    for entry in range(len(starts) - 1):
        out[entry] = _checksum(codes, starts[entry], starts[entry + 1])


@compiled
def _keep_true(
    rows: Ints, firsts: Ints, codes: Ints, positions: Ints, edges: Array, checksums: Ints
) -> int:
    """Move the true matches to the front, and from steps to the positions of the texts."""
    count = 0
    for row in range(len(rows)):
        first, stop, entry = firsts[rows[row, 0]], firsts[rows[row, 1]], rows[row, 2]
        start, end = positions[first], positions[stop - 1] + 1
        if edges[start] and edges[end] and _checksum(codes, first, stop) == checksums[entry]:
            rows[count, 0], rows[count, 1], rows[count, 2] = start, end, entry
            count += 1
    return count


@compiled
def _slot(nodes: Ints, parent: int, code: int) -> int:
    """Where this child is, or would be put."""
    # No product may overflow: the compiler would take that for impossible, and drop the masks.
    mixed = (parent * 0x2545F491 + code * 0x1B873593) & 0xFFFFFFFF
    mixed = ((mixed ^ (mixed >> 15)) * 0x5BD1E995) & 0xFFFFFFFF
    slot = mixed * len(nodes) >> 32
    while slot == 0 or (
        nodes[slot, _PARENT] and (nodes[slot, _PARENT] != parent or nodes[slot, _CODE] != code)
    ):
        slot = slot + 1 if slot + 1 < len(nodes) else 0
    return slot


@compiled
def _step(nodes: Ints, node: int, code: int) -> int:
    while node > 0:
        slot = _slot(nodes, node, code)
        if nodes[slot, _PARENT]:
            return slot
        node = nodes[node, _FALLBACK]
    return _ROOT


@compiled
def _build(
    codes: Ints, starts: Ints, growing: Ints, tips: Ints, nodes: Ints, entries: Ints
) -> bool:
    """All entries grow a character at a time, so a new node's fallback is complete already.

    False if the table is too small.
    """
    depth, n_growing, room = 0, len(growing), 4 * len(nodes) // 5
    while n_growing:
        n_left = 0
        for index in range(n_growing):
            entry = growing[index]
            parent, code = tips[entry], codes[starts[entry] + depth]
            tips[entry] = node = _slot(nodes, parent, code)
            if not nodes[node, _PARENT]:
                if (room := room - 1) < 0:
                    return False
                fallback = _step(nodes, nodes[parent, _FALLBACK], code)
                nodes[node, _PARENT], nodes[node, _CODE] = parent, code
                nodes[node, _FALLBACK], nodes[node, _ENTRY] = fallback, nodes[fallback, _ENTRY]
            if entries[entry, _LENGTH] == depth + 1:
                entries[entry, _NEXT], nodes[node, _ENTRY] = nodes[node, _ENTRY], entry
            else:
                growing[n_left] = entry
                n_left += 1
        depth, n_growing = depth + 1, n_left
    return True


@compiled
def _search(codes: Ints, starts: Ints, nodes: Ints, entries: Ints, out: Ints) -> int:
    count = 0
    for text in range(len(starts) - 1):
        node = _ROOT
        for end in range(starts[text] + 1, starts[text + 1] + 1):
            node = _step(nodes, node, codes[end - 1])
            entry = nodes[node, _ENTRY]
            while entry >= 0:
                if count < len(out):
                    out[count, 0] = end - entries[entry, _LENGTH]
                    out[count, 1], out[count, 2] = end, entry
                count += 1
                entry = entries[entry, _NEXT]
    return count
