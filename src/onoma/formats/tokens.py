"""Natural text from the tokens of a tokenised file."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate
from operator import add

from onoma.doc import Entity, Span

WORD = "WORD"
"""The label of a word in segmentation data."""

UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff65\U00020000-\U0003ffff"
"""Chinese characters, kana and full-width forms, as the inside of a character class."""

has_chinese = re.compile(f"[{UNSPACED}]").search
_has_two_spaced = re.compile(f"[^{UNSPACED}][^{UNSPACED}]").search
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
    gaps = _gaps(words, characters)
    if not gaps and len(text := "".join(words)) == len(words) <= len(_CHARACTERS):
        return text, _CHARACTERS[: len(text)]
    return space_words(words, [index in gaps for index in range(len(words))])


def joined_text(words: Sequence[str], characters: bool = False) -> str:
    """The text that `join_words` gives, without the cost of the spans."""
    pieces = list(words)
    for index in _gaps(words, characters):
        pieces[index] += " "
    return "".join(pieces)


def _gaps(words: Sequence[str], characters: bool) -> Collection[int]:
    """Which of the words a space follows."""
    text = "".join(words)
    chinese = not text.isascii() and has_chinese(text) is not None
    if (len(text) == len(words) and (characters or chinese)) or (" " in text and " " in words):
        return ()
    if not chinese:
        return range(len(words) - 1)
    if not _has_two_spaced(text):  # So at least every other word is Chinese.
        return ()
    spaced = {index for index, word in enumerate(words) if not has_chinese(word)}
    if 3 * (len(words) - len(spaced)) < len(words):
        return {index for index in range(len(words) - 1) if index in spaced or index + 1 in spaced}
    return {
        index
        for index in spaced
        if index + 1 in spaced
        for left, right in [words[index : index + 2]]
        if not len(left) == len(right) == 1 and left[-1].isalnum() and right[0].isalnum()
    }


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
