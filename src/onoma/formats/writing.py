"""Choosing the writer for a format, which is imported only then."""

import os
from collections.abc import Iterable
from importlib import import_module

from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, warn
from onoma.formats.files import suffix_of
from onoma.formats.output import is_gzip_name
from onoma.formats.target import Target
from onoma.paths import StrPath

_WRITERS = {
    # Format: module, function and the extension that a file of it gets.
    "jsonl": ("native", "write_jsonl", ".jsonl"),
    "columns": ("column_writer", "write_columns", ".conll"),
    "layered": ("column_writer", "write_layered", ".conll"),
    "doccano": ("exports", "write_doccano", ".jsonl"),
    "label-studio": ("exports", "write_label_studio", ".json"),
    "brat": ("brat", "write_brat", ""),
    "markup": ("markup", "write_markup", ".markup"),
    "csv": ("table_writer", "write_csv", ".csv"),
    "xlsx": ("table_writer", "write_xlsx", ".xlsx"),
    "parquet": ("parquet", "write_parquet", ".parquet"),
    "records": ("records", "write_records", ".csv"),
    "html": ("highlight", "write_html", ".html"),
    "pretty": ("highlight", "write_pretty", ".txt"),
}
WRITE_FORMATS = tuple(_WRITERS)
_SCHEME_NAMES = ("io", "iob1", "iob2", "bio", "bioes", "iobes", "bmes", "bilou")
_ALIASES = {"conll": "columns", "tsv": "columns", "iob": "columns", "json": "jsonl", "htm": "html"}


def write(
    docs: Iterable[Doc],
    path: StrPath | None = None,
    *,
    format: str | None = None,
    scheme: str | None = None,
    allow_loss: bool = False,
    characters: bool = False,
    keep_text: bool = False,
    on_problem: OnProblem = warn,
) -> None:
    """Writes to a file, which appears only if all goes well, or to standard output.

    With no `format`, the extension chooses, and native JSONL is the default. If the format cannot
    hold an entity the write stops, unless `allow_loss`.
    """
    name = None if path is None else os.fspath(path)
    format, scheme = choose_format(name, format, scheme, characters or keep_text)
    if format in ("brat", "xlsx", "parquet") and is_gzip_name(name):
        raise OnomaError(f"{name}: Output in {format} cannot be gzipped. Leave out .gz.")
    target = Target(
        path=name,
        on_problem=on_problem,
        allow_loss=allow_loss,
        scheme=scheme,
        characters=characters,
        keep_text=keep_text,
    )
    module, function, _ = _WRITERS[format]
    writer = getattr(import_module(f"onoma.formats.{module}"), function)
    try:
        writer(docs, target)
    except UnicodeEncodeError as error:
        raise unencodable(error, format) from None


def unencodable(error: UnicodeEncodeError, format: str) -> OnomaError:
    around = error.object[max(error.start - 20, 0) : error.end + 20]
    return OnomaError(
        f"The text {around!r} holds half of a surrogate pair, which {format} cannot. "
        "Remove it, or write JSONL."
    )


def choose_format(
    path: str | None, format: str | None, scheme: str | None, wants_columns: bool = False
) -> tuple[str, str | None]:
    """The format and scheme. The name of a scheme, such as `bmes`, means columns in it."""
    name = (format or suffix_of(path or "").removeprefix(".")).lower()
    if name in _SCHEME_NAMES:
        return "columns", scheme or name
    name = _ALIASES.get(name, name)
    if name not in _WRITERS:
        if format:
            raise OnomaError(f"Cannot write {format!r}. Choose from {', '.join(WRITE_FORMATS)}.")
        name = "columns" if scheme or wants_columns else "jsonl"
    if (scheme or wants_columns) and name not in ("columns", "layered"):
        raise OnomaError(
            f"--scheme, --characters and --keep-text shape columns, not {name}. Add --to columns."
        )
    return name, scheme


def extension_of(format: str) -> str:
    return _WRITERS[format][2]
