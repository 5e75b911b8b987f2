"""Documents in sizes that suit training, and a development slice where none was given."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from onoma.doc import Doc, Origin

_LONGEST = 600
# Best first: a line's end, a sentence's, a clause's, a word's, and anywhere.
_BREAKS = [
    re.compile(rule) for rule in (r"\n", r"[。！？]|[.!?]\s", r"[，；]|[,;]\s", r"\s", r"(?s).")
]
_DEV_SHARE = 0.1
_MOST_DEV = 1000
_FEWEST_TO_SPLIT = 20


def shortened(docs: Sequence[Doc]) -> list[Doc]:
    """Cut long documents between entities, at the most natural places."""
    return [
        piece for doc in docs for piece in (_pieces(doc) if len(doc.text) > _LONGEST else [doc])
    ]


def hold_out(docs: Sequence[Doc], seed: int) -> tuple[list[Doc], list[Doc]]:
    """Set a tenth aside. Repeats stay together, and every label stays in the training part."""
    if len(docs) < 50:
        docs = shortened(docs)
    copies: dict[str, list[Doc]] = {}
    for doc in docs:
        copies.setdefault(doc.text, []).append(doc)
    texts = list(copies)
    wanted = min(int(len(texts) * _DEV_SHARE), _MOST_DEV) if len(texts) >= _FEWEST_TO_SPLIT else 0
    remaining = Counter(entity.label for doc in docs for entity in doc.entities)
    kept_at_least = {label: min(count, 3) for label, count in remaining.items()}
    held: set[str] = set()
    for index in np.random.default_rng(seed).permutation(len(texts)):
        if len(held) == wanted:
            break
        own = Counter(entity.label for doc in copies[texts[index]] for entity in doc.entities)
        if all(remaining[label] - count >= kept_at_least[label] for label, count in own.items()):
            remaining -= own
            held.add(texts[index])
    dev = [doc for doc in docs if doc.text in held]
    if not any(doc.entities for doc in dev):
        return list(docs), []
    return [doc for doc in docs if doc.text not in held], dev


def _pieces(doc: Doc) -> Iterator[Doc]:
    inside = np.zeros(len(doc.text) + 1, np.bool_)
    tokens = doc.tokens or ()
    for start, end in [*((entity.start, entity.end) for entity in doc.entities), *tokens]:
        inside[start + 1 : end] = True
    cuts = [0]
    while len(doc.text) - cuts[-1] > _LONGEST:
        cuts.append(_next_cut(doc.text, inside, cuts[-1]))
    entity_starts = [entity.start for entity in doc.entities]
    token_starts = [start for start, _ in tokens]
    for start, end in pairwise([*cuts, len(doc.text)]):
        own = doc.entities[bisect_left(entity_starts, start) : bisect_left(entity_starts, end)]
        first, last = bisect_left(token_starts, start), bisect_left(token_starts, end)
        origin = doc.origin
        if origin and origin.entity_lines:
            lines = origin.entity_lines
            moved = {
                (e.start - start, e.end - start): lines.get((e.start, e.end), origin.line)
                for e in own
            }
            origin = Origin(origin.path, origin.line, moved)
        yield Doc(
            doc.text[start:end],
            [
                replace(
                    entity,
                    start=entity.start - start,
                    end=entity.end - start,
                    fragments=tuple((a - start, b - start) for a, b in entity.fragments),
                )
                for entity in own
            ],
            tokens=doc.tokens and [(a - start, b - start) for a, b in tokens[first:last]],
            columns=doc.columns and [column[first:last] for column in doc.columns],
            origin=origin,
        )


def _next_cut(text: str, inside: np.ndarray, start: int) -> int:
    for rule in _BREAKS:
        ends = [match.end() for match in rule.finditer(text, start + 50, start + _LONGEST)]
        if free := [end for end in ends if not inside[end]]:
            return free[-1]
    return next(end for end in range(start + _LONGEST, len(text) + 1) if not inside[end])
