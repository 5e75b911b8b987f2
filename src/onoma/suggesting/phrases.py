"""What a text has to teach: its tokens and pairs of tokens, and a model's doubt about each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onoma.arrays import Floats, Ints
from onoma.doc import Doc
from onoma.features.hashing import SEED, hash_spans
from onoma.text.tokens import GAP, NEW_TEXT, START, Tokens, tokenise

N_KEYS = 1 << 22
"""Phrases are hashed to this many keys, so that a table of them never grows."""

# A model has no doubts about a name that it wholly overlooks, so each token gets this share of the
# mean doubt. If the model doubts nothing, all get the least.
_OVERLOOKED, _LEAST = 0.2, 1e-9


class Phrases(NamedTuple):
    """The distinct phrases of each document, end to end."""

    keys: Ints
    doubts: Floats
    edges: Ints
    """[documents + 1]: where each document's phrases begin."""


def phrases_of(docs: Sequence[Doc]) -> Phrases:
    """The documents' entities are a model's candidates."""
    tokens = tokenise([doc.text for doc in docs], "words")
    characters, table = tokens.characters, tokens.table
    single = np.empty(len(table), np.uint32)
    hash_spans(characters.folded, characters.kinds, table, SEED, single)
    follows = table[:, GAP] != NEW_TEXT
    paired = (np.roll(single, 1) * follows * np.uint32(0x9E3779B1)) ^ (single >> 3)
    doubts = _doubts(docs, tokens)
    doubts = np.append(doubts, (doubts + np.roll(doubts, 1) * follows) / 2)
    owners = tokens.text_starts.searchsorted(table[:, START], "right") - 1
    cells = (owners * N_KEYS + np.stack([single, paired]) % N_KEYS).ravel()
    cells, places, counts = np.unique(cells, return_inverse=True, return_counts=True)
    edges = cells.searchsorted(np.arange(len(docs) + 1) * N_KEYS)
    return Phrases(cells % N_KEYS, np.bincount(places, doubts) / counts, edges)


def _doubts(docs: Sequence[Doc], tokens: Tokens) -> Floats:
    """For each token, its share of the variance of each candidate that covers it."""
    candidates = [
        (base + entity.start, base + entity.end, entity.score or 0)
        for doc, base in zip(docs, tokens.text_starts.tolist(), strict=False)
        for entity in doc.entities
    ]
    starts, ends, scores = np.array(candidates).reshape(-1, 3).T
    places, size = tokens.table[:, START], len(tokens.table)
    firsts = (places.searchsorted(starts, "right") - 1).clip(0)
    stops = np.maximum(places.searchsorted(ends), firsts + 1)
    shares = scores * (1 - scores) / (stops - firsts)
    steps = np.bincount(firsts, shares, size + 2) - np.bincount(stops, shares, size + 2)
    doubts: Floats = steps.cumsum(dtype=float)[:size].clip(0)
    doubts += _OVERLOOKED * doubts.sum() / max(size, 1) + _LEAST
    return doubts
