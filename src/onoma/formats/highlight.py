"""Entities shown in their text: in a browser, a notebook or a terminal.

Entities nest like brackets, and labels that share a span share a bracket. An entity that is
discontinuous, or crosses another, is shown in parts that carry one number: `SYM#1`.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from html import escape
from importlib.resources import files
from typing import NamedTuple

from onoma.doc import Doc, Entity
from onoma.formats.output import open_output
from onoma.formats.target import Target

NOTEBOOK_LIMIT = 20_000
"""The characters of one document that a notebook shows."""

_TOOLTIP_LIMIT = 80
_UNSAFE = re.compile(
    r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)  # Controls but for tab and LF, changes of direction, and halves of surrogate pairs.
_ANSI_COLOURS = (36, 33, 35, 32, 34, 31)

_PAGE_START = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Entities</title>
<style>
:root {{ color-scheme: light dark; font-family: system-ui, sans-serif; }}
body {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }}
.onoma {{ padding: 0.6rem 0; border-bottom: 1px solid #8884; min-height: 1em; }}
{style}</style>
"""


class Palette(dict[str, int]):
    """Numbers labels as they appear, so that each keeps a colour unlike the ones before it."""

    def __missing__(self, label: str) -> int:
        return self.setdefault(label, len(self))

    def hue(self, label: str) -> int:
        return (205 + 137 * self[label]) % 360


_notebook_palette = Palette()


def write_html(docs: Iterable[Doc], target: Target) -> None:
    """Writes one page that needs no other file."""
    palette = Palette()
    with open_output(target.path) as file:
        file.write(_PAGE_START.format(style=stylesheet()))
        for doc in docs:
            file.write(f'<div class="onoma">{as_html(doc.text, doc.entities, palette)}</div>\n')


def write_pretty(docs: Iterable[Doc], target: Target) -> None:
    """Writes `[Ann Lee](PER) left`, in colour if it goes to a terminal."""
    with open_output(target.path) as file:
        live = file.isatty()
        coloured = live and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        palette = Palette() if coloured else None
        for doc in docs:
            file.write(as_pretty(doc.text, doc.entities, palette) + "\n")
            if live:
                file.flush()


def notebook_html(doc: Doc) -> str:
    """What a notebook shows for a `Doc`."""
    body = as_html(doc.text, doc.entities, _notebook_palette, end=NOTEBOOK_LIMIT)
    if len(doc.text) > NOTEBOOK_LIMIT:
        body += f"<em> … and {len(doc.text) - NOTEBOOK_LIMIT:,} more characters</em>"
    return f'<style>{stylesheet()}</style><div class="onoma tex2jax_ignore">{body}</div>'


def stylesheet() -> str:
    """The style for `as_html`, which applies inside an element of class `onoma`."""
    return files("onoma.formats").joinpath("highlight.css").read_text(encoding="utf-8")


def as_html(
    text: str, entities: Sequence[Entity], palette: Palette, start: int = 0, end: int | None = None
) -> str:
    """`text[start:end]`, escaped, with its entities marked."""
    html = []
    for item in _layout(text, entities, start, len(text) if end is None else end):
        if isinstance(item, str):
            html.append(escape(_visible(item)))
        elif item.opens:
            hue = palette.hue(item.labels[0].entity.label)
            part = ' class="part"' if any(label.number for label in item.labels) else ""
            tooltip = escape("\n".join(_tooltip(label.entity) for label in item.labels))
            html.append(f'<mark{part} style="--hue:{hue}" title="{tooltip}">')
        else:
            for label in item.labels:
                hue = palette.hue(label.entity.label)
                html.append(f'<i style="--hue:{hue}" data-label="{escape(str(label))}"></i>')
            html.append("</mark>")
    return "".join(html)


def as_pretty(text: str, entities: Sequence[Entity], palette: Palette | None = None) -> str:
    """The text with its entities in brackets, and with ANSI colours if there is a palette."""
    pretty = []
    styles = ["\x1b[0m"]
    for item in _layout(text, entities, 0, len(text)):
        if isinstance(item, str):
            pretty.append(_visible(item))
        elif item.opens:
            if palette is not None:
                colour = _ANSI_COLOURS[palette[item.labels[0].entity.label] % len(_ANSI_COLOURS)]
                styles.append(f"\x1b[1;{colour}m")
                pretty.append(styles[-1])
            pretty.append("[")
        else:
            pretty.append(f"]({', '.join(map(str, item.labels))})")
            if palette is not None:
                styles.pop()
                pretty.append(styles[-1])
    return "".join(pretty)


def printable(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    return _visible(text).replace("\n", r"\n").replace("\t", r"\t")


def _visible(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def _tooltip(entity: Entity) -> str:
    score = "" if entity.score is None else f", score {entity.score:.2f}"
    quoted = entity.text[:_TOOLTIP_LIMIT]
    return printable(f"{entity.label}: {quoted} [{entity.start}, {entity.end}){score}")


class _Label(NamedTuple):
    entity: Entity
    number: int
    """Shared by the parts of one entity; 0 if it is shown whole."""

    def __str__(self) -> str:
        return printable(self.entity.label) + (f"#{self.number}" if self.number else "")


class _Bracket(NamedTuple):
    opens: bool
    labels: list[_Label]


def _layout(
    text: str, entities: Sequence[Entity], start: int, end: int
) -> Iterator[str | _Bracket]:
    """Runs of text and well-nested brackets, in reading order."""
    waiting = [
        (max(left, start), -min(right, end), index)
        for index, entity in enumerate(entities)
        for left, right in entity.spans
        if left < end and right > start
    ]
    heapify(waiting)
    numbers: dict[int, int] = {}
    opened: list[tuple[int, list[_Label]]] = []
    position = start
    while waiting or opened:
        if opened and (not waiting or opened[-1][0] <= waiting[0][0]):
            right, labels = opened.pop()
            yield text[position:right]
            yield _Bracket(False, labels)
            position = right
            continue
        left, negated, _ = waiting[0]
        right = min(-negated, opened[-1][0]) if opened else -negated
        labels = []
        while waiting and waiting[0][:2] == (left, negated):
            index = heappop(waiting)[2]
            crosses = right < -negated
            if crosses:
                heappush(waiting, (right, negated, index))
            if crosses or entities[index].fragments:
                numbers.setdefault(index, len(numbers) + 1)
            labels.append(_Label(entities[index], numbers.get(index, 0)))
        yield text[position:left]
        yield _Bracket(True, labels)
        opened.append((right, labels))
        position = left
    yield text[position:end]
