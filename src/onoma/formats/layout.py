"""Working out, from the head of a column file, what each column holds."""

import re
from collections.abc import Sequence

import msgspec

from onoma.errors import OnomaError
from onoma.formats.problems import GOLD_AND_PREDICTED
from onoma.formats.rows import DOCSTART, Grid, blocks, recognise_grid
from onoma.formats.source import Column, Line, ReadOptions, Source
from onoma.formats.tags import Spelling, recognise_spelling
from onoma.schemes import LETTERS, OUTSIDE, Run, decode

SAMPLE_LINES = 3000
CONLLU = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
WORD_NUMBER = re.compile(r"\d+([-.]\d+)?")

_TOKEN_NAMES = {"token", "tokens", "word", "words", "char", "character", "form", "字", "词", "text"}
_TAG_NAME = re.compile(r"((ner|bio|iob|ne|pos)[-_ ]?)?(tag|label)s?|ner|bio|iob|u?pos|标签|标注")
_SENTENCE_NAME = re.compile(r"sent(ence)?([-_ ]?(#|id|idx|no))?")
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_PART_OF_SPEECH = re.compile(
    r"ADJ|ADP|ADV|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB"
    r"|CC|CD|DT|IN|JJ[RS]?|MD|NNP?S?|POS|PRP\$?|RB[RS]?|TO|VB[DGNPZ]?|WDT|WP|WRB|[.,:]"
    r"|AD|AS|DE[CG]|LC|N[RT]|PN|PU|V[ACEV]"
)
_TAG = re.compile(f"[{LETTERS}][-_].+")
_FAMILIAR_TAG = re.compile(r"O|[BIMESLU][-_](PER|PERSON|NAME|LOC|GPE|ORG|MISC)")


class Sample(msgspec.Struct, frozen=True):
    """The first sentences of a file, as columns."""

    grid: Grid
    header_line: int
    """0 if there is no header."""
    names: Sequence[str]
    sentences: list[list[tuple[str, ...]]]
    columns: list[list[str]]
    spellings: list[Spelling]
    strays: int
    """Lines that are neither rows nor comments."""

    @property
    def is_conllu(self) -> bool:
        return self.names is CONLLU


class Layout(msgspec.Struct, frozen=True):
    """Columns, counted from 0."""

    token: int
    tags: list[int]
    """Empty when the tokens themselves are the entities."""
    features: list[int]
    sentence: int | None
    """A column of sentence numbers, which tables have in place of blank lines."""


def take_sample(head: Sequence[Line]) -> Sample | None:
    grid = recognise_grid([line for _, line in head[:400]])
    if grid is None:
        return None
    header_line, names = _find_header(head, grid)
    sentences, strays = [], 0
    for _, block in blocks((line for line in head if line[0] > header_line), grid.separator):
        lines = [line for line in block if not (grid.is_comment(line) or line.startswith(DOCSTART))]
        rows = [row for row in map(grid.cells, lines) if len(row) == grid.width]
        strays += len(lines) - len(rows)
        if rows:
            sentences.append(list(zip(*rows, strict=True)))
    if not sentences:
        return None
    columns = [[cell for found in sentences for cell in found[i]] for i in range(grid.width)]
    if (
        not names
        and (grid.separator, grid.width) == ("\t", len(CONLLU))
        and _are_numbers(columns[0])
    ):
        names = CONLLU
    spellings = [recognise_spelling(column) for column in columns]
    return Sample(grid, header_line, names, sentences, columns, spellings, strays)


def is_surely_tagged(sample: Sample) -> bool:
    """True only on evidence that prose, such as `Take I-95` or `Blood type O`, cannot give."""
    size = len(sample.columns[0])
    if sample.is_conllu:
        return size > sample.strays
    if 10 * sample.strays > size or not _are_short(sample):
        return False
    for index in _tag_columns(sample):
        column, spelling = sample.columns[index], sample.spellings[index]
        distinct, words = set(column), sample.columns[0 if index else 1]
        if spelling in (Spelling.PREFIX, Spelling.SUFFIX):
            if distinct != {OUTSIDE} and all(map(_FAMILIAR_TAG.fullmatch, distinct)):
                return True
            # Two tags that share a label, as B-X and I-X do, are no accident.
            shared = len({cell[2:] for cell in distinct}) < len(distinct)
            outside = OUTSIDE in distinct and (
                size > 2 if len(distinct) > 1 else index and size > 4
            )
            if shared or outside:
                return True
        elif spelling is Spelling.SEGMENT:
            if (
                size > 3
                and len(distinct) > 1
                and all(len(word) == 1 for word in words)
                and not _are_numbers(words)
            ):
                return True
        elif size > 4 and 2 * column.count(OUTSIDE) >= size and not _are_codes(sample, distinct):
            return True
    last = sample.columns[-1]
    known = [cell for cell in last if _PART_OF_SPEECH.fullmatch(cell)]
    return 5 * len(known) >= 4 * size and len(set(known)) > 2 and any(map(str.isalpha, known))


def is_plausibly_tagged(sample: Sample) -> bool:
    """Enough for a file that the user says is annotated: its faulty lines can then be named."""
    last = sample.columns[-1]
    if sample.strays > len(last):
        return False
    if _tag_columns(sample) or all(map(_PART_OF_SPEECH.fullmatch, last)):
        return True
    spaced = any(" " in cell.strip() for cell in sample.columns[_token_column(sample, None)])
    if spaced or 10 * sample.strays > len(last) or not _are_short(sample):
        return False
    return (sample.header_line > 0 and "text" not in sample.names) or (
        (sample.grid.separator == "\t" or sample.grid.width <= 3)
        and all(cell.isascii() and len(cell) < 20 for cell in last)
        and 1 < len(set(last)) <= len(last) / 2
        and len(last) >= 8
    )


def choose_layout(sample: Sample, source: Source) -> Layout:
    options = source.options

    def index_of(column: Column) -> int:
        if str(column).lower() in sample.names:
            return sample.names.index(str(column).lower())
        width = sample.grid.width
        if isinstance(column, int) and 0 < abs(column) <= width:
            return column - 1 if column > 0 else column + width
        named = f", or one of {', '.join(sample.names)}" if sample.names else ""
        raise OnomaError(
            f"{source.name}: There is no column {column!r}. "
            f"Give a number from 1 to {width} (-1 is the last){named}."
        )

    sentence = next(
        (i for i, name in enumerate(sample.names) if _SENTENCE_NAME.fullmatch(name)), None
    )
    features = [index_of(column) for column in options.feature_columns]
    given = options.token_column
    token = _token_column(sample, sentence) if given is None else index_of(given)
    if options.tag_column == "words":
        return Layout(token, [], features, sentence)
    tags = [index_of(column) for column in _listed(options)]
    tags = tags or _default_tags(sample, source, taken=[token, *features])
    if token in tags or set(tags) & set(features):
        raise OnomaError(
            f"{source.name}: A column of tags cannot also be the tokens (column {token + 1}) or a "
            "feature. Check --tag-column, --token-column and --feature-column; they count from 1."
        )
    return Layout(token, tags, features, sentence)


def _listed(options: ReadOptions) -> Sequence[Column]:
    given = options.tag_column
    return [given] if isinstance(given, int | str) else given or []


def _find_header(head: Sequence[Line], grid: Grid) -> tuple[int, Sequence[str]]:
    """A row of column names, perhaps below a title."""
    for number, line in head[:6]:
        names = [cell.strip().lower() for cell in grid.cells(line)]
        if len(names) == grid.width:
            if _TOKEN_NAMES.intersection(names) and any(map(_TAG_NAME.fullmatch, names)):
                return number, names
            if "o" in names or any(name[:2] in ("b-", "i-", "s-") for name in names):
                break
    return 0, ()


def _are_short(sample: Sample) -> bool:
    """Tokens are short, unlike the texts in a table of texts and their classes."""
    words = sample.columns[_token_column(sample, None)]
    return 2 * sum(len(word.encode(errors="replace")) < 20 for word in words) > len(words)


def _are_numbers(cells: Sequence[str]) -> bool:
    return 10 * sum(WORD_NUMBER.fullmatch(cell) is not None for cell in cells) > 9 * len(cells)


def _tag_columns(sample: Sample) -> list[int]:
    found = [i for i, spelling in enumerate(sample.spellings) if spelling is not Spelling.PLAIN]
    # Tags come first only in a file that has them nowhere else: a token can be `I` or `O`.
    if found == [0]:
        return found if sample.spellings[0] is Spelling.PREFIX and sample.grid.width == 2 else []
    return [index for index in found if index]


def _token_column(sample: Sample, sentence: int | None) -> int:
    for index, name in enumerate(sample.names):
        if name in _TOKEN_NAMES:
            return index
    tags = _tag_columns(sample)
    others = [i for i in range(sample.grid.width) if i not in tags and i != sentence] or [0]
    if not tags:
        others = others[:-1] or others
    return next((i for i in others if not _are_numbers(sample.columns[i])), others[0])


def _default_tags(sample: Sample, source: Source, taken: Sequence[int]) -> list[int]:
    found = [index for index in _tag_columns(sample) if index not in taken]
    if sample.is_conllu:
        return [i for i in found if sample.spellings[i] is Spelling.PREFIX] or [
            CONLLU.index("upos")
        ]
    prefixed = [i for i in found if sample.spellings[i] in (Spelling.PREFIX, Spelling.SUFFIX)]
    if not prefixed:
        named = [i for i, name in enumerate(sample.names) if _TAG_NAME.fullmatch(name)]
        free = [index for index in range(sample.grid.width) if index not in taken]
        return (found or named or free or list(taken))[-1:]
    layers = [index for index in prefixed if not _are_chunks(sample.columns[index])] or prefixed
    if len(layers) > 1 and _repeats(sample.columns[layers[-2]], sample.columns[layers[-1]]):
        source.report(
            GOLD_AND_PREDICTED,
            sample.header_line + 1,
            f"Columns {layers[-2] + 1} and {layers[-1] + 1} look like gold and predicted tags, "
            "and the first of them was read. Choose with --tag-column.",
        )
        return [layers[-2]]
    return layers


def _are_codes(sample: Sample, cells: set[str]) -> bool:
    """As in an unbroken list of people and their blood groups."""
    return len(sample.sentences) == 1 and "I" not in cells and max(map(len, cells)) <= 2


def _are_chunks(column: Sequence[str]) -> bool:
    """CoNLL-2003 has phrase chunks beside its entities."""
    labels = {cell[2:] for cell in column if cell != OUTSIDE}
    return bool(labels) and labels <= _CHUNKS


def _repeats(left: Sequence[str], right: Sequence[str]) -> bool:
    """Whether two columns mark the same entities, which layers never do."""

    def entities(column: Sequence[str]) -> set[Run]:
        return set(decode([cell if _TAG.fullmatch(cell) else OUTSIDE for cell in column]))

    second = entities(right)
    return 10 * len(entities(left) & second) > len(second)
