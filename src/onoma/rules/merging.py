"""Settling which of the rules' matches and the model's entities stand."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from onoma.arrays import Array, Ints, compiled
from onoma.rules.book import ANY
from onoma.rules.matching import CLAIM, END, START, Claim

# The columns of the table of claims. The model has a claim for each label, with the rule -1.
_LABEL, _LAYER, _RULE, _LEADS, _STRENGTH = range(5)
_CERTAIN = 1 << 22


class Merger:
    """Works on rows of start, end and claim. An entity that is there already has a `given` claim.

    Beside a `nested` model, and with no layers declared, an entity of the model's gives way only
    to a match that crosses it or has its label. It never does to one that the model gave too.
    """

    def __init__(
        self,
        claims: Sequence[Claim],
        labels: Sequence[str],
        layers: Mapping[str, str],
        nested: bool,
    ) -> None:
        self.numbers = {label: number for number, label in enumerate(labels)}
        self._first_given = len(claims)
        self._nested, self._loose = nested, nested and not layers
        names = ["", *layers.values()]
        self._layers = np.array([names.index(layers.get(label, "")) for label in (*labels, "")])
        rules: dict[int, int] = {}
        table = []
        for rule, label, leads in claims:
            number, options = self.numbers.get(label, -1), rule.options
            strength = options.priority + _CERTAIN * options.certain
            place = rules.setdefault(id(rule), len(rules))
            table.append((number, self._layers[number], place, leads, strength))
        table += [(number, layer, -1, True, 0) for number, layer in enumerate(self._layers)]
        self._table = np.array(table, np.int64)
        self.labels = self._table[:, _LABEL]
        self.blocking = np.array([c.rule.blocks for c in claims] + [False] * len(self._layers))
        self.certain = (self._table[:, _STRENGTH] > _CERTAIN // 2) & ~self.blocking
        # A block on a label that nothing gives has nothing to do.
        self._everywhere = np.array([claim.label == ANY for claim in claims], np.bool_)

    def given(self, label: str) -> int:
        return self._first_given + self.numbers.get(label, len(self.numbers))

    def exclusions(self, n_labels: int) -> Array:
        """[labels, n_labels]: which of the model's labels, the first few, each label excludes."""
        if self._loose:
            return np.eye(len(self.numbers), n_labels, dtype=np.bool_)
        excluded: Array = self._layers[:-1, None] == self._layers[:n_labels]
        return excluded

    def unblocked(self, rows: Ints, blocks: Ints) -> Array:
        """Which rows lie within no block for their label."""
        free = np.ones(len(rows), np.bool_)
        blocks = blocks[blocks[:, START].argsort()]
        targets = np.where(self._everywhere[blocks[:, CLAIM]], -2, self.labels[blocks[:, CLAIM]])
        for target in set(targets.tolist()):
            own = blocks[targets == target]
            reach = np.append(0, np.maximum.accumulate(own[:, END]))
            inside = rows[:, END] <= reach[own[:, START].searchsorted(rows[:, START], "right")]
            free &= ~(inside & ((target == -2) | (self.labels[rows[:, CLAIM]] == target)))
        return free

    def settle(self, rows: Ints, size: int) -> tuple[Ints, Ints]:
        """The rows that stand, in reading order; and for each, a row that agrees with it or -1.

        `size` is the length of the texts.
        """
        starts, ends, claims = rows.T
        given = claims >= self._first_given
        lengths, places = ends - starts, starts * len(self._table) + claims
        order = np.lexsort((places, given - 2 * lengths, -self._table[claims, _STRENGTH]))
        room = min(lengths.sum(), size * len(self._layers) + lengths[given].sum())
        twins, links = np.full(len(rows), -1), np.empty((room + 1, 2), np.int32)
        heads = np.zeros(size, np.int32)
        rows = np.ascontiguousarray(rows)
        agreed = np.zeros(len(rows), np.bool_)
        if self._nested:
            keys = list(
                zip(starts.tolist(), ends.tolist(), self.labels[claims].tolist(), strict=True)
            )
            agreed[:] = list(map(set(compress(keys, given.tolist())).__contains__, keys))
        kept = order[: _settle(rows, self._table, self._loose, agreed, order, twins, heads, links)]
        kept = kept[np.lexsort((claims[kept], -ends[kept], starts[kept]))]
        return kept, twins[kept]


@compiled
def _settle(
    rows: Ints,
    claims: Ints,
    loose: bool,
    agreed: Array,
    order: Ints,
    twins: Ints,
    heads: Ints,
    links: Ints,
) -> int:
    """Strongest first. Each character has a linked list of the rows that stand on it."""
    count, n_links = 0, 1
    for rank in range(len(order)):
        index = order[rank]
        start, end, own = rows[index, START], rows[index, END], rows[index, CLAIM]
        free, supported = True, claims[own, _LEADS] != 0
        for at in range(start, end):
            link = heads[at]
            while link:
                rival, link = links[link, 0], links[link, 1]
                first, last, other = rows[rival, START], rows[rival, END], rows[rival, CLAIM]
                same_span = first == start and last == end
                same_label = claims[own, _LABEL] == claims[other, _LABEL]
                same_source = claims[own, _RULE] == claims[other, _RULE]
                by_model = min(claims[own, _RULE], claims[other, _RULE]) < 0
                supported = supported or same_span
                if same_source and (by_model or (same_span and not same_label)):
                    continue
                if same_span and same_label and by_model:
                    twins[rival] = index
                elif by_model and agreed[index] and agreed[rival]:
                    continue
                if loose and by_model:
                    crossing = start < first < end < last or first < start < last < end
                    free = free and not (same_label or crossing)
                else:
                    free = free and claims[own, _LAYER] != claims[other, _LAYER]
            if not free:
                break
        if free and supported:
            for at in range(start, end):
                links[n_links, 0], links[n_links, 1] = index, heads[at]
                heads[at] = n_links
                n_links += 1
            order[count] = index
            count += 1
    return count
