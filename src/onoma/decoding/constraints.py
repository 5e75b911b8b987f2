"""Holding a network's scores to certain entities, so that it labels the rest around them."""

from typing import NamedTuple

import numpy as np

from onoma.arrays import Array, Floats, Ints, compiled
from onoma.decoding.plan import ANY_LABEL, HeadPlan
from onoma.text import tokens as fields
from onoma.text.windows import expand

RULED_OUT = 1e4

# The columns of `Certainties.rows`. The last two come with `in_tokens` and `in_windows`.
START, END, LABEL, WHOLE, STOP = range(5)
_OUTSIDE = -1


class Certainties(NamedTuple):
    rows: Ints
    """[entities, fields], in reading order; at first in characters. The labels are the model's,
    then others. WHOLE is 0 if the tokens or a window keep the model from giving just this span."""
    exclusions: Array
    """[labels, the model's labels]: whether an entity of one rules out an overlap by the other."""

    def in_tokens(self, table: Ints) -> "Certainties":
        """`table` is that of `Tokens`."""
        starts, ends = table[:, fields.START], table[:, fields.END]
        first = ends.searchsorted(self.rows[:, START], "right")
        stop = starts.searchsorted(self.rows[:, END])
        kept = first < stop
        rows, first, stop = self.rows[kept], first[kept], stop[kept]
        inside = np.append(table[:, fields.JOINED] == 1, False)
        whole = (starts[first] == rows[:, START]) & (ends[stop - 1] == rows[:, END])
        whole &= ~inside[first] & ~inside[stop]
        return self._replace(rows=np.column_stack([first, stop, rows[:, LABEL], whole]))

    def in_windows(self, starts: Ints, offsets: Ints) -> "Certainties":
        """For a batch whose sequences begin at the tokens `starts`, and lie at `offsets`."""
        lengths = np.diff(offsets)
        firsts, stops = self.rows[:, START].searchsorted([starts, starts + lengths])
        rows = self.rows[expand(firsts, stops - firsts)[0]]
        rows[:, :LABEL] += (offsets[:-1] - starts).repeat(stops - firsts)[:, None]
        limits = offsets[1:].repeat(stops - firsts)
        rows[:, WHOLE] &= rows[:, END] <= limits
        rows[:, END] = np.minimum(rows[:, END], limits)
        return self._replace(rows=np.column_stack([rows, limits]))

    def hold_types(self, spans: Ints, logits: Floats) -> None:
        """Put a certain label first among the span head's `logits` for its span."""
        places = {tuple(span): index for index, span in enumerate(spans.tolist())}
        for start, end, label in self.rows[:, :WHOLE].tolist():
            if label < logits.shape[1] and (start, end) in places:
                logits[places[start, end], label] = RULED_OUT


class Constrainer:
    """Forces each entity into the layer that likes it best, and bars what it excludes elsewhere."""

    def __init__(self, plan: HeadPlan) -> None:
        self._by_span = plan.kind == "span"
        sets = list(plan.tag_sets())
        self._bounds = np.array([0, *(columns.stop for _, columns in sets)])
        tags = [tag for own, _ in sets for tag in own.tags]
        self._labels = np.array([_OUTSIDE if kind in "OG" else label for kind, label in tags])
        self._opens = np.array([letter in "BS" for letter, _ in tags])
        # For each layer and label: the tag of a first, an inner, a last and an only token.
        self._spellings = np.full((len(sets), len(plan.labels), 4), -1)
        letters = "BIES" if plan.scheme == "BIOES" else "BIIB"
        for number, (layer, (own, columns)) in enumerate(zip(plan.layers, sets, strict=True)):
            for label in () if layer.max_gaps else layer.labels:
                where = slice(None) if self._by_span else label
                spelling = [columns.start + own.index[letter, label] for letter in letters]
                self._spellings[number, where] = spelling

    def __call__(self, scores: Floats, certain: Certainties) -> Floats:
        exclusions = certain.exclusions
        if self._by_span:  # Its tags stand for any label.
            exclusions = exclusions.copy()
            exclusions[:, ANY_LABEL] = exclusions.all(axis=1)
        scores = scores.copy()
        taken = np.zeros((len(self._spellings), len(scores)), np.bool_)
        tags = self._bounds, self._labels, exclusions
        _force(scores, certain.rows, *tags, self._opens, self._spellings, taken)
        _bar(scores, certain.rows, *tags, taken)
        return scores


@compiled
def _tag_at(spelling: Ints, token: int, start: int, end: int) -> int:
    place = 3 if end - start == 1 else 0 if token == start else 2 if token == end - 1 else 1
    return int(spelling[place])


@compiled
def _force(
    scores: Floats,
    rows: Ints,
    bounds: Ints,
    labels: Ints,
    exclusions: Array,
    opens: Array,
    spellings: Ints,
    taken: Array,
) -> None:
    for row in range(len(rows)):
        start, end, label = rows[row, START], rows[row, END], rows[row, LABEL]
        chosen, least = -1, np.inf
        for layer in range(len(taken) if rows[row, WHOLE] and label < spellings.shape[1] else 0):
            # A layer is passed over if it holds an entity around this one that may stay.
            usable, around, cost = spellings[layer, label, 0] >= 0, True, 0.0
            for token in range(start, end if usable else start):
                best = bounds[layer]
                for tag in range(bounds[layer], bounds[layer + 1]):
                    best = tag if scores[token, tag] > scores[token, best] else best
                usable = usable and not taken[layer, token]
                around = around and labels[best] != _OUTSIDE and not exclusions[label, labels[best]]
                around = around and (token == start or not opens[best])
                wanted = _tag_at(spellings[layer, label], token, start, end)
                cost += scores[token, best] - scores[token, wanted]
            if usable and not around and cost < least:
                chosen, least = layer, cost
        if chosen >= 0:
            spelling = spellings[chosen, label]
            for token in range(start, end):
                taken[chosen, token] = True
                for tag in range(bounds[chosen], bounds[chosen + 1]):
                    scores[token, tag] -= RULED_OUT * (tag != _tag_at(spelling, token, start, end))
            if end < rows[row, STOP]:  # In BIO, only the next tag ends an entity.
                scores[end, spelling[1]] -= RULED_OUT


@compiled
def _bar(
    scores: Floats, rows: Ints, bounds: Ints, labels: Ints, exclusions: Array, taken: Array
) -> None:
    for row in range(len(rows)):
        for layer in range(len(taken)):
            for token in range(rows[row, START], rows[row, END]):
                for tag in range(bounds[layer], 0 if taken[layer, token] else bounds[layer + 1]):
                    if labels[tag] != _OUTSIDE and exclusions[rows[row, LABEL], labels[tag]]:
                        scores[token, tag] -= RULED_OUT
