"""The ways that files spell tags, and the reading of one column of them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum

from onoma import schemes
from onoma.formats.problems import ILL_FORMED_TAGS
from onoma.formats.source import Source, excerpt
from onoma.formats.tokens import WORD
from onoma.schemes import LETTERS, OUTSIDE, Run, UnknownTagError

UNNAMED = "ENTITY"
"""The label of entities in a file whose tags are only B, I and O."""

_SAMPLE_SENTENCES = 100
_PREFIXED = re.compile(f"([{LETTERS}])[-_](.+)", re.IGNORECASE | re.ASCII)
_SUFFIXED = re.compile(f"(.+)[-_]([{LETTERS}])")
_NEARLY_PREFIXED = re.compile(r"[A-Z]-.*|[BI]_.*")


class Spelling(Enum):
    """Each value is what a message shows as an example."""

    PREFIX = "O, B-PER and I-PER"
    SUFFIX = "O, PER-B and PER-I"
    LETTER = "O, B and I"
    SEGMENT = "B, M, E and S"
    LABEL = "O and PER"
    PLAIN = "NOUN and VERB"


def recognise_spelling(cells: Sequence[str]) -> Spelling:
    """A stray cell does not change the answer, so that it is refused when its line is read."""
    counts = Counter(cell.strip() for cell in cells)

    def count(test: Callable[[str], object]) -> int:
        return sum(number for cell, number in counts.items() if test(cell))

    total, outside = len(cells), counts[OUTSIDE] + counts["o"]
    prefixed = count(lambda cell: _PREFIXED.fullmatch(cell) or _NEARLY_PREFIXED.fullmatch(cell))
    suffixed = count(_SUFFIXED.fullmatch)
    letters = count(set(LETTERS).__contains__)
    if 2 * (max(prefixed, suffixed) + outside) >= total:
        if suffixed > max(prefixed, letters):
            return Spelling.SUFFIX
        if prefixed > letters // 10 or outside == total:
            return Spelling.PREFIX
    if letters and 10 * (letters + outside) >= 9 * total:
        return Spelling.LETTER if outside else Spelling.SEGMENT
    return Spelling.LABEL if 4 * counts[OUTSIDE] >= total else Spelling.PLAIN


class _StandardTags(dict[str, str]):
    """Maps a file's tags to the form `B-PER`, working each out once."""

    def __init__(self, spelling: Spelling, names: Sequence[str] | None) -> None:
        self.spelling = spelling
        self.names = {str(number): name for number, name in enumerate(names or ())}

    def __missing__(self, cell: str) -> str:
        tag = cell.strip()
        standard = self._standard(self.names.get(tag, "") if self.names else tag)
        if not standard or not standard.isprintable():
            raise UnknownTagError(cell)
        self[cell] = standard
        return standard

    def _standard(self, tag: str) -> str | None:
        if self.spelling is Spelling.PLAIN:
            return OUTSIDE if tag == "_" else tag and f"S-{tag}"
        if tag in (OUTSIDE, "o"):
            return OUTSIDE
        if self.spelling is Spelling.LABEL:
            return (tag and not _NEARLY_PREFIXED.fullmatch(tag) and f"I-{tag}") or None
        if self.spelling is Spelling.PREFIX:
            match = _PREFIXED.fullmatch(tag)
            return match and f"{match[1].upper()}-{match[2]}"
        if self.spelling is Spelling.SUFFIX:
            match = _SUFFIXED.fullmatch(tag)
            return match and f"{match[2]}-{match[1]}"
        label = WORD if self.spelling is Spelling.SEGMENT else UNNAMED
        return f"{tag}-{label}" if len(tag) == 1 and tag in LETTERS else None


class TagReader:
    """Reads sentences of tags in the spelling and scheme that a sample of them shows."""

    def __init__(
        self,
        source: Source,
        sample: Sequence[Sequence[str]],
        names: Sequence[str] | None = None,
        spelling: Spelling | None = None,
    ) -> None:
        self._source = source
        self._names = names
        cells = names or [cell for sentence in sample for cell in sentence]
        self.spelling = spelling or recognise_spelling(cells)
        self._standard = _StandardTags(self.spelling, names).__getitem__
        self._sample: list[list[str]] = []
        for cells in sample:
            with suppress(UnknownTagError):  # Refused, with its line, when the sentence is read.
                self._remember(list(map(self._standard, cells)))
        self._scheme = self._sampled_scheme()

    def runs(self, cells: Sequence[str], lines: Sequence[int]) -> list[Run]:
        """The runs of one sentence. `lines` has the line of each cell."""
        if cells.count(OUTSIDE) == len(cells) and self.spelling is not Spelling.PLAIN:
            return []
        try:
            tags = list(map(self._standard, cells))
        except UnknownTagError as error:
            known = f"The other tags in this file are like {self.spelling.value}."
            if self._names:
                known = f"The tag names cover the numbers 0 to {len(self._names) - 1}."
            message = f"Unknown tag {excerpt(error.tag)}. {known} Correct it."
            if not error.tag.strip():
                message = "The tag is empty. Fill it in, or choose another --tag-column."
            raise self._source.error(lines[cells.index(error.tag)], message) from None
        repaired: list[Run] = []
        runs = schemes.decode(tags, self._scheme, repaired.append)
        if self._remember(tags) and repaired:
            # A small sample may not have shown every letter of the scheme.
            self._scheme = self._sampled_scheme()
            repaired.clear()
            schemes.decode(tags, self._scheme, repaired.append)
        for start, end, label in repaired:
            self._source.report(
                ILL_FORMED_TAGS,
                lines[start],
                f"The run {excerpt(' '.join(cells[start:end]))} is ill-formed in "
                f"{self._scheme.name}. It was read as one {label} entity "
                f"({schemes.REPAIR_POLICY} policy).",
            )
        return runs

    def _remember(self, tags: list[str]) -> bool:
        wanted = len(self._sample) < _SAMPLE_SENTENCES and tags.count(OUTSIDE) < len(tags)
        if wanted:
            self._sample.append(tags)
        return wanted

    def _sampled_scheme(self) -> schemes.Scheme:
        scheme = schemes.detect_scheme(self._sample)
        # IOB1 needs B so seldom that a sample of it often looks like IO.
        return schemes.SCHEMES["IOB1"] if scheme.name == "IO" else scheme
