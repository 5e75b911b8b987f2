"""Natural text from the tokens of a tokenised file."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import add

from onoma.doc import Entity, Span

WORD = "WORD"
"""The label of a word in segmentation data."""

UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff65\U00020000-\U0003ffff"
"""Chinese characters, kana and full-width forms, as the inside of a character class."""

has_chinese = re.compile(f"[{UNSPACED}]").search
_CHARACTERS = tuple((index, index + 1) for index in range(1024))
_SPACES = re.compile(r"\s*")

Tokenised = tuple[str, tuple[Span, ...]]
"""A text and the spans of its tokens."""


def are_characters(words: Sequence[str]) -> bool:
    """Whether these are the single characters of a text, rather than words that are short."""
    text = "".join(words)
    return len(text) == len(words) and (" " in text or has_chinese(text) is not None)


def join_words(words: Sequence[str], characters: bool = False) -> Tokenised:
    """Joins words with a space, but Chinese with nothing.

    `characters` says that the file is character-level, which a sentence of digits cannot show.
    """
    text = "".join(words)
    chinese = not text.isascii() and has_chinese(text) is not None
    spaces_given = " " in text and " " in words
    if len(text) == len(words) and (characters or chinese or spaces_given):
        if len(text) <= len(_CHARACTERS):
            return text, _CHARACTERS[: len(text)]
        return space_words(words, [False] * len(words))
    if spaces_given:
        return space_words(words, [False] * len(words))
    if not chinese:
        return space_words(words, [True] * len(words))
    unspaced = [has_chinese(word) is not None for word in words]
    mostly_chinese = 3 * sum(unspaced) >= len(words)
    gaps = []
    for index, (left, right) in enumerate(pairwise(words)):
        if not mostly_chinese:
            gaps.append(not (unspaced[index] and unspaced[index + 1]))
        elif unspaced[index] or unspaced[index + 1] or len(left) == len(right) == 1:
            gaps.append(False)
        else:
            gaps.append(left[-1].isalnum() and right[0].isalnum())
    return space_words(words, [*gaps, False])


def space_words(words: Sequence[str], space_after: Sequence[bool]) -> Tokenised:
    """Joins words with a space after those marked, except the last."""
    pieces = [word + " " if gap else word for word, gap in zip(words, space_after, strict=True)]
    if pieces:
        pieces[-1] = words[-1]
    starts = list(accumulate(map(len, pieces), initial=0))
    return "".join(pieces), tuple(zip(starts, map(add, starts, map(len, words)), strict=False))


def align_words(words: Sequence[str], text: str) -> Tokenised | None:
    """Finds the words in their original text; None unless they spell it, white space aside."""
    spans = []
    position = 0
    for word in words:
        if not text.startswith(word, position):
            gap = _SPACES.match(text, position)
            position = gap.end() if gap else position
            if not text.startswith(word, position):
                return None
        spans.append((position, position + len(word)))
        position += len(word)
    return None if text[position:].strip() else (text, tuple(spans))


def word_entities(text: str, tokens: Sequence[Span]) -> list[Entity]:
    """An entity for each token that is not white space."""
    return [
        Entity(start, end, WORD, text[start:end])
        for start, end in tokens
        if not text[start:end].isspace()
    ]
