"""From a batch's scores to candidate entities."""

import numpy as np

from onoma.arrays import Arrays, Floats, Ints
from onoma.decoding import crf
from onoma.decoding.candidates import (
    END,
    GAPS,
    LABEL,
    LAYER,
    NO_PATH,
    START,
    Candidates,
    likely_entities,
    merged,
)
from onoma.decoding.constraints import RULED_OUT, Certainties, Constrainer
from onoma.decoding.plan import HeadPlan
from onoma.decoding.tagset import TagSet
from onoma.text.windows import expand

FLOOR = 0.02
"""Less probable entities are never considered."""
TRANSITIONS = "head.transitions"
"""The weights that the decoder uses; the network uses the rest."""


class Decoder:
    def __init__(self, plan: HeadPlan, weights: Arrays) -> None:
        self._plan = plan
        self._layers = []
        for number, (tags, columns) in enumerate(plan.tag_sets()):
            transitions = weights.get(f"{TRANSITIONS}.{number}", np.zeros(tags.legal.shape))
            self._layers.append((tags, columns, tags.chain(transitions)))
        self._n_tags = plan.n_tags
        self._max_gaps = max(layer.max_gaps for layer in plan.layers)
        self._constrainer = Constrainer(plan)

    def __call__(
        self, scores: Floats, offsets: Ints, joined: Ints, certain: Certainties | None = None
    ) -> Candidates:
        """`joined` is the tokens' JOINED column: entities keep to the data's own tokens."""
        if certain is not None:
            scores = self._constrainer(scores, certain)
        given = bool(np.count_nonzero(joined))
        if given:  # A window may start inside a token, but that must not reach the sequence before.
            joined = joined.copy()
            joined[offsets[:-1]] = joined[offsets[:-1]].clip(max=0)
        found = []
        for number, (tags, columns, chain) in enumerate(self._layers):
            own = scores[:, columns]
            if given or self._plan.covers_text:
                own = self._constrained(own, tags, joined, given)
            potentials = crf.relative_scores(own)
            np.exp(potentials, out=potentials)
            candidates = likely_entities(
                *(potentials, offsets, chain, crf.forward_backward(potentials, offsets, chain)),
                floor=FLOOR,
                max_gaps=self._max_gaps,
                path=crf.viterbi(potentials, offsets, chain) if self._plan.viterbi else NO_PATH,
            )
            candidates.rows[:, LAYER] = number
            found.append(candidates)
        candidates = found[0] if len(found) == 1 else merged(Candidates.joined(found))
        if given:
            _complete_tokens(candidates.rows, joined)
        return self._typed(candidates, scores, certain) if self._plan.kind == "span" else candidates

    def _constrained(self, scores: Floats, tags: TagSet, joined: Ints, given: bool) -> Floats:
        scores = scores.copy()
        if self._plan.covers_text:
            scores[:, tags.outside] -= RULED_OUT
        if given:
            letters = np.array([letter for letter, _ in tags.tags])
            scores[joined == 1, : tags.outside] -= RULED_OUT
            scores[:-1] -= RULED_OUT * np.outer(joined[1:] == 1, np.isin(letters, ["S", "E"]))
            scores[joined == -1, tags.outside :] -= RULED_OUT * self._plan.labels_tokens
        return scores

    def _typed(self, spans: Candidates, scores: Floats, certain: Certainties | None) -> Candidates:
        """The span head's second stage: each span's likeliest labels."""
        n_labels = len(self._plan.labels)
        cells, owners, shares = pooling(spans.rows)
        logits = np.zeros((len(spans.rows), n_labels))
        np.add.at(logits, owners, scores[:, self._n_tags :].reshape(-1, n_labels)[cells] * shares)
        if certain is not None:
            certain.hold_types(spans.rows[:, [START, END]], logits)
        ranked = np.argsort(-logits, axis=1, kind="stable")
        found = []
        for rank in range(self._plan.max_types):
            rows = spans.rows.copy()
            rows[:, LABEL] = ranked[:, rank]
            rows[:, LAYER] += rank * len(self._layers)
            typed = 1 / (1 + np.exp(-np.take_along_axis(logits, ranked[:, [rank]], 1).clip(-30)))
            both = np.hstack([spans.probabilities, typed])
            # The best path has no threshold after it: a span gets one label, and any likely others.
            on_path = (typed[:, 0] > 0.5) | (rank == 0)
            kept = on_path if self._plan.viterbi else both.prod(axis=1) > FLOOR
            found.append(Candidates(rows, both).take(np.flatnonzero(kept)))
        return Candidates.joined(found)


def pooling(rows: Ints) -> tuple[Ints, Ints, Floats]:
    """A span's type scores add its first token's, its last token's and the mean of its tokens'.

    With those scores as [3 * tokens, labels], this gives the rows to add, the span that each goes
    to, and its weight, [rows, 1].
    """
    starts, ends, spans = rows[:, START], rows[:, END], np.arange(len(rows))
    lengths = ends - starts
    cells = np.concatenate([3 * starts, 3 * ends - 2, 3 * expand(starts, lengths)[0] + 2])
    shares = np.concatenate([np.ones(2 * len(rows)), (1 / lengths).repeat(lengths)])
    return cells, np.concatenate([spans, spans, spans.repeat(lengths)]), shares[:, None]


def _complete_tokens(rows: Ints, joined: Ints) -> None:
    """Move ends and gaps that fall inside one of the data's own tokens to that token's end."""
    edges = np.append(np.flatnonzero(joined != 1), len(joined))
    rows[:, END] = edges[np.searchsorted(edges, rows[:, END])]
    starts, gaps = rows[:, [START]], rows[:, GAPS:]
    gaps[:] = np.where(gaps, edges[np.searchsorted(edges, starts + gaps)] - starts, 0)
