"""Normalising that maps one code point to one, so that offsets never move."""

import unicodedata
from typing import NamedTuple

import numpy as np

from onoma.arrays import Ints

# Kinds of character. Those from LOWER on are visible; those up to DIGIT run together into words.
SPACE, LINE_BREAK, INVISIBLE, MARK, LOWER, UPPER, DIGIT, HAN, SYMBOL = range(1, 10)

_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "THAI", "LAO", "YI ")
_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"

# Filled as characters are first met: describing all of Unicode would take a second.
_cased = np.zeros(0x110000, np.uint32)
_folded = np.zeros(0x110000, np.uint32)
_kinds = np.zeros(0x110000, np.uint8)


class Characters(NamedTuple):
    """Arrays as long as the text."""

    cased: Ints
    """Code points with width and accents removed."""
    folded: Ints
    """The same in lower case, with every digit as 0."""
    kinds: Ints
    given: Ints
    """The code points as they came."""


def normalise(text: str) -> Characters:
    codes, kinds = codes_and_kinds(text)
    return Characters(_cased.take(codes), _folded.take(codes), kinds, codes)


def codes_and_kinds(text: str) -> tuple[Ints, Ints]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds.take(codes)
    if np.count_nonzero(kinds) < len(kinds):
        for code in set(codes[kinds == 0].tolist()):
            _describe(code)
        kinds = _kinds.take(codes)
    return codes, kinds


def _describe(code: int) -> None:
    character = chr(code)
    kind = _kind(character)
    plain = unicodedata.normalize("NFKD", character).replace("’", "'").replace("‘", "'")
    if kind >= LOWER and not plain.isspace() and all(map(unicodedata.combining, plain[1:])):
        character = plain[0]
    _cased[code] = ord(character)
    _folded[code] = ord("0" if kind == DIGIT else character.lower()[0])
    _kinds[code] = kind  # Last, because other threads take it to mean that the rest is ready.


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in _LINE_BREAKS:
        return LINE_BREAK
    if character.isspace() or character == "\u200b":
        return SPACE
    if category in ("Cc", "Cf"):
        return INVISIBLE
    if category[0] == "M":
        return MARK
    if category == "Nd":
        return DIGIT
    if "\U00020000" <= character < "\U00040000":
        return HAN  # Including the ideographs that are newer than this Python.
    if category[0] == "L" or character == "〇":
        if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            return HAN
        return UPPER if category in ("Lu", "Lt") else LOWER
    return SYMBOL
