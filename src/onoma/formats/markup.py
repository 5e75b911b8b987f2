"""Entities marked inside the text: `[Mira](NAME)`, or brackets that the user assigns to labels."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from onoma.doc import Doc, Entity, Origin
from onoma.errors import OnomaError
from onoma.formats.output import open_output
from onoma.formats.source import Line, Source, excerpt
from onoma.formats.target import Target

MAX_DEPTH = 100

_LABEL = r"(?:\\.|[^\s()\[\]\\]){1,200}"
_NAMED = re.compile(r"[^\\]\]\(([^\s()\[\]]{1,200})\)")
_NAME = re.compile(r"[^\W\d][\w-]*|[A-Z][A-Z\d_.$-]+")
_CAPITALS = re.compile(r"(?!LICEN[CS]E|README|NOTICE|COPYING|CHANGE|URL)[A-Z][A-Z\d_.$-]+")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_NEEDS_ESCAPE = re.compile(r"[\[\]\\\r\n\ufeff]|^\s(?=\s*\Z)|^\{")
_NEEDS_ESCAPE_IN_LABEL = re.compile(r"[\[\]()\\\s]")


def parse_markup(
    markup: str, brackets: Mapping[str, str] | None = None, origin: Origin | None = None
) -> Doc:
    """The text and entities of one string.

    `brackets` gives a label to each pair, as in `{"[]": "NAME", "{}": "CITY"}`. The form that
    names its label works with or without them. A pair such as `[1]` that has no label stays text.
    """
    labels = check_brackets(brackets or {})
    closers = {"[": "]", **{pair[0]: pair[1] for pair in labels}}
    pieces: list[str] = []
    opened: list[tuple[str, int, int]] = []  # The bracket, its piece and its place in the markup.
    marked: list[tuple[int, int, str]] = []

    def refusal(position: int, fault: str) -> OnomaError:
        place = f"{origin.path}:{origin.line}: " if origin else ""
        return OnomaError(
            f"{place}The bracket at character {position + 1}, {excerpt(markup[position:], 30)}, "
            f"{fault}. If it is part of the text, put a backslash before it."
        )

    for match in _scanner("".join(labels)).finditer(markup):
        piece, named = match[0], match["label"]
        if match["text"] or piece[0] == "\\":
            pieces.append(piece if match["text"] else _ESCAPE.sub(_unescaped, piece))
        elif opened and closers[opened[-1][0]] == piece[0]:
            opener, first, position = opened.pop()
            label = _ESCAPE.sub(_unescaped, named) if named else labels.get(opener + piece)
            if label is None:
                pieces[first] = opener
                pieces.append(piece)
            elif not any(pieces[first : first + MAX_DEPTH + 2]):
                raise refusal(position, "holds nothing")
            else:
                marked.append((first, len(pieces), label))
        elif piece in closers and len(opened) < MAX_DEPTH:
            opened.append((piece, len(pieces), match.start()))
            pieces.append("")
        else:
            deep = f"is nested more than {MAX_DEPTH} deep"
            raise refusal(match.start(), deep if piece in closers else "closes nothing")
    if opened:
        raise refusal(opened[-1][2], "is never closed")
    offsets = list(accumulate(map(len, pieces), initial=0))
    entities = [Entity(offsets[first], offsets[last], label) for first, last, label in marked]
    return Doc("".join(pieces), entities, origin=origin)


def check_brackets(brackets: Mapping[str, str]) -> Mapping[str, str]:
    used = [character for pair in brackets for character in set(pair)]
    for pair, label in brackets.items():
        odd = len(pair) != 2 or any(
            each.isalnum() or each.isspace() or each == "\\" for each in pair
        )
        if odd or not label or any(used.count(each) > 1 for each in pair):
            raise OnomaError(
                f"Cannot use {pair!r} for {label!r}. Give each label two brackets that no other "
                "label has, as in []=NAME."
            )
        if pair != "[]" and set(pair) & set("[]"):
            raise OnomaError(f"Cannot use {pair!r} for {label!r}: [ goes only with ].")
    return brackets


def to_markup(doc: Doc, entities: Sequence[Entity] | None = None) -> str:
    """One line in the form that names its labels. The entities must be whole and must not cross."""
    ordered = doc.entities if entities is None else entities
    # At one place, closing comes before opening, and the inner entity closes first.
    marks = [(entity.start, 1, index, "[") for index, entity in enumerate(ordered)]
    for index, entity in enumerate(ordered):
        label = _NEEDS_ESCAPE_IN_LABEL.sub(_escaped, entity.label)
        marks.append((entity.end, 0, -index, f"]({label})"))
    pieces, done = [], 0
    for position, _, _, mark in [*sorted(marks), (len(doc.text), 0, 0, "")]:
        piece = doc.text[done:position]
        plain = marks and piece.isspace() and not piece.strip(" ")
        pieces += [piece if plain else _NEEDS_ESCAPE.sub(_escaped, piece), mark]
        done = position
    return "".join(pieces)


def is_markup(source: Source, surely: bool) -> bool:
    """`surely` asks for more than Markdown's links, or a citation such as `[3](a)`, can give."""
    lines = [line for _, line in source.peek(200) if line.strip()]
    found = [_NAMED.findall(line) for line in lines]
    labels = [label for each in found for label in each]
    names = [label for label in labels if _NAME.fullmatch(label)]
    if not surely:
        return 2 * len(names) > len(labels)
    if len(names) < len(labels) or 2 * sum(map(bool, found)) < len(lines) or not labels:
        return False
    if source.path.lower().endswith((".md", ".markdown")):
        return False
    repeated = len(labels) >= 2 * len(set(labels)) + 2 and all(len(name) > 1 for name in names)
    return repeated or all(map(_CAPITALS.fullmatch, labels))


def read_markup(source: Source) -> Iterator[Doc]:
    def doc(line: Line) -> Doc:
        return parse_markup(line[1], brackets, source.origin(line[0]))

    brackets = check_brackets(source.options.brackets or {})
    return source.docs(doc, (line for line in source if line[1].strip()))


def write_markup(docs: Iterable[Doc], target: Target) -> None:
    with open_output(target.path) as file:
        for doc in docs:
            kept: list[Entity] = []
            ends: list[int] = []
            for entity in target.continuous(doc, "Markup"):
                while ends and ends[-1] <= entity.start:
                    ends.pop()
                if ends and ends[-1] < entity.end:
                    target.lose(doc, entity, "Markup cannot hold entities that cross")
                else:
                    kept.append(entity)
                    ends.append(entity.end)
            file.write(to_markup(doc, kept) + "\n")


@lru_cache(maxsize=16)
def _scanner(brackets: str) -> re.Pattern[str]:
    special = re.escape(brackets + "[]\\")
    # Where round brackets have a label of their own, `[Mira](31)` is two entities.
    start = r"(?!\d)" if "(" in brackets else ""
    return re.compile(
        rf"\]\({start}(?P<label>{_LABEL})\)|\\u[0-9A-Fa-f]{{4}}|\\[{special}(){{}}]"
        rf"|(?P<text>[^{special}]+|\\)|.",
        re.DOTALL,
    )


def _escaped(match: re.Match[str]) -> str:
    return "\\" + match[0] if match[0] in "[](){\\" else f"\\u{ord(match[0]):04X}"


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else match[1]
