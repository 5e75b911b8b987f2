"""Choosing the documents that settle most of a model's doubts for each character annotated."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from onoma.doc import Doc
from onoma.suggesting.phrases import N_KEYS, phrases_of

# How far a phrase is judged by the doubt about it in the whole pool, and not in its own document.
_POOLED = 0.75
# Opening a document takes as long as reading this many characters.
_OVERHEAD = 5


class Ranking:
    """A phrase is worth more if it is often doubtful, and half as much each time it is picked."""

    def __init__(self) -> None:
        self._doubts = np.zeros(N_KEYS, np.float32)
        self._weights = np.ones(N_KEYS, np.float32)

    def add_labelled(self, docs: Sequence[Doc]) -> None:
        """Their phrases count as picked once: the model's doubts show what more it has learned."""
        self._weights[phrases_of(docs).keys] = 0.5

    def best_first(self, old: Sequence[Doc], new: Sequence[Doc]) -> Iterator[Doc]:
        """Each document is the best to add to those before it. The `new` ones join the pool."""
        docs = [*old, *new]
        keys, doubts, edges = phrases_of(docs)
        first_new = edges[len(old)]
        np.add.at(self._doubts, keys[first_new:], doubts[first_new:].astype(np.float32))
        costs = np.array([len(doc.text) + _OVERHEAD for doc in docs]).repeat(np.diff(edges))
        worth = doubts ** (1 - _POOLED) * self._doubts[keys] ** _POOLED / costs
        weights, bounds = self._weights.copy(), edges.tolist()

        def entry(index: int) -> tuple[float, int]:
            own = slice(bounds[index], bounds[index + 1])
            return -float(worth[own].dot(weights[keys[own]])), index

        # A document's gain can only fall, so one that stays on top when it is updated is the best.
        heap = sorted(map(entry, range(len(docs))))
        while heap:
            index = heap[0][1]
            heapq.heapreplace(heap, entry(index))
            if heap[0][1] == index:
                heapq.heappop(heap)
                weights[keys[bounds[index] : bounds[index + 1]]] /= 2
                yield docs[index]
