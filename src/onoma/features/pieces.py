"""Tokens as the subword pieces of a language model.

Each token is encoded on its own and gets at least one piece. So offsets never pass through the
language model's tokenizer, and nothing that it normalises or does not know can move them.
"""

import unicodedata
from functools import lru_cache
from itertools import chain

import numpy as np

from onoma.arrays import Arrays, Ints
from onoma.text.characters import Characters
from onoma.text.tokens import GAP
from onoma.text.windows import Sequences, window_size, windows

MARGIN = 40
"""Of windows, in tokens: small enough that a window's pieces usually fit in one row."""
ROUNDING = 4
"""When tagging, each row is padded to a multiple of this."""

_MOST_LETTERS = 64
_MOST_PIECES = 16
_WORD_MARKS = ("▁", "Ġ")


class Pieces:
    def __init__(self, arrays: Arrays) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._marks = {self._tokenizer.token_to_id(mark) for mark in _WORD_MARKS}
        self._opening: list[int] = arrays["opening"].tolist()
        self._closing: list[int] = arrays["closing"].tolist()
        self._unknown = int(arrays["unknown"][0])
        self._by_last = bool(arrays["by_last"][0])
        positions = int(arrays["positions"][0]) // ROUNDING * ROUNDING
        room = positions - len(self._opening) - len(self._closing)
        self._margin = room // window_size(1)
        self._encoded = lru_cache(maxsize=1 << 16)(self._encode)

    def __call__(self, batch: Sequences) -> Arrays:
        """`pieces` is [rows, steps], and `cells` says where in it each token's state is found.

        A sequence with more pieces than the model has positions takes several overlapping rows.
        """
        encoded = self.of_tokens(batch.characters, batch.table)
        flat = list(chain.from_iterable(encoded))
        edges = np.array([0, *map(len, encoded)]).cumsum()
        stretches = windows(edges[batch.offsets], self._margin)
        stretches = stretches[stretches[:, 2].argsort()]
        lengths = stretches[:, 1] + len(self._opening) + len(self._closing)
        grid = np.full((len(lengths), lengths.max()), self._unknown)
        for row, (first, length) in zip(grid, stretches[:, :2].tolist(), strict=True):
            own = [*self._opening, *flat[first : first + length], *self._closing]
            row[: len(own)] = own
        anchors = edges[1:] - 1 if self._by_last else edges[:-1]
        rows = stretches[:, 2].searchsorted(anchors, "right") - 1
        cells = rows * grid.shape[1] + anchors - stretches[rows, 0] + len(self._opening)
        return {"pieces": grid, "lengths": lengths, "cells": cells}

    def of_tokens(self, characters: Characters, table: Ints) -> list[list[int]]:
        given = characters.given
        return [
            self._encoded(given[start : min(end, start + _MOST_LETTERS)].tobytes(), gap > 0)
            for start, end, gap in table[:, : GAP + 1].tolist()
        ]

    def _encode(self, codes: bytes, spaced: bool) -> list[int]:
        token = "".join(filter(str.isprintable, codes.decode("utf-32-le", "surrogatepass")))
        ids = self._ids(" " * spaced + unicodedata.normalize("NFC", token))
        if self._unknown in ids:  # Chinese BERT, for one, knows no capital letters.
            plain = self._ids(" " * spaced + unicodedata.normalize("NFKC", token).lower())
            ids = ids if self._unknown in plain else plain
        return ids[:_MOST_PIECES] or [self._unknown]

    def _ids(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [piece for piece in ids if piece not in self._marks]
