"""Texts to entities: tokens, windows, features, scores, candidates, the choice among them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from onoma.arrays import Ints
from onoma.decoding.candidates import END, GAPS, LABEL, START, Candidates, without_clashes
from onoma.decoding.decoder import Decoder
from onoma.doc import Doc
from onoma.features.featuriser import Featuriser
from onoma.recognizer.documents import documents
from onoma.runtime.card import Card
from onoma.runtime.session import Scorer
from onoma.runtime.threads import map_in_order
from onoma.text.tokens import JOINED, Tokens, read_tokens
from onoma.text.windows import buckets, gather, segments, windows

# Small enough for a layer's activations to stay in a core's cache.
_BATCH_TOKENS = 2048


class Pipeline:
    """Serves a stored model, and also one that is being trained."""

    def __init__(
        self, card: Card, featuriser: Featuriser, scorer: Scorer, decoder: Decoder
    ) -> None:
        self._card = card
        self._featuriser = featuriser
        self._scorer = scorer
        self._decoder = decoder

    def __call__(
        self, items: Sequence[str | Doc], *, choose: bool = True, workers: int = 1
    ) -> list[Doc]:
        """Tag some texts. Without `choose`, every candidate is given."""
        reading = self._card.reading
        tokens = read_tokens(items, reading)
        if not len(tokens.table):
            nothing = Candidates(np.zeros((0, GAPS), np.int64), np.zeros((0, 1)))
            return documents(items, tokens, nothing, np.zeros(0), ())
        stretches = windows(*segments(tokens, across_lines=reading.across_lines), reading.margin)
        batches = (stretches[which] for which in buckets(stretches[:, 1], _BATCH_TOKENS))
        found = Candidates.joined(list(map_in_order(partial(self._find, tokens), batches, workers)))
        probabilities = found.probabilities.prod(axis=1)
        has_gaps = found.rows[:, GAPS] if found.rows.shape[1] > GAPS else None
        scores = self._card.scoring.scores(probabilities, has_gaps)
        kept = np.flatnonzero(scores >= (self._card.scoring.threshold if choose else 0))
        if choose:
            kept = kept[without_clashes(found.rows[kept], probabilities[kept])]
        rows = found.rows[kept]
        kept = kept[np.lexsort((rows[:, LABEL], -rows[:, END], rows[:, START]))]
        return documents(items, tokens, found.take(kept), scores[kept], self._card.head.labels)

    def _find(self, tokens: Tokens, stretches: Ints) -> Candidates:
        """The candidates that these windows own, as ranges of `tokens`."""
        batch, indexes = gather(tokens, stretches[:, 0], stretches[:, 1])
        scores = self._scorer(self._featuriser(batch))
        found = self._decoder(scores, batch.offsets, batch.table[:, JOINED])
        rows = found.rows
        owners = stretches[batch.offsets.searchsorted(rows[:, START], "right") - 1]
        starts = indexes[rows[:, START]]
        rows[:, END] += starts - rows[:, START]
        rows[:, START] = starts
        return found.take(np.flatnonzero((owners[:, 2] <= starts) & (starts < owners[:, 3])))
