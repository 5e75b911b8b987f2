"""The tokens that a network sees: Chinese characters, other words, and single symbols.

Training data is cut by the same rule as raw text, whatever tokens it came with, so the two always
agree. The data's own tokens only limit where entities may start and end.
"""

import zlib
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from onoma.arrays import Array, Ints, compiled
from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.text.characters import (
    DIGIT,
    HAN,
    LINE_BREAK,
    LOWER,
    MARK,
    SPACE,
    UPPER,
    Characters,
    normalise,
)

Unit = Literal["words", "parts", "characters", "characters-and-spaces"]
"""`parts` also cuts words where letters meet digits, and before a capital: New|York|2."""
_UNITS = {"words": 0, "parts": 1, "characters": 2, "characters-and-spaces": 3}

# The columns of `Tokens.table`. Extra input columns follow, as hashes of their values.
START, END, GAP, JOINED, N_FIELDS = range(5)
# What lies before a token.
NO_GAP, SPACE_GAP, WRAPPED_LINE, NEW_LINE, NEW_TEXT = range(5)

# A line this wide (a Chinese character counts twice) may have been broken only to fit the page.
_WRAP_WIDTH = 40
_NO_CUTS = np.zeros(0, np.bool_)


class Reading(msgspec.Struct, frozen=True):
    """How text is cut up for one model."""

    unit: Unit
    margin: int
    """The tokens by which a window overlaps each neighbour."""
    across_lines: bool
    """Whether entities may run over any line break, not only that of a wrapped line."""
    given_tokens: Literal["limit", "label", "ignore"] = "limit"
    """A document's own tokens limit where entities start and end; or each is to get one label, as
    in part-of-speech tagging; or they are ignored, because finding them is the task."""
    n_columns: int = 0


class Tokens(NamedTuple):
    """The tokens of many texts, end to end."""

    characters: Characters
    table: Ints
    """[tokens, fields]. JOINED is -1 where a token starts one of the data's own tokens, 1 where
    it continues one, and 0 where the data has none to go by.

    A space that is a token runs backwards, from the next token's start to the previous one's end,
    so that an entity that starts or ends on it comes out trimmed.
    """
    text_starts: Ints
    """[texts + 1]: where each text starts among the characters."""


def tokenise(
    texts: Sequence[str], unit: Unit, cuts: Sequence[Sequence[int]] | None = None
) -> Tokens:
    """Cut the texts into tokens, and also at the offsets that `cuts` gives for each."""
    characters = normalise("".join(texts))
    text_starts = np.array([0, *accumulate(map(len, texts))])
    size = len(characters.kinds)
    forced = _NO_CUTS
    if cuts is not None:
        forced = np.zeros(size + 1, np.bool_)
        bases = text_starts.tolist()
        forced[[base + at for base, own in zip(bases, cuts, strict=False) for at in own]] = True
    table = np.zeros((size, N_FIELDS), np.int32)
    count = _cut(characters.folded, characters.kinds, text_starts, _UNITS[unit], forced, table)
    return Tokens(characters, table[:count], text_starts)


def script_shares(tokens: Tokens) -> tuple[float, float]:
    """The shares of the tokens that are Chinese characters, and that are words of letters."""
    kinds = tokens.characters.kinds[tokens.table[:, START]]
    return float((kinds == HAN).mean()), float(np.isin(kinds, (LOWER, UPPER)).mean())


def read_tokens(items: Sequence[str | Doc], reading: Reading) -> Tokens:
    """Tokenise texts or documents as a model asks."""
    texts = [item for item in items if isinstance(item, str)]
    if len(texts) == len(items) and not reading.n_columns:
        return tokenise(texts, reading.unit)
    docs = [item if isinstance(item, Doc) else Doc(item) for item in items]
    cuts = None
    if reading.given_tokens == "label":
        cuts = [[start for start, _ in doc.tokens or ()] for doc in docs]
    return with_given_tokens(
        tokenise([doc.text for doc in docs], reading.unit, cuts), docs, reading
    )


def with_given_tokens(tokens: Tokens, docs: Sequence[Doc], reading: Reading) -> Tokens:
    """Note which tokens the documents' own tokens join, and add their extra input columns."""
    n_columns = reading.n_columns
    if not n_columns and (reading.given_tokens == "ignore" or not any(d.tokens for d in docs)):
        return tokens
    table = np.pad(tokens.table, ((0, 0), (0, n_columns)))
    firsts = np.searchsorted(table[:, END], tokens.text_starts, "right").tolist()
    for doc, base, first, last in zip(docs, tokens.text_starts, firsts, firsts[1:], strict=False):
        if first < last and n_columns and len(doc.columns or ()) != n_columns:
            raise OnomaError(
                f"{doc.place() or repr(doc.text[:30])}: The model takes {n_columns} extra input "
                f"column(s), but this text has {len(doc.columns or ())}. "
                "Give a column file, and name each column with --feature-column."
            )
        if first == last or not doc.tokens:
            continue
        if len(doc.tokens) == len(doc.text) and not n_columns and reading.given_tokens == "limit":
            continue  # Single characters limit nothing.
        own = table[first:last]
        given = np.array(doc.tokens) + base
        owners = (np.searchsorted(given[:, 0], own[:, START], "right") - 1).clip(0)
        if reading.given_tokens != "ignore":
            inside = (owners[1:] == owners[:-1]) & (own[1:, START] < given[owners[1:], 1])
            spaces = own[:, START] > own[:, END]
            own[:, JOINED] = np.where(np.append(False, inside & ~spaces[:-1]), 1, -1) * ~spaces
        for index, column in enumerate((doc.columns or ())[:n_columns]):
            if len(column) != len(given):
                raise OnomaError(
                    f"{doc.place() or repr(doc.text[:30])}: An extra column has {len(column)} "
                    f"values for {len(given)} tokens."
                )
            hashes = [zlib.crc32(value.encode(errors="replace")) >> 1 | 1 for value in column]
            own[:, N_FIELDS + index] = np.array(hashes)[owners]
    return tokens._replace(table=table)


@compiled
def _cut(folded: Ints, kinds: Ints, text_starts: Ints, unit: int, forced: Array, out: Ints) -> int:
    count = 0
    for text in range(len(text_starts) - 1):
        stop = text_starts[text + 1]
        gap, previous, line_width = NEW_TEXT, 0, 0
        for at in range(text_starts[text], stop):
            kind = kinds[at]
            if kind == LINE_BREAK:
                if folded[at] == 13 and at + 1 < stop and folded[at + 1] == 10:
                    continue
                wrapped = line_width >= _WRAP_WIDTH and LOWER <= previous <= HAN
                gap = max(gap, WRAPPED_LINE if wrapped else NEW_LINE)
                line_width = 0
                continue
            line_width += 2 if kind == HAN else 1
            if kind == SPACE:
                gap = max(gap, SPACE_GAP)
            elif kind == MARK and gap == NO_GAP:
                out[count - 1, END] = at + 1
            elif kind >= LOWER:
                runs_on = gap == NO_GAP and unit < 2 and kind <= DIGIT and previous <= DIGIT
                if runs_on:
                    if unit == 1 and kind != previous and not (previous == UPPER and kind == LOWER):
                        runs_on = False
                    if len(forced) and forced[at]:
                        runs_on = False
                    if folded[at] == 110 and at + 2 < stop and folded[at + 1] == 39:
                        # Corpora write do|n't, but Ann|'s.
                        runs_on = runs_on and folded[at + 2] != 116
                if not runs_on:
                    if unit == 3 and NO_GAP < gap < NEW_LINE:
                        out[count, START], out[count, END] = at, out[count - 1, END]
                        count += 1
                    out[count, START], out[count, GAP] = at, gap
                    count += 1
                out[count - 1, END] = at + 1
                gap, previous = NO_GAP, kind
    return count
