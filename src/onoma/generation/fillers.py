"""Where the values of a label come from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from random import Random

import msgspec

from onoma.errors import OnomaError
from onoma.formats.files import name_of, numbered_lines
from onoma.generation.patterns import RANGE, Maker, pattern_maker, provider_maker, range_maker
from onoma.generation.slots import Language, Slot, language_of
from onoma.generation.wordlists import read_words
from onoma.paths import StrPath

Stock = dict[Slot, list[list[str]]]
"""The values of each slot, filler by filler, so that a long list does not drown a short one."""

_DEFINITION = re.compile(r"([^=＝]+)[=＝](.+)")
_MADE_UP = re.compile(r"(faker|pattern)\s*[:：](.*)", re.IGNORECASE)
_FEWEST_DRAWS, _MOST_DRAWS = 500, 50_000
_KINDS = "FILE, faker:PROVIDER, pattern:PATTERN, a range such as 18..90, or examples"


class Filler(msgspec.Struct, frozen=True):
    """Values for one label: `Filler("CITY", ["Oslo", "Lima"])` or `Filler.parse("AGE=18..90")`."""

    label: str
    source: Sequence[str] | Callable[[Language, Random], Maker] | None = None
    """The values, or what makes them up; None stands for those marked in the data."""
    place: str = ""

    @classmethod
    def parse(
        cls, definition: str, place: str = "", folder: Path = Path(), encoding: str | None = None
    ) -> "Filler":
        """Reads `LABEL=SOURCE`. The path of a word list is relative to `folder`."""
        place = place or definition
        match = _DEFINITION.fullmatch(definition.strip())
        if not match:
            raise OnomaError(
                f"{place}: {definition.strip()[:60]!r} is not a filler. "
                f"Write LABEL=SOURCE, where SOURCE is {_KINDS}."
            )
        label, source = match[1].strip(), match[2].strip()
        if source[0] == source[-1] and source[0] in "\"'":
            source = source[1:-1]
        if source == "examples":
            return cls(label, None, place)
        if RANGE.fullmatch(source):
            return cls(label, lambda _, rng: range_maker(source, rng), place)
        if made_up := _MADE_UP.fullmatch(source):
            maker = provider_maker if made_up[1].lower() == "faker" else pattern_maker
            return cls(label, partial(maker, made_up[2].strip()), place)
        path = folder / Path(source).expanduser()
        if not path.exists() or path.is_dir():
            raise OnomaError(f"{place}: There is no word list {path}. A source is {_KINDS}.")
        return cls(label, read_words(path, label, encoding), place)

    def values(
        self, language: Language, marked: Iterable[str], draws: int, rng: Random
    ) -> list[str]:
        """Distinct values; a source that makes them up is asked `draws` times."""
        try:
            if callable(self.source):
                make = self.source(language, rng)
                values: Iterable[str] = [make() for _ in range(draws)]
            elif isinstance(self.source, str):
                raise OnomaError("The values are one string. Give a list, or use Filler.parse.")
            else:
                values = marked if self.source is None else self.source
            if distinct := list(dict.fromkeys(filter(None, map(str.strip, values)))):
                return distinct
            raise OnomaError(f"The filler of {self.label} has no values. Give it some.")
        except OnomaError as error:
            raise OnomaError(f"{self.place or self.label}: {error}") from None


def read_fillers(path: StrPath, encoding: str | None = None) -> list[Filler]:
    """A file with a `LABEL = SOURCE` on each line. Lines that start with # are comments."""
    fillers = [
        Filler.parse(line, f"{name_of(path)}:{number}", Path(path).parent, encoding)
        for number, line in numbered_lines(path, encoding)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    if not fillers:
        raise OnomaError(f"{name_of(path)}:1: There are no fillers. Write LABEL = SOURCE lines.")
    return fillers


def take_stock(
    marked: Mapping[Slot, Sequence[str]], fillers: Sequence[Filler], needed: int, rng: Random
) -> Stock:
    """The values for each slot in `marked`, which holds the texts that the data has there.

    Where a label has slots in both languages, each gets the values of its own, if there are any.
    """
    n_languages = Counter(slot.label for slot in marked)
    stock: Stock = {}
    for slot, texts in marked.items():
        own = [filler for filler in fillers if filler.label == slot.label] or [Filler(slot.label)]
        wanted = needed // (len(own) * n_languages[slot.label])
        draws = min(max(wanted, _FEWEST_DRAWS), _MOST_DRAWS)
        stock[slot] = [filler.values(slot.language, texts, draws, rng) for filler in own]
        if n_languages[slot.label] > 1:
            fitting = [
                [value for value in values if language_of(value) in (None, slot.language)]
                for values in stock[slot]
            ]
            stock[slot] = list(filter(None, fitting)) or stock[slot]
    return stock


def suggestion(label: str, known: Iterable[str], kind: str = "labels") -> str:
    """The end of a message about a label that is not among the `known` ones."""
    by_capitals = {name.upper(): name for name in sorted(known)}
    if close := get_close_matches(label.upper(), by_capitals, n=1):
        return f"Did you mean {by_capitals[close[0]]}?"
    return f"The {kind} are: {', '.join(by_capitals.values()) or 'none'}."
