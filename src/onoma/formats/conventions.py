"""The ways that tools count offsets, and the conversion of each to code points."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

import msgspec

from onoma.doc import Span

_ASTRAL = "[\U00010000-\U0010ffff]"
_UNEVEN: dict[str, tuple[str, Callable[[str], int]]] = {
    # For each unit, the characters that are not one unit wide, and the width of such a character.
    "utf-16": (_ASTRAL, lambda _: 2),
    "utf-8": (r"[^\x00-\x7f]", lambda found: len(found.encode(errors="surrogatepass"))),
    "lf": (r"\r(?=\n)", lambda _: 0),
}


class Convention(msgspec.Struct, frozen=True):
    description: str
    inclusive: bool = False
    unit: str | None = None
    origin: int = 0
    """The offset of the first character."""


CONVENTIONS = {
    "exclusive": Convention("characters, with an exclusive end"),
    "inclusive": Convention("characters, with an inclusive end", inclusive=True),
    "utf-16": Convention("UTF-16 units, in which an emoji is two", unit="utf-16"),
    "utf-16-inclusive": Convention("UTF-16 units, with an inclusive end", True, "utf-16"),
    "bytes": Convention("bytes of UTF-8", unit="utf-8"),
    "lf": Convention("characters, with CRLF as one", unit="lf"),
    "from-1": Convention("characters from 1, as after a byte-order mark", origin=1),
    "from-1-inclusive": Convention("characters from 1, with an inclusive end", True, origin=1),
}


def to_code_points(text: str, entities: Iterable[Sequence[Span]], name: str) -> list[list[Span]]:
    """The spans of each entity, as Onoma counts them. An offset inside a character becomes -1."""
    convention = CONVENTIONS[name]
    starts, ends, surplus = [], [], [0]
    if convention.unit:
        pattern, width_of = _UNEVEN[convention.unit]
        for match in re.finditer(pattern, text):
            width = width_of(match[0])
            starts.append(match.start() + surplus[-1])
            ends.append(starts[-1] + width)
            surplus.append(surplus[-1] + width - 1)

    def position(offset: int) -> int:
        offset -= convention.origin
        passed = bisect_left(starts, offset)
        return -1 if passed and offset < ends[passed - 1] else offset - surplus[passed]

    return [
        [(position(start), position(end + convention.inclusive)) for start, end in spans]
        for spans in entities
    ]


def to_utf16(text: str, spans: Iterable[Span]) -> list[Span]:
    wide = [match.start() for match in re.finditer(_ASTRAL, text)]
    return [
        (start + bisect_left(wide, start), end + bisect_left(wide, end)) for start, end in spans
    ]
