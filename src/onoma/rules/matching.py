"""Finding every match of every rule in a batch of texts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

import numpy as np

from onoma.arrays import Array, Ints
from onoma.rules.book import Entries, Options, Rule
from onoma.rules.pack import Validator
from onoma.rules.patterns import compile_pattern, matches
from onoma.text.automaton import Automaton
from onoma.text.views import COLLAPSE, DROP, KEEP, Batch, Folding, plain

START, END, CLAIM = range(3)
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


class Claim(NamedTuple):
    """One of the labels that one rule gives."""

    rule: Rule
    label: str
    leads: bool
    """Whether it is the first of its list. The others stand only on an entity's span."""


class Matches(NamedTuple):
    rows: Ints
    """[matches, 3]: start and end in the batch, and the number of the claim."""
    values: Array
    """[matches], of objects."""

    def take(self, which: Array) -> "Matches":
        return Matches(self.rows[which], self.values[which])


class Matcher:
    """Rules that see the text alike share one view of it, and one automaton."""

    def __init__(self, rules: Sequence[Rule], validators: Mapping[str, Validator]) -> None:
        self.claims: list[Claim] = []
        lists: dict[tuple[Folding, bool], list[tuple[int, Entries]]] = defaultdict(list)
        self._patterns: dict[Folding, list[_Pattern]] = defaultdict(list)
        for rule in rules:
            options = rule.options
            for entries in rule.entries:
                key = _folding(options, COLLAPSE), options.whole_words is not False
                lists[key] += [(claim, entries) for claim in self._claim(rule, entries.labels)]
            if rule.regex:
                groups = [(group.number, self._claim(rule, group.labels)) for group in rule.groups]
                folding = _folding(options, KEEP)._replace(case=False)
                self._patterns[folding].append(_Pattern(rule, groups))
        self._dictionaries = [_Dictionary(parts, *key) for key, parts in lists.items()]
        names = [claim.rule.options.validator for claim in self.claims]
        self._validators = [validators[name] if name else None for name in names]
        self._checked = np.array([name is not None for name in names], np.bool_)

    def __call__(self, batch: Batch) -> Matches:
        found = [dictionary(batch) for dictionary in self._dictionaries]
        for folding, patterns in self._patterns.items():
            view = batch.view(folding)
            texts = batch.texts if folding == Folding() else view.texts()
            placed = [pair for pair in zip(view.starts.tolist(), texts, strict=False) if pair[1]]
            rows = _rows([number for pattern in patterns for number in pattern(placed)], 4)
            rows[:, START] = view.positions[rows[:, START]]
            rows[:, END] = view.positions[rows[:, END] - 1] + 1
            if rows[:, -1].any():
                whole = batch.word_edges()[rows[:, :CLAIM]].all(axis=1)
                rows = rows[whole | (rows[:, -1] == 0)]
            found.append(Matches(rows[:, :-1], np.empty(len(rows), object)))
        if len(found) != 1:
            found.append(Matches(_rows([], 3), np.empty(0, object)))
            found = [Matches(*map(np.concatenate, zip(*found, strict=True)))]
        return self._validated(found[0], batch.whole) if self._checked.any() else found[0]

    def _claim(self, rule: Rule, labels: Sequence[str]) -> range:
        self.claims += [Claim(rule, label, not rank) for rank, label in enumerate(labels)]
        return range(len(self.claims) - len(labels), len(self.claims))

    def _validated(self, found: Matches, whole: str) -> Matches:
        kept = np.ones(len(found.rows), np.bool_)
        which = np.flatnonzero(self._checked[found.rows[:, CLAIM]])
        for index, (start, end, claim) in zip(
            which.tolist(), found.rows[which].tolist(), strict=True
        ):
            found.values[index] = value = self._validators[claim](plain(whole[start:end]))
            kept[index] = value is not None or self.claims[claim].rule.options.keep_invalid
        return found.take(kept)


class _Dictionary:
    def __init__(self, parts: list[tuple[int, Entries]], folding: Folding, words: bool) -> None:
        parts = parts + [(claim, _other_forms(entries)) for claim, entries in parts]
        texts = [text for _, entries in parts for text in entries.texts]
        self._automaton = Automaton(texts, folding, whole_words=words)
        claims, sizes = zip(*((claim, len(part.texts)) for claim, part in parts), strict=True)
        self._claims = np.repeat(claims, sizes)
        values = (entries.values or [None] * len(entries.texts) for _, entries in parts)
        self._values = np.fromiter(chain.from_iterable(values), object, len(texts))

    def __call__(self, batch: Batch) -> Matches:
        rows = self._automaton(batch)
        values = self._values[rows[:, CLAIM]]
        rows[:, CLAIM] = self._claims[rows[:, CLAIM]]
        return Matches(rows, values)


class _Pattern:
    def __init__(self, rule: Rule, groups: list[tuple[int, range]]) -> None:
        self._rule, self._groups = rule, groups
        self._pattern = compile_pattern(rule.regex, rule.options)
        self._words = bool(rule.options.whole_words)

    def __call__(self, placed: list[tuple[int, str]]) -> Iterator[int]:
        """Start, end, claim and `whole_words` of each capture, less white space at its edges."""
        for base, text in placed:
            for match in matches(self._pattern, text, self._rule):
                for group, claims in self._groups:
                    for start, end in match.spans(group):
                        piece = text[start:end].lstrip()
                        start, end = end - len(piece), end - len(piece) + len(piece.rstrip())
                        for claim in claims if piece else ():
                            yield from (base + start, base + end, claim, self._words)


def _other_forms(entries: Entries) -> Entries:
    """An accented letter may be one code point or two, in an entry and in a text alike."""
    found = [
        (other, index)
        for form in _FORMS
        for index, text in enumerate(entries.texts)
        if not text.isascii() and (other := normalize(form, text)) != text
    ]
    values = [entries.values[index] for _, index in found if entries.values]
    return Entries(entries.labels, [text for text, _ in found], values)


def _folding(options: Options, spaces: int) -> Folding:
    return Folding(
        options.ignore_case, options.ignore_width, DROP if options.ignore_spaces else spaces
    )


def _rows(numbers: list[Any], width: int) -> Ints:
    return np.array(numbers, np.int64).reshape(-1, width)
