"""Documents from a grammar: named phrases, each a choice of marked-up texts that may use others."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

from onoma.doc import Doc, Origin
from onoma.errors import OnomaError
from onoma.formats.files import name_of, numbered_lines
from onoma.formats.markup import parse_markup, to_markup
from onoma.generation.fillers import suggestion
from onoma.generation.patterns import RANGE, range_maker
from onoma.paths import StrPath

MAX_DEPTH = 100
MAX_PIECES = 100_000
"""Of text, in one document."""

_DEFINITION = re.compile(r"<([\w-]+)>\s*=(.*)")
_PIECE = re.compile(r"<[\w.-]+>|\\.|[{|}]|[^<\\{|}]+|.")
_WEIGHT = re.compile(r"\s*([0-9]{1,6})\*")
_ESCAPES = {"n": "\n", "t": "\t", "s": " ", **{sign: sign for sign in "<>{|}*"}}


class _Name(NamedTuple):
    """A use of a phrase, or a range of numbers."""

    name: str
    origin: Origin


class _Choice(NamedTuple):
    options: list[list["str | _Name | _Choice"]]
    weights: list[int]
    """Cumulative."""


_Part = str | _Name | _Choice


class Grammar:
    """The phrases of some files. `lists` gives further ones, each as its values in plain text."""

    def __init__(
        self,
        paths: Iterable[StrPath],
        lists: Mapping[str, Sequence[str]] | None = None,
        encoding: str | None = None,
    ) -> None:
        self._lists = dict(lists or {})
        self._origins: dict[str, Origin] = {}
        self._used: list[_Name] = []
        options: dict[str, list[tuple[int, list[_Part]]]] = {}
        for path in paths:
            for name, text, origin in self._lines(path, encoding):
                pieces = iter(_PIECE.findall(text))
                options.setdefault(name, []).extend(self._options(pieces, origin, 0))
        self._phrases = {name: _choice(own) for name, own in options.items()}
        for use in self._used:
            if not (RANGE.fullmatch(use.name) or self._has(use.name)):
                hint = suggestion(use.name, [*self._phrases, *self._lists], "phrases")
                raise _refusal(use.origin, f"The phrase <{use.name}> is not defined. {hint}")

    def sample(self, name: str, rng: Random) -> Doc:
        """One reading of a phrase."""
        if not self._has(name):
            hint = suggestion(name, self._phrases, "phrases")
            raise OnomaError(f"There is no phrase <{name}>. {hint}")
        origin = self._origins.get(name, Origin(name, 1))
        pieces: list[str] = []
        self._expand(_Name(name, origin), rng, pieces, 0)
        return parse_markup("".join(pieces), origin=origin)

    def _has(self, name: str) -> bool:
        return name in self._phrases or bool(self._lists.get(name))

    def _expand(self, part: _Name | _Choice, rng: Random, out: list[str], depth: int) -> None:
        if isinstance(part, _Name):
            if depth > MAX_DEPTH or len(out) > MAX_PIECES:
                fault = f"The phrase <{part.name}> does not come to an end."
                raise _refusal(part.origin, f"{fault} Give more weight to its shorter options.")
            if values := self._lists.get(part.name):
                value = rng.choice(values)
                out.append(value if value.isalnum() else to_markup(Doc(value)))
                return
            if part.name not in self._phrases:
                out.append(range_maker(part.name, rng)())
                return
            part = self._phrases[part.name]
        for inner in rng.choices(part.options, cum_weights=part.weights)[0]:
            if isinstance(inner, str):
                out.append(inner)
            else:
                self._expand(inner, rng, out, depth + 1)

    def _lines(self, path: StrPath, encoding: str | None) -> Iterator[tuple[str, str, Origin]]:
        """Each line of options, with the name of its phrase."""
        name = None
        for number, line in numbered_lines(path, encoding):
            origin, text = Origin(name_of(path), number), line.strip()
            if not text or text.split()[0] == "#":
                continue
            if definition := _DEFINITION.fullmatch(text):
                name, text = definition[1], definition[2].strip()
                if name in self._origins or name in self._lists:
                    raise _refusal(origin, f"The phrase <{name}> is defined twice. Rename one.")
                self._origins[name] = origin
            if name is None:
                raise _refusal(origin, f"{text[:40]!r} is in no phrase. Start with <name> =.")
            if text:
                yield name, text, origin

    def _options(
        self, pieces: Iterator[str], origin: Origin, depth: int
    ) -> list[tuple[int, list[_Part]]]:
        """Reads to the end of the line or, inside braces, to the closing one."""
        options: list[tuple[int, list[_Part]]] = []
        weight, parts = 1, list[_Part]()
        for piece in pieces:
            if piece in "|}":
                options.append((weight, parts))
                weight, parts = 1, []
                if piece == "}" and depth:
                    return options
                if piece == "}":
                    raise _refusal(origin, "A } closes nothing. If it is text, write \\}.")
            elif piece == "{":
                if depth == MAX_DEPTH:
                    raise _refusal(origin, f"Braces are nested more than {MAX_DEPTH} deep.")
                parts.append(_choice(self._options(pieces, origin, depth + 1)))
            elif piece[0] == "<" and len(piece) > 1:
                self._used.append(_Name(piece[1:-1], origin))
                parts.append(self._used[-1])
            elif piece[0] == "\\":
                parts.append(_ESCAPES.get(piece[1:], piece))
            elif not parts and (given := _WEIGHT.match(piece)):
                weight, parts = max(int(given[1]), 1), [piece[given.end() :]]
            else:
                parts.append(piece)
        if depth:
            raise _refusal(origin, "A { is never closed. If it is text, write \\{.")
        return [*options, (weight, parts)]


def _choice(options: Sequence[tuple[int, list[_Part]]]) -> _Choice:
    return _Choice([parts for _, parts in options], list(accumulate(w for w, _ in options)))


def _refusal(origin: Origin, message: str) -> OnomaError:
    return OnomaError(f"{origin.path}:{origin.line}: {message}")
