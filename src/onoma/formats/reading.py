"""Recognising an annotated file from its content, and handing it to its reader."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem, warn
from onoma.formats import brat, files, layout, markup, token_rows
from onoma.formats.columns import read_columns
from onoma.formats.dialects import read_json
from onoma.formats.documents import office_kind
from onoma.formats.source import READ_FORMATS, ReadOptions, Source, excerpt
from onoma.paths import StrPath

_READERS: dict[str, Callable[[Source], Iterator[Doc]]] = {
    "jsonl": read_json,
    "columns": read_columns,
    "uer": token_rows.read_uer,
    "markup": markup.read_markup,
    "segmented": token_rows.read_segmented,
}
_JSON_NAMES = "json doccano label-studio prodigy spacy huggingface cluener cmeee cail w2ner"
_COLUMN_NAMES = "conll conllu layered io iob1 iob2 bio bioes bmes bilou"
_ALIASES = dict.fromkeys(_JSON_NAMES.split(), "jsonl") | dict.fromkeys(
    _COLUMN_NAMES.split(), "columns"
)

_JSON = re.compile(
    r'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*"(\\.|[^"\\\n])*+"\s*,\s*\{)|\s*\[\s*\]\s*\Z'
)
_TABLE_NAMES = ("text", "entity", "label", "start", "end")


def read(
    path: StrPath,
    *,
    format: str | None = None,
    encoding: str | None = None,
    on_problem: OnProblem = warn,
    **options: Any,
) -> Iterator[Doc]:
    """The documents of an annotated file, one at a time. `options` are those of `ReadOptions`."""
    name, chosen = os.fspath(path), ReadOptions(**options)
    known = format and _ALIASES.get(format.lower(), format.lower())
    if known and known not in READ_FORMATS:
        raise OnomaError(f"Cannot read {format!r}. Choose from {', '.join(READ_FORMATS)}.")
    empty = True

    def on_error(problem: Problem) -> None:
        nonlocal empty
        empty = False
        chosen.on_error(problem)

    for doc in _docs(name, known, encoding, replace(chosen, on_error=on_error), on_problem):
        empty = False
        yield doc
    if empty:
        raise OnomaError(f"{files.name_of(name)}: The file is empty: it holds no documents.")


def detect_format(path: StrPath, encoding: str | None = None) -> str | None:
    """The format of a file that is surely annotated; otherwise None. A pipe loses nothing.

    Taking text for annotation would drop part of it, so this asks for more evidence than `read`.
    """
    name = os.fspath(path)
    if brat.annotation_files(name) and not name.endswith(".txt"):
        return "brat"
    if Path(name).is_dir():
        return None
    if files.is_parquet(name):
        return "parquet"
    if kind := office_kind(name):
        return "xlsx" if kind == "workbook" and _is_table(name, encoding) else None
    with _opened(name, encoding, ReadOptions(), warn, peek=True) as source:
        return _recognise(source, surely=True)


def _docs(
    path: str, format: str | None, encoding: str | None, options: ReadOptions, on_problem: OnProblem
) -> Iterator[Doc]:
    if format == "brat" or (not format and (Path(path).is_dir() or brat.annotation_files(path))):
        yield from brat.read_brat(path, encoding, options, on_problem)
        return
    if format == "parquet" or (not format and files.is_parquet(path)):
        from onoma.formats.parquet import read_parquet

        yield from read_parquet(path, options, on_problem)
        return
    if not format and (kind := office_kind(path)):
        if kind != "workbook":
            raise OnomaError(
                f"{path}: A {kind} file has no annotation. `onoma tag` reads its text."
            )
        format = "xlsx"
    if not format:
        with _opened(path, encoding, options, on_problem, peek=True) as source:
            format = "csv" if _has_table_header(source) else None
    if format in ("csv", "xlsx"):
        from onoma.formats.tables import read_table

        yield from read_table(path, encoding, on_problem, options.on_error)
        return
    with _opened(path, encoding, options, on_problem) as source:
        if source.first_line():
            format = format or _recognise(source, surely=True) or _recognise(source, surely=False)
            if format not in _READERS:
                raise _unrecognised(source)
            yield from _READERS[format](source)


@contextmanager
def _opened(
    path: str, encoding: str | None, options: ReadOptions, on_problem: OnProblem, peek: bool = False
) -> Iterator[Source]:
    with closing(files.numbered_lines(path, encoding, peek=peek)) as lines:
        yield Source(path, lines, options, on_problem)


def _recognise(source: Source, surely: bool) -> str | None:
    first = source.first_line()
    if first.lstrip().startswith(("{", "[")) and (
        _JSON.match(first) or _JSON.match("\n".join(line for _, line in source.peek(20)))
    ):
        return "jsonl"
    if source.options.brackets:
        return "markup"
    if _has_table_header(source):
        return "csv"
    if token_rows.uer_header(source) is not None:
        return "uer"
    if markup.is_markup(source, surely=True):
        return "markup"
    sample = layout.take_sample(source.peek(layout.SAMPLE_LINES // 4))
    if surely:
        return "columns" if sample and layout.is_surely_tagged(sample) else None
    if markup.is_markup(source, surely=False):
        return "markup"
    chosen = source.options.tag_column not in (None, "words") or source.options.tag_names
    return "columns" if sample and (chosen or layout.is_plausibly_tagged(sample)) else None


def _has_table_header(source: Source) -> bool:
    if source.first_line().lstrip().startswith("{"):
        return False
    rows = (re.split(r"[,;\t|]", line[:100_000].lower()) for _, line in source.peek(10))
    return any({cell.strip(' "') for cell in row}.issuperset(_TABLE_NAMES) for row in rows)


def _is_table(path: str, encoding: str | None) -> bool:
    from onoma.formats.tables import is_table

    return is_table(path, encoding)


def _unrecognised(source: Source) -> OnomaError:
    number, line = source.peek(1)[0]
    return source.error(
        number,
        f"No annotation was recognised in this file, which starts {excerpt(line, 40)}. If it has "
        f"some, name its --format ({', '.join(READ_FORMATS)}), or the --brackets of its markup.",
    )
