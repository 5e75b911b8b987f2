"""`onoma convert`: from one format to another, whole or split."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from onoma.cli.options import reading_options, writing_options
from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.formats import read, write
from onoma.formats.files import name_of, position
from onoma.formats.progress import progress
from onoma.formats.splits import split_docs
from onoma.formats.writing import choose_format, extension_of

_PARTS = {2: ("train", "test"), 3: ("train", "dev", "test")}


@click.command()
@click.argument("data", nargs=-1, required=True)
@writing_options
@click.option(
    "--split",
    metavar="80/10/10",
    help="Write train, dev and test (or train and test) in these shares into the folder -o.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the split.")
@reading_options
def command(
    data: tuple[str, ...],
    split: str | None,
    seed: int,
    reading: dict[str, Any],
    writing: dict[str, Any],
) -> None:
    """Convert annotated files to another format, or split them."""
    docs = (doc for path in data for doc in _read_with_progress(path, reading))
    if split is None:
        write(docs, **writing)
    else:
        _write_parts(docs, _shares(split), seed, writing)


def _read_with_progress(path: str, reading: dict[str, Any]) -> Iterator[Doc]:
    size = Path(path).stat().st_size if Path(path).is_file() else None
    with progress(name_of(path), size) as show:
        for count, doc in enumerate(read(path, **reading), 1):
            if count % 100 == 0:
                show(position(path), f"{count:,} documents")
            yield doc


def _shares(split: str) -> list[float]:
    shares = [share.strip(" %") for share in re.split("[/,:]", split)]
    if len(shares) not in _PARTS or not all(re.fullmatch(r"\d*\.?\d+", each) for each in shares):
        raise OnomaError(f"Cannot split by {split!r}. Give two or three shares, as in 80/10/10.")
    return [float(share) for share in shares]


def _write_parts(
    docs: Iterable[Doc], shares: list[float], seed: int, writing: dict[str, Any]
) -> None:
    if writing.get("path", "-") == "-":
        raise OnomaError("--split writes several files. Name a folder for them with -o.")
    folder = Path(writing["path"])
    wants_columns = writing["characters"] or writing["keep_text"]
    asked = writing.get("format")
    format, scheme = choose_format(None, asked, writing.get("scheme"), wants_columns)
    extension = f".{scheme}" if scheme and scheme == asked else extension_of(format)
    names = [part + extension for part in _PARTS[len(shares)]]
    for name in names:
        if (folder / name).exists():
            raise OnomaError(f"{folder / name} exists. Remove it, or name another folder with -o.")
    parts = split_docs(docs, shares, seed)
    folder.mkdir(parents=True, exist_ok=True)
    # No part appears unless all of them can be written.
    with tempfile.TemporaryDirectory(prefix=".onoma-", dir=folder) as draft:
        for name, part in zip(names, parts, strict=True):
            write(part, **{**writing, "path": Path(draft, name)})
        for name, part in zip(names, parts, strict=True):
            Path(draft, name).replace(folder / name)
            log.info("%s: %s documents", folder / name, f"{len(part):,}")
