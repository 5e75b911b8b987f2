"""Text to tag: lines, whole files, folders, a table's column, documents and annotated files."""

import os
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from onoma.doc import Doc, Origin
from onoma.errors import OnomaError, OnProblem, Problem, warn
from onoma.formats.documents import office_kind, read_docx, read_pdf
from onoma.formats.files import (
    is_bookkeeping,
    is_parquet,
    is_pipe,
    name_of,
    natural_order,
    numbered_lines,
    open_text,
    suffix_of,
)
from onoma.formats.reading import detect_format, read
from onoma.formats.sheets import MissingColumnError, read_records
from onoma.paths import StrPath

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet")
_TEXTS = ("", ".txt", ".text", ".md", ".log", ".docx", ".pdf", ".json", ".jsonl")
_ANNOTATED = (".ann", ".markup", ".conll", ".conllu", ".bio", ".iob", ".bioes", ".bmes")


def find_files(
    paths: Iterable[StrPath],
    *,
    tables_only: bool = False,
    on_problem: OnProblem = warn,
    remedy: str = "Check the path.",
) -> list[str]:
    """The files to read, each folder's in name order. Any that cannot be read is refused now."""
    found = []
    for path in map(str, paths):
        if path != "-" and not (path and Path(path).exists()):
            raise OnomaError(f"{path[:200]}: There is no such file. {remedy}")
        if path != "-" and Path(path).is_dir():
            suffixes = _TABLES if tables_only else _TEXTS + _TABLES + _ANNOTATED
            found += _folder_files(path, suffixes, on_problem)
        else:
            found.append(path)
    for path in found:
        if path != "-" and not os.access(path, os.R_OK):
            raise OnomaError(f"{path}: The file cannot be read. Check its permissions.")
    return found


def read_texts(
    path: StrPath,
    *,
    whole: bool = False,
    column: str | None = None,
    named: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    on_problem: OnProblem = warn,
    **options: Any,
) -> Iterator[Doc]:
    """The documents of one file: its lines, paragraphs or rows, or with `whole` all its text.

    The format `text` takes the file as it stands. With `named`, a document that has no id gets
    its file and line as one. `options` are those of `read`, for an annotated file.
    """
    kind = None if format else office_kind(path)
    if format in (None, "parquet") and not options and is_parquet(path):
        from onoma.formats.parquet import read_rows

        docs = read_rows(path, column, on_problem)
    elif column is not None:
        docs = _column(path, column, encoding, on_problem)
    elif kind in ("docx", "pdf"):
        docs = read_docx(path) if kind == "docx" else read_pdf(path, on_problem)
        if whole:
            docs = iter([_whole(path, "\n".join(doc.text for doc in docs))])
    elif format != "text" and (format or options or detect_format(path, encoding)):
        options |= {"format": format, "encoding": encoding, "keep_unfinished": True}
        docs = read(path, on_problem=on_problem, **options)
    elif kind or (not format and not whole and suffix_of(path) in _TABLES):
        docs = _text_column(path, encoding, on_problem)
    elif whole:
        with open_text(path, encoding) as file:
            docs = iter([_whole(path, file.read())])
    else:
        name, lines = name_of(path), numbered_lines(path, encoding)
        docs = (Doc(line, origin=Origin(name, number)) for number, line in lines)
    if named:
        return (replace(doc, id=doc.place()) if doc.id is None else doc for doc in docs)
    return docs


def has_column(path: StrPath, name: str) -> bool:
    """Whether this is a table or JSON with text under that name. A pipe is not looked into."""
    if is_pipe(path) or not (
        suffix_of(path) in _TABLES or detect_format(path) in ("jsonl", "parquet")
    ):
        return False
    try:
        next(read_texts(path, column=name, on_problem=lambda problem: None), None)
    except OnomaError:
        return False
    return True


def _whole(path: StrPath, text: str) -> Doc:
    return Doc(text, id=name_of(path), origin=Origin(name_of(path), 1))


def _column(path: StrPath, name: str, encoding: str | None, on_problem: OnProblem) -> Iterator[Doc]:
    if office_kind(path) in ("docx", "pdf"):
        raise OnomaError(f"{name_of(path)}: This is not a table. Leave out --column.")
    if suffix_of(path) not in _TABLES and detect_format(path, encoding) == "jsonl":
        yield from read(path, encoding=encoding, on_problem=on_problem, text_key=name)
        return
    for origin, record in read_records(path, [name], encoding, on_problem):
        text = str(record.pop(name))
        yield Doc(text, meta=record or None, origin=origin)


def _text_column(path: StrPath, encoding: str | None, on_problem: OnProblem) -> Iterator[Doc]:
    try:
        yield from _column(path, "text", encoding, on_problem)
    except MissingColumnError as error:
        lines = "" if office_kind(path) else ", or tag each line with --format text"
        raise OnomaError(f"{error} Name the column to tag with --column{lines}.") from None


def _folder_files(folder: str, suffixes: tuple[str, ...], on_problem: OnProblem) -> list[str]:
    def refuse(error: OSError) -> None:
        raise error

    found: list[str] = []
    others: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = _visible(folders)
        for path in (Path(parent, name) for name in _visible(names)):
            if path.suffix == ".txt" and path.with_suffix(".ann").is_file():
                continue  # The brat file beside it gives this text.
            (found if suffix_of(path) in suffixes and path.is_file() else others).append(str(path))
    if not found:
        kinds = ", ".join(filter(None, suffixes))
        raise OnomaError(f"{folder}: The folder has no file to tag. Onoma looks for {kinds}.")
    if others:
        shown = ", ".join(others[:3]) + (f" and {len(others) - 3} more" if others[3:] else "")
        message = f"Left out for their extensions: {shown}. Name such a file to have it tagged."
        on_problem(Problem("file-skipped", message, folder))
    return found


def _visible(names: list[str]) -> list[str]:
    return sorted(filterfalse(is_bookkeeping, names), key=natural_order)
