"""Reading files with a token on each line: CoNLL and its many relatives, and CoNLL-U."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import msgspec

from onoma.doc import Doc, Entity, Origin
from onoma.errors import OnomaError
from onoma.formats import tokens
from onoma.formats.layout import CONLLU, SAMPLE_LINES, Sample, choose_layout, take_sample
from onoma.formats.rows import DOCSTART, blocks
from onoma.formats.source import Source, excerpt
from onoma.formats.tags import TagReader

# Weibo appends to each character its position in the word.
_POSITIONED = re.compile(r"(\ufffd+|.)\d{1,3}")


class _Sentence(msgspec.Struct):
    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    comments: dict[str, str]
    document: int = 0


def read_columns(source: Source) -> Iterator[Doc]:
    sample = take_sample(source.peek(SAMPLE_LINES))
    if sample is None:
        raise OnomaError(f"{source.name}: No line has a token and a tag with a separator between.")
    reader = _Reader(source, sample)
    return source.docs(reader.doc, reader.sentences())


class _Reader:
    def __init__(self, source: Source, sample: Sample) -> None:
        self.source, self.sample, self.grid = source, sample, sample.grid
        self.layout = choose_layout(sample, source)
        self.tag_readers = [(index, self._tag_reader(index)) for index in self.layout.tags]
        words = sample.columns[self.layout.token]
        if not any(words):
            column = self.layout.token + 1
            raise OnomaError(f"{source.name}: Column {column} has no tokens. Give --token-column.")
        self.positioned = all(map(_POSITIONED.fullmatch, words)) and bool(
            tokens.has_chinese("".join(words)) and any(word[1:] == "0" for word in words)
        )
        singles = [word for word in words if len(word) == 1]
        self.characters = 10 * len(singles) > 9 * len(words) and (
            tokens.are_characters(singles) or len(words) > 20
        )

    def sentences(self) -> Iterator[_Sentence]:
        lines = iter(self.source)
        if self.sample.header_line:
            next(number for number, _ in lines if number == self.sample.header_line)
        document = 0
        for first, block in blocks(lines, self.grid.separator):
            marked = DOCSTART in "".join(block)
            for start, part in _cut_at_documents(first, block) if marked else [(first, block)]:
                if marked and part[0].startswith(DOCSTART):
                    document += 1
                    start, part = start + 1, part[1:]
                sentence = self._parse(start, part)
                document += "newdoc" in sentence.comments or "newdoc id" in sentence.comments
                sentence.document = document
                if sentence.lines and self.layout.sentence is not None:
                    yield from _cut_at_numbers(sentence, self.layout.sentence)
                elif sentence.lines:
                    yield sentence

    def doc(self, sentence: _Sentence) -> Doc:
        gaps = _keep_words(sentence) if self.sample.is_conllu else None
        lines, columns = sentence.lines, sentence.columns
        text, spans = self._text(sentence, gaps)
        entities, entity_lines = [], {}
        for index, reader in self.tag_readers:
            for first, last, label in reader.runs(columns[index], lines):
                start, end = spans[first][0], spans[last - 1][1]
                entities.append(Entity(start, end, label, text[start:end]))
                entity_lines[start, end] = lines[first]
        if not self.tag_readers:
            entities = tokens.word_entities(text, spans)
            entity_lines = dict(zip(spans, lines, strict=True))
        return Doc(
            text,
            entities,
            id=sentence.comments.get("sent_id"),
            tokens=spans,
            meta={"document": sentence.document} if sentence.document else None,
            columns=tuple(tuple(columns[index]) for index in self.layout.features) or None,
            origin=Origin(self.source.name, lines[0] if lines else 0, entity_lines),
        )

    def _tag_reader(self, index: int) -> TagReader:
        sample, names = self.sample, self.source.options.tag_names
        if not names and all(cell.isdigit() for cell in sample.columns[index]):
            raise OnomaError(
                f"{self.source.name}: The tags in column {index + 1} are numbers. Name them in "
                "order with --tag-names O,B-PER,I-PER, or choose another with --tag-column."
            )
        return TagReader(self.source, [columns[index] for columns in sample.sentences], names)

    def _parse(self, first: int, block: list[str]) -> _Sentence:
        separator, width = self.grid.separator, self.grid.width
        whole = f"{separator}\n{separator}".join(block)
        plain = separator in "\t " and not self.grid.quoted and "#" not in whole
        if plain and ("\t" in whole) != (" " in whole):
            # Nearly every sentence is this regular, and needs no Python code for each line.
            cells, step = whole.split(separator), width + 1
            breaks = cells[width::step].count("\n")
            if len(cells) + 1 == step * len(block) and breaks + 1 == len(block) and all(cells):
                columns = [cells[index::step] for index in range(width)]
                return _Sentence(range(first, first + len(block)), columns, {})
        lines, rows, comments = [], [], {}
        for number, line in enumerate(block, first):
            if line[0] == "#" and self.grid.is_comment(line):
                key, _, value = line[1:].partition("=")
                comments[key.strip()] = value.strip()
                continue
            row = self.grid.cells(line)
            if len(row) != width:
                message = (
                    f"The line {excerpt(line)} has {len(row)} column{'s' * (len(row) != 1)}, but "
                    f"the others have {width}. Give it a token and a tag, or remove it."
                )
                self.source.refuse(self.source.error(number, message))
                continue
            # Editors and spreadsheets turn a space token into an empty cell.
            row[self.layout.token] = row[self.layout.token] or " "
            lines.append(number)
            rows.append(row)
        return _Sentence(lines, list(zip(*rows, strict=True)), comments)

    def _text(self, sentence: _Sentence, gaps: list[bool] | None) -> tokens.Tokenised:
        words = sentence.columns[self.layout.token]
        if self.positioned:
            words = [word[0] + word[1:].rstrip("0123456789") for word in words]
            return tokens.space_words(words, [False] * len(words))
        if "text" in sentence.comments:
            aligned = tokens.align_words(words, sentence.comments["text"])
            if aligned:
                return aligned
        if gaps and not all(gaps):
            return tokens.space_words(words, gaps)
        return tokens.join_words(words, self.characters)


def _cut_at_documents(first: int, block: list[str]) -> Iterator[tuple[int, list[str]]]:
    """A document marker ends a sentence even with no blank line above it."""
    start = 0
    for index, line in enumerate(block):
        if index and line.startswith(DOCSTART):
            yield first + start, block[start:index]
            start = index
    yield first + start, block[start:]


def _cut_at_numbers(sentence: _Sentence, column: int) -> Iterator[_Sentence]:
    """A sentence's number is on each of its rows, or on the first alone."""
    given = [cell.strip() for cell in sentence.columns[column]]
    numbers: Iterator[str] = accumulate(given, lambda above, cell: cell or above)
    start = 0
    for _, rows in groupby(numbers):
        end = start + sum(1 for _ in rows)
        columns = [cells[start:end] for cells in sentence.columns]
        yield _Sentence(sentence.lines[start:end], columns, {}, sentence.document)
        start = end


def _keep_words(sentence: _Sentence) -> list[bool]:
    """Drops CoNLL-U's multiword ranges and empty nodes; says whether a space follows each word."""
    kept, gaps = [], []
    last, gap_after_last = "", True
    numbers, notes = sentence.columns[0], sentence.columns[CONLLU.index("misc")]
    for index, (number, note) in enumerate(zip(numbers, notes, strict=True)):
        gap = "SpaceAfter=No" not in note
        if "-" in number:
            last, gap_after_last = number.partition("-")[2], gap
        elif "." not in number:
            kept.append(index)
            gaps.append(gap_after_last and number == last if last else gap)
            last = "" if number == last else last
    if len(kept) < len(numbers):
        sentence.lines = [sentence.lines[index] for index in kept]
        sentence.columns = [[cells[index] for index in kept] for cells in sentence.columns]
    return gaps
