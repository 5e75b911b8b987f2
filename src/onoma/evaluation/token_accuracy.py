"""The share of tokens that would get the right tag in BIO."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

import msgspec

from onoma.doc import Doc, Entity, Span
from onoma.evaluation.counts import ratio
from onoma.evaluation.matching import Matched

# A score must not move with the model, so this is not the model's tokeniser.
_TOKEN = re.compile(r"[^\W\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]+|\S")


class TokenCounts(msgspec.Struct, frozen=True):
    total: int
    correct: int

    @property
    def accuracy(self) -> float:
        return ratio(self.correct, self.total)


def count_tokens(documents: Iterable[Matched]) -> TokenCounts:
    total = wrong = 0
    for matched in documents:
        tokens = tokens_of(matched.doc)
        total += len(tokens)
        if tokens and not matched.is_perfect:
            starts, ends = zip(*tokens, strict=True)
            gold = _tags(matched.only_gold, starts, ends)
            predicted = _tags(matched.only_predicted, starts, ends)
            wrong += len({index for index, _, _ in gold ^ predicted})
    return TokenCounts(total, total - wrong)


def tokens_of(doc: Doc) -> Sequence[Span]:
    """The data's own tokens, or else Chinese characters, other words and single symbols."""
    if doc.tokens is not None:
        return doc.tokens
    return [match.span() for match in _TOKEN.finditer(doc.text)]


def has_plain_tags(doc: Doc) -> bool:
    """Whether each token is one entity, as with parts of speech."""
    tokens = doc.tokens or ()
    return len(tokens) == len(doc.entities) and all(
        entity.spans == (tuple(token),) for entity, token in zip(doc.entities, tokens, strict=True)
    )


def _tags(
    entities: Iterable[Entity], starts: Sequence[int], ends: Sequence[int]
) -> set[tuple[int, str, bool]]:
    """The token, the label, and whether the token begins the entity."""
    tags = set()
    for entity in entities:
        first = bisect_right(ends, entity.start)
        for start, end in entity.spans:
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                tags.add((index, entity.label, index == first))
    return tags
