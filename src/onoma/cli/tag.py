"""`onoma tag`: text in, entities out, as a stream."""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from queue import Empty, Queue
from typing import Any, TextIO

import click

from onoma.cli.options import knowledge_options, reading_options, workers_option, writing_options
from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.formats import write
from onoma.formats.files import is_pipe, name_of, position

Tag = Callable[[Iterable[Doc]], Iterator[Doc]]

_PAUSE = 0.005
"""Seconds without a line after which a pipe's lines so far are tagged."""
_WAITING = 256
"""Documents that a pipe's reader may be ahead."""


@click.command("tag")
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE... | -]")
@click.option("--text", "texts", multiple=True, help="A text to tag. May be repeated.")
@click.option("--whole", is_flag=True, help="Take each file as one document, not each line.")
@click.option("--column", metavar="NAME", help="The column to tag in CSV, TSV or xlsx.")
@knowledge_options
@workers_option
@writing_options
@reading_options
def command(
    model: str,
    files: tuple[str, ...],
    texts: tuple[str, ...],
    whole: bool,
    column: str | None,
    rules: tuple[str, ...],
    kb: str | None,
    workers: int | None,
    reading: dict[str, Any],
    writing: dict[str, Any],
) -> None:
    """Find the entities in text, Word, PDF, CSV and Excel files, folders or standard input.

    Each line of a text file is a document. An annotated file gives its texts, unless --format text
    says to take it as it stands. MODEL is a folder, zh-judicial, a Hugging Face model, or none.
    """
    from onoma.loading import load

    if texts and (files or column is not None):
        raise OnomaError("--text takes the place of files and of --column. Give one or the other.")
    if whole and column is not None:
        raise OnomaError("--column makes each row a document, so it does not go with --whole.")
    paths = [] if texts else _input_files(files or ("-",), tables_only=column is not None)
    _protect([*paths, *_beside(paths), model, *rules, *filter(None, [kb])], writing.get("path"))
    tag = partial(load(model, rules=rules, kb=kb).tag_many, workers=workers)
    if texts:
        write(tag(list(map(_argument_text, texts))), **writing)
        return
    if paths == ["-"] and sys.stdin.isatty():
        log.info("Type a text on each line, and Ctrl-D to end.")
    named = len(paths) > 1 or any(Path(file).is_dir() for file in files)
    inputs = _Inputs(paths, dict(reading, whole=whole, column=column, named=named))
    docs = _promptly(tag, inputs) if any(map(is_pipe, paths)) else tag(inputs)
    if "path" not in writing and sys.stdout.isatty():
        write(docs, **writing)  # The results show the progress, and a bar would garble them.
        return
    with closing(inputs.with_progress(docs)) as docs:
        write(docs, **writing)


class _Inputs:
    """The documents of several files, and how far the reading has got."""

    def __init__(self, paths: list[str], options: dict[str, Any]) -> None:
        self._paths, self._options = paths, options
        self._sizes = [0 if is_pipe(path) else Path(path).stat().st_size for path in paths]
        self._finished, self._current = 0, paths[0]

    def __iter__(self) -> Iterator[Doc]:
        from onoma.formats.texts import read_texts

        for path, size in zip(self._paths, self._sizes, strict=True):
            self._current = path
            yield from read_texts(path, **self._options)
            self._finished += size

    def with_progress(self, docs: Iterator[Doc]) -> Generator[Doc, None, None]:
        from onoma.formats.progress import progress

        count, due = 0, 0.0
        with progress(
            "Tagging", None if any(map(is_pipe, self._paths)) else sum(self._sizes)
        ) as show:
            for count, doc in enumerate(docs, 1):
                yield doc
                if (now := time.monotonic()) > due:
                    due = now + 0.1
                    show(self._finished + position(self._current), f"{count:,} documents")
        if not count and not any(map(is_pipe, self._paths)):
            raise OnomaError(f"{self._paths[0]}: The file is empty: it holds no text to tag.")


def _argument_text(argument: str) -> str:
    """In an ASCII locale, Python leaves the other bytes of an argument undecoded."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise OnomaError("--text is not UTF-8. Put the text in a file, and tag that.") from None


def _input_files(files: tuple[str, ...], tables_only: bool) -> list[str]:
    from onoma.formats.texts import find_files

    # Reading the file that the shell sends the results to would never end.
    paths = find_files(files, tables_only=tables_only)
    kept = [path for path in paths if not _is_behind(sys.stdout, path)]
    for path in set(paths) - set(kept):
        if path in files or not kept:
            raise OnomaError(f"{path} is both an input and the output. Write to another file.")
    return kept


def _beside(paths: list[str]) -> list[str]:
    """The texts of brat files, which are read with them."""
    return [path.removesuffix(".ann") + ".txt" for path in paths if path.endswith(".ann")]


def _protect(inputs: list[str], output: str | None) -> None:
    if output is None or output == "-" or not Path(output).exists() or is_pipe(output):
        return
    target = Path(output).resolve()
    for path in inputs:
        if path == "-":
            clash = _is_behind(sys.stdin, output)
        else:
            source = Path(path).resolve()
            clash = source.is_relative_to(target) or target.is_relative_to(source)
            clash = clash or (source.exists() and source.samefile(target))
        if clash:
            raise OnomaError(
                f"-o {output} would overwrite the input {name_of(path)}. Choose another name."
            )


def _is_behind(stream: TextIO, path: str) -> bool:
    """Whether a standard stream has been redirected to or from this file."""
    try:
        return not is_pipe(path) and os.path.samestat(os.fstat(stream.fileno()), Path(path).stat())
    except OSError:
        return False


def _promptly(tag: Tag, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Ends the batch and flushes whenever the input pauses, so a lone line is answered at once."""
    queue: Queue[Doc | Exception | None] = Queue(_WAITING)
    ended = False

    def read() -> None:
        try:
            for doc in docs:
                queue.put(doc)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    def take(timeout: float | None) -> Doc | None:
        nonlocal ended
        try:
            item = queue.get(timeout=timeout)
        except Empty:
            return None
        if isinstance(item, Exception):
            raise item
        ended = item is None
        return item

    threading.Thread(target=read, daemon=True).start()
    while not ended and (first := take(None)) is not None:
        yield from tag(chain([first], iter(partial(take, _PAUSE), None)))
        sys.stdout.flush()
