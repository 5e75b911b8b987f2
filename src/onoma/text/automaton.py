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

    def __init__(self, codes: Ints, starts: Ints, opens: Array | None = None) -> None:
        """Where `opens` is False, within a word, no other entry can start."""
        opens = np.ones(len(codes), np.bool_) if opens is None else opens
        self._entries = np.zeros((len(starts) - 1, 2), np.int32)
        self._entries[:, _LENGTH] = np.diff(starts)
        # Many entries share their beginnings, so a large table is first tried at half the size.
        for room in (0.7, 1.5) if len(codes) > _LARGE else (1.5,):
            self._nodes = np.zeros((int(room * len(codes)) + 1024, 4), np.int32)
            self._nodes[_ROOT] = -1
            growing, tips = np.flatnonzero(self._entries[:, _LENGTH]), np.full(len(starts), _ROOT)
            if _build(codes, starts, opens, growing, tips, self._nodes, self._entries):
                break

    def find(self, codes: Ints, starts: Ints) -> Ints:
        """[matches, 3]: start, end and entry, overlapping ones too."""
        view = View(codes, np.arange(len(codes), dtype=np.int32), starts)
        return self.find_in(view, np.ones(len(codes) + 1, np.bool_))

    def find_in(self, view: View, edges: Array) -> Ints:
        """The same in the view's positions, for the matches that start and end at `edges`."""
        capacity = len(view.codes) // 2
        while True:
            out = np.empty((capacity, 3), np.int64)
            count = _search(*view, edges, self._nodes, self._entries, out)
            if count <= capacity:
                return out[:count]
            capacity = count


class Automaton:
    """A trie of strings, which it folds as it does the texts."""

    def __init__(self, entries: Sequence[str], folding: Folding, *, whole_words: bool) -> None:
        self._folding, self._whole_words = folding, whole_words
        size = sum(map(len, entries))
        codes, opens = np.empty(size, np.uint32), np.ones(size, np.bool_)
        starts = np.zeros(len(entries) + 1, np.int64)
        for first in range(0, len(entries), _ENTRIES_AT_ONCE):
            batch = Batch(entries[first : first + _ENTRIES_AT_ONCE])
            view, base = batch.view(folding), starts[first]
            starts[first : first + len(view.starts)] = base + view.starts
            codes[base : base + len(view.codes)] = view.codes
            # Without their spaces, an entry and a text may have different words.
            if whole_words and folding.spaces != DROP:
                opens[base : base + len(view.codes)] = batch.word_edges()[view.positions]
        self._trie = Trie(codes, starts, opens)

    def __call__(self, batch: Batch) -> Ints:
        edges = batch.word_edges() if self._whole_words else np.ones(len(batch.kinds) + 1, np.bool_)
        return self._trie.find_in(batch.view(self._folding), edges)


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
def _step(nodes: Ints, node: int, code: int, opens: bool) -> int:
    while node > (0 if opens else _ROOT):
        slot = _slot(nodes, node, code)
        if nodes[slot, _PARENT]:
            return slot
        node = nodes[node, _FALLBACK]
    return _ROOT


@compiled
def _build(
    codes: Ints, starts: Ints, opens: Array, growing: Ints, tips: Ints, nodes: Ints, entries: Ints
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
                fallback = _step(
                    nodes, nodes[parent, _FALLBACK], code, opens[starts[entry] + depth]
                )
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
def _search(
    codes: Ints, positions: Ints, starts: Ints, edges: Array, nodes: Ints, entries: Ints, out: Ints
) -> int:
    count = 0
    for text in range(len(starts) - 1):
        node = _ROOT
        for at in range(starts[text], starts[text + 1]):
            node = _step(nodes, node, codes[at], edges[positions[at]])
            end = positions[at] + 1
            entry = nodes[node, _ENTRY] if edges[end] else -1
            while entry >= 0:
                start = positions[at + 1 - entries[entry, _LENGTH]]
                if edges[start]:
                    if count < len(out):
                        out[count, 0], out[count, 1], out[count, 2] = start, end, entry
                    count += 1
                entry = entries[entry, _NEXT]
    return count
