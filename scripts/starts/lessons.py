"""Batches of sentences, real and varied, with spaCy's labels for each token."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Arrays, Ints
from onoma.text.tokens import START, tokenise
from onoma.text.windows import Sequences, segments
from starts.texts import Texts, Word

_BATCH_TOKENS = 2000
_SWAPPED_IN_ENTITY, _SWAPPED_ELSEWHERE = 0.5, 0.12
_NUMBERS = ("CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME")
# People type English in all these ways.
_CASES = {str: 80, str.lower: 15, str.title: 3, str.upper: 2}


class Lesson(NamedTuple):
    batch: Sequences
    tags: Arrays
    """For `entities` and for `words`: each token's label, and whether it starts or ends a span."""


class Course:
    def __init__(self, texts: Texts) -> None:
        self._sentences = texts.sentences
        self._groups = {word: group for group in texts.groups for word in group}
        words = [word for sentence in self._sentences for word in sentence]
        self._entities = _numbered({"", *(word.entity for word in words)})
        self._tags = _numbered({word.tag for word in words})
        self.n_tags = {"entities": 4 * len(self._entities), "words": 4 * len(self._tags)}

    def lessons(self, n_copies: int) -> list[Lesson]:
        """The sentences, and `n_copies` of them with other words, shuffled together."""
        chance = random.Random(0)
        copies = [self._varied(each, chance) for each in self._sentences * n_copies]
        sentences = self._sentences + copies
        chance.shuffle(sentences)
        size = _BATCH_TOKENS * 1000 // len(self._lesson(sentences[:1000]).batch.table)
        return [self._lesson(sentences[at : at + size]) for at in range(0, len(sentences), size)]

    def _varied(self, sentence: Sequence[Word], chance: random.Random) -> list[Word]:
        (case,) = chance.choices(list(_CASES), list(_CASES.values()))
        words = []
        for word in sentence:
            text, is_name = word.text, word.entity and word.entity not in _NUMBERS
            is_open = is_name or word.tag[0] in "NJV"  # Nouns, adjectives and verbs.
            share = _SWAPPED_IN_ENTITY if is_name else _SWAPPED_ELSEWHERE * is_open
            if chance.random() < share and (group := self._groups.get(text.lower())):
                new = chance.choice(group)
                text = new.upper() if text.isupper() else new.title() if text.istitle() else new
            text = case(text)
            words.append(word if text == word.text else replace(word, text=text))
        return words

    def _lesson(self, sentences: Sequence[Sequence[Word]]) -> Lesson:
        texts = ["".join([word.text + word.space for word in each]) for each in sentences]
        words = [word for sentence in sentences for word in sentence]
        tokens = tokenise(texts, "words")
        ends = np.cumsum([len(word.text) + len(word.space) for word in words])
        owners = ends.searchsorted(tokens.table[:, START], "right")
        entities = np.array([self._entities[word.entity] for word in words])[owners]
        spans = np.cumsum([not word.continues for word in words])[owners]
        tags = np.array([self._tags[word.tag] for word in words])[owners]
        return Lesson(
            Sequences(*tokens[:2], segments(tokens, across_lines=True)),
            {"entities": _placed(entities, spans) * (entities > 0), "words": _placed(tags, owners)},
        )


def _numbered(names: set[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(names))}


def _placed(labels: Ints, spans: Ints) -> Ints:
    edges = np.diff(spans, prepend=-1, append=-1) != 0
    return 4 * labels + 2 * edges[:-1] + edges[1:]
