"""Texts as rules see them: blind to case, width or spaces, with a way back to the offsets."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from onoma.arrays import Array, Ints, compiled
from onoma.text.characters import DIGIT, INVISIBLE, LOWER, MARK, codes_and_kinds

# What becomes of white space. The latter two also drop invisible characters.
KEEP, COLLAPSE, DROP = range(3)

_WIDE_OR_NARROW = (0x3000, *range(0xFF01, 0xFFEF))
_CASED = (range(0x2E00), range(0xA640, 0xABC0), range(0xFF21, 0xFF3B))
WIDTHS = {
    code: int(parts[1], 16)
    for code in _WIDE_OR_NARROW
    if (parts := unicodedata.decomposition(chr(code)).split())
} | {ord("’"): ord("'"), ord("‘"): ord("'")}
"""The ordinary form of each full-width or half-width character, for `str.translate`."""


class Folding(NamedTuple):
    case: bool = False
    width: bool = False
    spaces: int = KEEP


class View(NamedTuple):
    codes: Ints
    positions: Ints
    """Where each code point stands in the original texts, laid end to end."""
    starts: Ints
    """[texts + 1]: where each text starts among `codes`."""

    def texts(self) -> list[str]:
        whole = self.codes.tobytes().decode("utf-32-le", "surrogatepass")
        edges = self.starts.tolist()
        return [whole[start:end] for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


class Batch:
    """Texts laid end to end, as `Tokens` lays them."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.whole = "".join(texts)
        self.starts = np.zeros(len(texts) + 1, np.int64)
        np.fromiter(map(len, texts), np.int64, len(texts)).cumsum(out=self.starts[1:])
        self._codes, self.kinds = codes_and_kinds(self.whole)

    def view(self, folding: Folding) -> View:
        size, table = len(self._codes), _table(folding.case, folding.width)
        out = View(np.empty(size, np.uint32), np.empty(size, np.int32), self.starts.copy())
        count = _fold(self._codes, self.kinds, table, folding.spaces, self.starts, *out)
        return View(out.codes[:count], out.positions[:count], out.starts)

    def word_edges(self) -> Array:
        """[characters + 1]: False before each character that continues a word or a number."""
        edges = np.ones(len(self.kinds) + 1, np.bool_)
        _mark_words(self.kinds, edges)
        edges[self.starts] = True
        return edges


def plain(text: str) -> str:
    """In ordinary width, with each run of white space as one space."""
    return " ".join(text.translate(WIDTHS).split())


@cache
def _table(case: bool, width: bool) -> Ints:
    """One code point for one, unlike `str.lower`, which makes two of İ."""
    table = np.arange(0x10000, dtype=np.uint32)
    if case:
        for code in chain(*_CASED):
            folded = chr(code).casefold()
            table[code] = ord(folded if len(folded) == 1 else chr(code).lower()[0])
    if width:
        table[list(WIDTHS)] = table[list(WIDTHS.values())]
    return table


@compiled
def _fold(
    codes: Ints,
    kinds: Ints,
    table: Ints,
    spaces: int,
    starts: Ints,
    out: Ints,
    positions: Ints,
    out_starts: Ints,
) -> int:
    count = 0
    for text in range(len(starts) - 1):
        in_gap = False
        for at in range(starts[text], starts[text + 1]):
            code = codes[at]
            if spaces == KEEP or kinds[at] > INVISIBLE:
                out[count], in_gap = table[code] if code < len(table) else code, False
            elif spaces == DROP or in_gap or kinds[at] == INVISIBLE:
                continue
            else:
                out[count], in_gap = 32, True
            positions[count] = at
            count += 1
        out_starts[text + 1] = count
    return count


@compiled
def _mark_words(kinds: Ints, edges: Array) -> None:
    in_word = False
    for at in range(len(kinds)):
        if kinds[at] != INVISIBLE:  # A soft hyphen does not end a word.
            lettered: bool = LOWER <= kinds[at] <= DIGIT or (in_word and kinds[at] == MARK)
            edges[at], in_word = not (in_word and lettered), lettered
        elif in_word and at + 1 < len(kinds):
            edges[at] = not LOWER <= kinds[at + 1] <= DIGIT
