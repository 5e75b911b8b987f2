"""Annotated documents as tokens, and their entities as ranges of those tokens."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Ints
from onoma.decoding.tagset import Pieces
from onoma.doc import Doc, Entity, labels_of
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.text.characters import HAN, MARK
from onoma.text.tokens import (
    END,
    GAP,
    NEW_LINE,
    START,
    Reading,
    Tokens,
    Unit,
    tokenise,
    with_given_tokens,
)

# Finer tokens are worth it once this share of entities starts or ends inside a word.
_OFF_EDGE_SHARE = 0.005


class Mention(NamedTuple):
    """A gold entity, in tokens."""

    pieces: Pieces
    label: str
    doc: Doc
    entity: Entity

    @property
    def start(self) -> int:
        return self.pieces[0][0]

    @property
    def end(self) -> int:
        return self.pieces[-1][1]

    def problem(self, kind: str, fault: str) -> Problem:
        return _problem(self.doc, self.entity, kind, fault)


class Aligned(NamedTuple):
    reading: Reading
    tokens: Tokens
    mentions: list[Mention]


def align(
    docs: Sequence[Doc], unit: Unit | None, on_problem: OnProblem, margin: int = 64
) -> Aligned:
    """Tokenise, in the `unit` that suits the data if none is given, and place each entity.

    Windows will overlap by `margin` tokens, or more if entities are long.
    """
    texts = [doc.text for doc in docs]
    cuts = [[edge for e in doc.entities for span in e.spans for edge in span] for doc in docs]
    bases = np.array([0, *map(len, texts)]).cumsum()[:-1]
    edges = np.array([edge for own in cuts for edge in own], np.int64)
    spans = (edges + bases.repeat([len(own) for own in cuts])).reshape(-1, 2)
    unit = unit or _best_unit(texts, spans)
    off_edge = _off_edge(tokenise(texts, unit), spans)
    tokens = tokenise(texts, unit, cuts)
    mentions = _mentions(docs, tokens, spans, off_edge, on_problem)
    if not mentions:
        raise OnomaError(
            f"{docs[0].origin.path + ': ' if docs[0].origin else ''}The training data has no "
            "entities, so there is nothing to learn. `onoma check` shows what was read."
        )
    line_breaks = (tokens.table[:, GAP] == NEW_LINE).cumsum()
    reading = Reading(
        unit=unit,
        margin=max(margin, 2 * max(m.end - m.start for m in mentions)),
        across_lines=any(line_breaks[m.end - 1] > line_breaks[m.start] for m in mentions),
        given_tokens="ignore",
        n_columns=max(len(doc.columns or ()) for doc in docs),
    )
    tokens = with_given_tokens(tokens, docs, reading)
    return Aligned(replace(reading, given_tokens=_role_of_tokens(docs)), tokens, mentions)


def _role_of_tokens(docs: Sequence[Doc]) -> str:
    n_tokens = sum(len(doc.tokens or ()) for doc in docs)
    n_entities = sum(len(doc.entities) for doc in docs if doc.tokens)
    if not n_tokens or not 0.98 * n_tokens <= n_entities <= n_tokens:
        return "limit"
    matching = sum(len({(e.start, e.end) for e in d.entities} & set(d.tokens or ())) for d in docs)
    if matching < 0.98 * n_tokens:
        return "limit"
    return "label" if len(labels_of(docs)) > 1 else "ignore"


def _best_unit(texts: Sequence[str], spans: Ints) -> Unit:
    words = tokenise(texts, "words")
    lost = _off_edge(words, spans).sum()
    tolerated = _OFF_EDGE_SHARE * len(spans)
    if lost <= tolerated:
        return "words"
    lost_by_parts = _off_edge(tokenise(texts, "parts"), spans).sum()
    chinese = (words.characters.kinds[words.table[:, START]] == HAN).mean() > 0.5
    if lost_by_parts > (tolerated if chinese else 0.2 * len(spans)):
        return "characters" if chinese else "characters-and-spaces"
    return "parts" if lost_by_parts < lost / 2 else "words"


def _off_edge(tokens: Tokens, spans: Ints) -> Ints:
    """Whether each span starts or ends inside a token."""
    if not len(tokens.table):
        return np.zeros(len(spans), np.bool_)
    around = tokens.table[(np.searchsorted(tokens.table[:, START], spans) - 1).clip(0)]
    inside: Ints = ((around[..., START] < spans) & (spans < around[..., END])).any(axis=1)
    return inside


def _mentions(
    docs: Sequence[Doc], tokens: Tokens, spans: Ints, off_edge: Ints, on_problem: OnProblem
) -> list[Mention]:
    table, kinds = tokens.table, tokens.characters.kinds
    firsts = np.searchsorted(table[:, START], spans[:, 0])
    stops = np.searchsorted(table[:, START], spans[:, 1])
    # Spaces that are tokens stay out of an entity's ends.
    is_space = np.append(table[:, START] > table[:, END], False)
    firsts, stops = firsts + is_space[firsts], stops - is_space[stops - 1]
    padded = (kinds[spans[:, 0]] < MARK) | (kinds[spans[:, 1] - 1] < MARK)
    placed = zip(firsts.tolist(), stops.tolist(), off_edge.tolist(), padded.tolist(), strict=True)
    mentions = []
    for doc in docs:
        known = set()
        given = {edge for span in doc.tokens or () for edge in span} if doc.entities else set()
        for entity in doc.entities:
            own = list(islice(placed, len(entity.spans)))
            pieces = _joined([(first, stop) for first, stop, _, _ in own if first < stop])
            if not pieces:
                on_problem(_problem(doc, entity, "blank", "is only white space, and is left out"))
                continue
            if len(pieces) < len(own):
                fault = "has fragments with only white space between, which are learned as one"
                on_problem(_problem(doc, entity, "touching-fragments", fault))
            elif any(inside for _, _, inside, _ in own):
                fault = "starts or ends inside a word, where tagging will not cut"
                on_problem(_problem(doc, entity, "inside-word", fault))
            elif given and not given.issuperset(edge for span in entity.spans for edge in span):
                fault = "starts or ends inside one of the document's own tokens"
                on_problem(_problem(doc, entity, "inside-word", fault))
            elif any(space for _, _, _, space in own):
                fault = "has white space at an edge, and is learned without it"
                on_problem(_problem(doc, entity, "padded", fault))
            if (pieces, entity.label) not in known:
                known.add((pieces, entity.label))
                mentions.append(Mention(pieces, entity.label, doc, entity))
    return mentions


def _joined(pieces: list[tuple[int, int]]) -> Pieces:
    joined = pieces[:1]
    for first, stop in pieces[1:]:
        joined.append((joined.pop()[0], stop) if first <= joined[-1][1] else (first, stop))
    return tuple(joined)


def _problem(doc: Doc, entity: Entity, kind: str, fault: str) -> Problem:
    return Problem(kind, f"The {entity.label} entity {entity.text!r} {fault}.", doc.place(entity))
