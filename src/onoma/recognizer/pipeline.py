"""Texts to entities: tokens, windows, features, scores, candidates, the choice among them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from onoma.arrays import Ints
from onoma.config import Recurrent, Transformer
from onoma.decoding.candidates import END, GAPS, START, Candidates
from onoma.decoding.constraints import Certainties
from onoma.decoding.decoder import Decoder
from onoma.decoding.selection import select
from onoma.doc import Doc
from onoma.features.featuriser import Featuriser
from onoma.recognizer.documents import Placed, documents, place
from onoma.runtime.card import Card
from onoma.runtime.threads import map_in_order
from onoma.text.tokens import JOINED, Tokens, read_tokens
from onoma.text.windows import Sequences, buckets, gather, segments, window_size, windows

if TYPE_CHECKING:
    from onoma.runtime.session import Scorer

# Small enough for a layer's activations to stay in a core's cache.
_BATCH_TOKENS = 4096
_BATCH_FOR_LANGUAGE_MODEL = 400
# For an encoder that pads, this many tokens cost about as much as starting another batch.
_MOST_PADDING = 100
_NOTHING = Candidates(np.zeros((0, GAPS), np.int64), np.zeros((0, 1)))


class Pipeline:
    """Serves a stored model, and also one that is being trained."""

    def __init__(
        self, card: Card, featuriser: Featuriser, scorer: "Scorer", decoder: Decoder
    ) -> None:
        self._card = card
        self._featuriser = featuriser
        self._scorer = scorer
        self._decoder = decoder
        self._batch_tokens = (
            _BATCH_FOR_LANGUAGE_MODEL if card.config.language_model else _BATCH_TOKENS
        )
        pads = isinstance(card.config.encoder, Recurrent | Transformer)
        self._most_padding = _MOST_PADDING if pads else np.inf

    def __call__(
        self,
        items: Sequence[str | Doc],
        certain: Certainties | None = None,
        *,
        choose: bool = True,
        workers: int = 1,
    ) -> list[Doc]:
        """Tag some texts. Without `choose`, every candidate is given."""
        placed = self._placed(items, certain, choose, workers)
        return documents(items, placed, self._card.head.labels)

    def _placed(
        self, items: Sequence[str | Doc], certain: Certainties | None, choose: bool, workers: int
    ) -> Placed:
        tokens = read_tokens(items, self._card.reading)
        found = self._in_tokens(tokens, certain and certain.in_tokens(tokens.table), workers)
        order, scores = select(found, self._card.scoring, len(tokens.table), choose=choose)
        return place(tokens, found, order, scores)

    def _in_tokens(self, tokens: Tokens, certain: Certainties | None, workers: int) -> Candidates:
        reading = self._card.reading
        edges = segments(tokens, across_lines=reading.across_lines)
        if len(edges) == 1:
            return _NOTHING
        if len(tokens.table) <= window_size(reading.margin) and len(edges) <= 4:
            batch = Sequences(tokens.characters, tokens.table, edges)
            return self._in_batch(batch, certain and certain.in_windows(edges[:-1], edges))
        stretches = windows(edges, reading.margin)
        groups = buckets(stretches[:, 1], self._batch_tokens, self._most_padding)
        batches = (stretches[which] for which in groups)
        find = partial(self._in_windows, tokens, certain)
        return Candidates.joined(list(map_in_order(find, batches, workers)))

    def _in_windows(
        self, tokens: Tokens, certain: Certainties | None, stretches: Ints
    ) -> Candidates:
        """The candidates that these windows own, as ranges of `tokens`."""
        batch, indexes = gather(tokens, stretches[:, 0], stretches[:, 1])
        found = self._in_batch(
            batch, certain and certain.in_windows(stretches[:, 0], batch.offsets)
        )
        rows = found.rows
        owners = stretches[batch.offsets.searchsorted(rows[:, START], "right") - 1]
        starts = indexes[rows[:, START]]
        rows[:, END] += starts - rows[:, START]
        rows[:, START] = starts
        return found.take(np.flatnonzero((owners[:, 2] <= starts) & (starts < owners[:, 3])))

    def _in_batch(self, batch: Sequences, certain: Certainties | None) -> Candidates:
        scores = self._scorer(self._featuriser(batch))
        return self._decoder(scores, batch.offsets, batch.table[:, JOINED], certain)
