"""`onoma tag`: text in, entities out, as a stream."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from queue import Empty, Queue
from typing import Any

import click

from onoma.cli.inputs import Inputs, input_files, protect
from onoma.cli.options import knowledge_options, reading_options, workers_option, writing_options
from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.formats import write
from onoma.formats.files import is_pipe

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
    paths = [] if texts else input_files(files or ("-",), tables_only=column is not None)
    protect([*paths, model, *rules, *filter(None, [kb])], writing.get("path"))
    tag = partial(load(model, rules=rules, kb=kb).tag_many, workers=workers)
    if texts:
        write(tag(list(map(_argument_text, texts))), **writing)
        return
    if paths == ["-"] and sys.stdin.isatty():
        log.info("Type a text on each line, and Ctrl-D to end.")
    named = len(paths) > 1 or any(Path(file).is_dir() for file in files)
    inputs = Inputs(paths, dict(reading, whole=whole, column=column, named=named))
    docs = _promptly(tag, inputs) if any(map(is_pipe, paths)) else tag(inputs)
    if "path" not in writing and sys.stdout.isatty():
        write(docs, **writing)  # The results show the progress, and a bar would garble them.
        return
    with closing(inputs.with_progress(docs, "Tagging")) as docs:
        write(docs, **writing)


def _argument_text(argument: str) -> str:
    """In an ASCII locale, Python leaves the other bytes of an argument undecoded."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise OnomaError("--text is not UTF-8. Put the text in a file, and tag that.") from None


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
