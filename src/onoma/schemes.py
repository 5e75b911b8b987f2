"""Tags to and from runs of tokens.

Decoding follows one policy, conlleval's, whatever the scheme: a run starts at any tag that cannot
continue the run before it. The scheme decides only which runs are reported as ill-formed, so a
wrongly recognised scheme cannot change an entity.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Literal

import msgspec

from onoma.doc import Entity, Span
from onoma.errors import OnomaError

REPAIR_POLICY = "conlleval"
OUTSIDE = "O"

Run = tuple[int, int, str]
"""First token, exclusive last token and label."""

_OPENS = frozenset("BSUW")
_CLOSES = frozenset("ELSUW")
LETTERS = "BIMELSUW"
_START, _END = itemgetter(0), itemgetter(1)


class Scheme(msgspec.Struct, frozen=True):
    """Which edges of a run are marked, and the letters that mark them."""

    name: str
    marks: Literal["nothing", "touching starts", "starts", "both ends"]
    begin: str = "B"
    inside: str = "I"
    end: str = "E"
    single: str = "S"

    def letters(self, length: int, touching: bool = False) -> str:
        """The letters of a run; `touching` if it directly follows a run with the same label."""
        if self.marks == "both ends":
            middle = self.inside * (length - 2)
            return self.single if length == 1 else self.begin + middle + self.end
        if self.marks == "starts" or (touching and self.marks == "touching starts"):
            return self.begin + self.inside * (length - 1)
        return self.inside * length


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("BIO", "starts"),
        Scheme("IO", "nothing"),
        Scheme("IOB1", "touching starts"),
        Scheme("BIOES", "both ends"),
        Scheme("BMES", "both ends", inside="M"),
        Scheme("BILOU", "both ends", end="L", single="U"),
    )
}
BIO = SCHEMES["BIO"]
_ALIASES = {"IOB2": "BIO", "IOBES": "BIOES", "BMEOS": "BMES", "BILUO": "BILOU"}


class UnknownTagError(OnomaError):
    """A tag that belongs to no scheme."""

    def __init__(self, tag: str) -> None:
        super().__init__(
            f"Unknown tag {tag!r}. A tag is O, or one of the letters B, I, M, E, S, L and U "
            "with a hyphen and a label, as in B-PER."
        )
        self.tag = tag


def scheme_named(name: str | Scheme) -> Scheme:
    if isinstance(name, Scheme):
        return name
    key = _ALIASES.get(name.upper(), name.upper())
    if key not in SCHEMES:
        raise OnomaError(f"Unknown scheme {name!r}. Choose from {', '.join(SCHEMES)}.")
    return SCHEMES[key]


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """The letter and label of a tag other than O."""
    if len(tag) < 3 or tag[0] not in LETTERS or tag[1] not in "-_":
        raise UnknownTagError(tag)
    return tag[0], tag[2:]


def decode(
    tags: Sequence[str], scheme: Scheme = BIO, on_repair: Callable[[Run], None] | None = None
) -> list[Run]:
    """The runs in `tags`. Each that `scheme` would spell otherwise goes to `on_repair`."""
    runs: list[Run] = []
    spellings: list[str] = []
    start = end = -1
    label = ""
    letters: list[str] = []
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        letter, kind = split_tag(tag)
        if index != end or kind != label or letter in _OPENS or letters[-1] in _CLOSES:
            if letters:
                runs.append((start, end, label))
                spellings.append("".join(letters))
            start, label, letters = index, kind, []
        letters.append(letter)
        end = index + 1
    if letters:
        runs.append((start, end, label))
        spellings.append("".join(letters))
    if on_repair is not None:
        before = None
        for run, spelling in zip(runs, spellings, strict=True):
            if spelling != scheme.letters(run[1] - run[0], before == (run[0], run[2])):
                on_repair(run)
            before = run[1:]
    return runs


def encode(runs: Iterable[Run], length: int, scheme: Scheme = BIO) -> list[str]:
    """A tag for each of `length` tokens. The runs must not overlap."""
    tags = [OUTSIDE] * length
    before = None
    for start, end, label in sorted(runs):
        if before is not None and start < before[0]:
            raise OnomaError(f"One column of tags cannot hold the overlapping {label} entity.")
        letters = scheme.letters(end - start, before == (start, label))
        tags[start:end] = [f"{letter}-{label}" for letter in letters]
        before = (end, label)
    return tags


def detect_scheme(sentences: Sequence[Sequence[str]]) -> Scheme:
    """The scheme under which the fewest runs are ill-formed."""
    best, fewest = BIO, None
    for scheme in SCHEMES.values():
        repairs: list[Run] = []
        for tags in sentences:
            decode(tags, scheme, repairs.append)
        if fewest is None or len(repairs) < fewest:
            best, fewest = scheme, len(repairs)
        if not fewest:
            break
    return best


def layer_entities(
    entities: Iterable[Entity], tokens: Sequence[Span]
) -> tuple[list[list[Run]], list[Entity]]:
    """Entities as layers of runs that do not overlap, outermost first, and those that fit none.

    An entity fits no layer if it is discontinuous or has an edge inside a token.
    """
    layers: list[list[Run]] = []
    unfit = []
    distinct = {(e.start, -e.end, e.label, e.fragments): e for e in entities}
    for _, entity in sorted(distinct.items()):
        first = bisect_right(tokens, entity.start, key=_START) - 1
        last = bisect_right(tokens, entity.end, key=_END) - 1
        if (
            entity.fragments
            or min(first, last) < 0
            or (tokens[first][0], tokens[last][1]) != (entity.start, entity.end)
        ):
            unfit.append(entity)
            continue
        run = (first, last + 1, entity.label)
        for layer in layers:
            if layer[-1][1] <= first:
                layer.append(run)
                break
        else:
            layers.append([run])
    return layers, unfit
