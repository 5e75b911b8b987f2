"""Rows that hold a whole sentence of tokens: Hugging Face, W2NER, UER and segmented text."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from onoma.doc import Doc, Entity, Span
from onoma.formats import tokens
from onoma.formats.files import open_text
from onoma.formats.rows import Grid
from onoma.formats.source import Line, Source, excerpt
from onoma.formats.tags import Spelling, TagReader, recognise_spelling

_WORD_KEYS = ("tokens", "words", "sentence", "text")
_TAG_KEYS = ("ner_tags", "tags", "labels", "label", "ner", "pos_tags", "upos")
_UER_HEADER = re.compile(r'text_a"?([\t,;])|([\t,;])"?text_a', re.IGNORECASE)

Sentence = tuple[str, tuple[Span, ...], list[Entity]]


class _Indexed(msgspec.Struct):
    """W2NER's entity: the number of each of its tokens."""

    index: list[int]
    type: str


class TokenRows:
    """Reads the rows of one file, remembering what the earlier ones showed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._characters = False
        self._tag_reader: TagReader | None = None

    def read(self, row: dict[str, Any], line: int) -> Sentence | None:
        """Takes the tokens and their annotation out of a JSON row; None if it has no such thing."""
        key = next((key for key in _WORD_KEYS if _is_list_of(row.get(key), str)), None)
        if key is None:
            return None
        given = self._source.options.tag_column
        names = [given] if isinstance(given, str) and given != "words" else _TAG_KEYS
        if names is not _TAG_KEYS and given not in row:
            raise self._source.error(line, f"The row has no key {given!r}; it has {list(row)}.")
        name = next((name for name in names if _is_list_of(row.get(name), str, int)), None)
        indexed = _is_list_of(row.get("ner"), dict) and name in (None, "ner")
        original = row.get("text") if isinstance(row.get("text"), str) else None
        if original is not None and not indexed:
            # Beside a text, `tags` and `labels` may be keywords of the whole document.
            sure = name == "ner_tags" or tokens.align_words(row[key], original)
            if name is None or not row[name] or not sure:
                return None
        if not indexed and name is None and any(map(row.get, ("entities", "spans", "ner"))):
            message = 'The row has tokens and offsets, but no "text" for the offsets to count in.'
            raise self._source.error(line, message)
        words = row.pop(key)
        text, spans = self._join(words, original)
        if text == original:
            del row["text"]
        features = [row.pop(str(name), None) for name in self._source.options.feature_columns]
        if features:
            checked = msgspec.convert(features, list[list[str | int]])
            row["columns"] = [[str(cell) for cell in column] for column in checked]
        if indexed:
            row.pop("word", None)
            marked = msgspec.convert(row.pop("ner"), list[_Indexed], strict=False)
            return text, spans, [self._indexed(each, text, spans, line) for each in marked]
        if name is None or given == "words":
            return text, spans, []
        return text, spans, self._tagged(row.pop(name), name, text, spans, line)

    def doc(self, words: Sequence[str], tags: Sequence[str] | None, line: int) -> Doc:
        """With no tags, the words themselves are the entities."""
        text, spans = self._join(words, None)
        if tags is None:
            entities = tokens.word_entities(text, spans)
        else:
            entities = self._tagged(tags, "label", text, spans, line)
        return Doc(text, entities, tokens=spans, origin=self._source.origin(line))

    def _join(self, words: Sequence[str], original: str | None) -> tokens.Tokenised:
        words = [word or " " for word in words]
        self._characters = self._characters or tokens.are_characters(words)
        aligned = original is not None and tokens.align_words(words, original)
        return aligned or tokens.join_words(words, self._characters)

    def _tagged(
        self, tags: Sequence[str | int], key: str, text: str, spans: Sequence[Span], line: int
    ) -> list[Entity]:
        if len(tags) != len(spans):
            message = f"There are {len(spans)} tokens but {len(tags)} tags. Give each token one."
            raise self._source.error(line, message)
        cells = [str(tag) for tag in tags]
        if self._tag_reader is None:
            if cells.count("O") == len(cells):
                return []
            self._tag_reader = self._first_reader(cells, key, line)
        runs = self._tag_reader.runs(cells, [line] * len(cells))
        return [Entity(spans[first][0], spans[last - 1][1], label) for first, last, label in runs]

    def _first_reader(self, cells: list[str], key: str, line: int) -> TagReader:
        if not all(cell.lstrip("-").isdigit() for cell in cells):
            spelling = recognise_spelling(cells)
            if spelling is Spelling.PLAIN and key.startswith("ner"):
                spelling = Spelling.LABEL
            return TagReader(self._source, [cells], spelling=spelling)
        names = self._source.options.tag_names or _published_names(self._source.path, key)
        if not names:
            raise self._source.error(
                line,
                f"The {key} are numbers, {excerpt(', '.join(cells), 30)}, and nothing says what "
                "they stand for. Put the data set's dataset_info.json beside this file, or name "
                "them in order with --tag-names O,B-PER,I-PER.",
            )
        spelling = recognise_spelling(names)
        if spelling is Spelling.PLAIN and "O" in names:
            spelling = Spelling.LABEL
        return TagReader(self._source, [cells], names, spelling)

    def _indexed(self, marked: _Indexed, text: str, spans: Sequence[Span], line: int) -> Entity:
        numbers = sorted(set(marked.index))
        if not numbers or numbers[0] < 0 or numbers[-1] >= len(spans) or not marked.type:
            raise self._source.error(
                line,
                f"The {marked.type!r} entity has the token numbers {excerpt(marked.index)} in "
                f"{excerpt(text, 30)}, which has {len(spans)} tokens. Count them from 0.",
            )
        pieces: list[Span] = []
        for before, number in zip([-2, *numbers], numbers, strict=False):
            start, end = spans[number]
            pieces.append((pieces.pop()[0] if number == before + 1 else start, end))
        return Entity(pieces[0][0], pieces[-1][1], marked.type, fragments=tuple(pieces))


def read_segmented(source: Source) -> Iterator[Doc]:
    """A sentence a line, with white space between its words."""
    rows = TokenRows(source)
    return (rows.doc(line.split(), None, number) for number, line in source if line.strip())


def uer_header(source: Source) -> tuple[int, Grid, list[str]] | None:
    """The line, grid and names of a header with `text_a` and `label`, if tags are below it."""
    head = source.peek(8)
    for index, (number, line) in enumerate(head):
        match = _UER_HEADER.search(line[:200])
        if match is None:
            continue
        separator = match[1] or match[2]
        names = [name.strip(' "').lower() for name in line.rstrip().split(separator)]
        if {"text_a", "label"} <= set(names):
            grid = Grid(separator, len(names), quoted=line.startswith('"'))
            rows = [
                row for _, below in head[index + 1 :] if len(row := grid.cells(below)) == len(names)
            ]
            tags = [tag for row in rows for tag in _uer_words(row[names.index("label")])]
            return (number, grid, names) if recognise_spelling(tags) is not Spelling.PLAIN else None
    return None


def read_uer(source: Source) -> Iterator[Doc]:
    header = uer_header(source)
    if header is None:
        raise source.error(1, "UER's files have the header text_a, a tab, label, and then tags.")
    header_line, grid, names = header
    rows = TokenRows(source)

    def doc(numbered: Line) -> Doc:
        number, cells = numbered[0], grid.cells(numbered[1])
        if len(cells) != grid.width:
            message = f"The header has {grid.width} columns, but this line has {len(cells)}."
            raise source.error(number, message)
        words, tags = (_uer_words(cells[names.index(name)]) for name in ("text_a", "label"))
        return rows.doc(words, None if source.options.tag_column == "words" else tags, number)

    filled = (line for line in source if line[1].replace(grid.separator, "").strip())
    return source.docs(doc, (line for line in filled if line[0] > header_line))


def _uer_words(cell: str) -> list[str]:
    """PaddleNLP's copies of these files have U+0002 in place of the space."""
    return [word for word in cell.split("\x02" if "\x02" in cell else " ") if word]


def _is_list_of(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and all(type(item) in kinds for item in value)


def _published_names(path: str, key: str) -> list[str] | None:
    """The names of a Hugging Face ClassLabel, from the file that `datasets` saves with the data."""
    info = Path(path).with_name("dataset_info.json")
    if path == "-" or not info.is_file():
        return None
    with open_text(info) as file:
        content = file.read()
    try:
        feature = json.loads(content)["features"][key]
        feature = feature[0] if isinstance(feature, list) else feature["feature"]
        return msgspec.convert(feature["names"], list[str])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
