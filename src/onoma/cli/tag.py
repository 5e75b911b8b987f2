"""`onoma tag`: text in, entities out, as a stream."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from queue import Empty, Queue
from typing import TYPE_CHECKING, Any

import click

from onoma.cli.inputs import Inputs, input_files, protect, text_options
from onoma.cli.options import knowledge_options, reading_options, workers_option, writing_options
from onoma.doc import Doc
from onoma.errors import OnomaError, log, require_extra
from onoma.formats import WRITE_FORMATS, write
from onoma.formats.files import is_pipe, suffix_of
from onoma.formats.output import is_stream

if TYPE_CHECKING:
    from onoma.recognizer import Recognizer
    from onoma.recognizer.resuming import Tag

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
@click.option("--resume", is_flag=True, help="Continue an interrupted run, or else say why not.")
@click.option("--ray", is_flag=True, help="Tag through Ray, into a folder of shards.")
@click.option("--address", metavar="HOST:PORT", help="A running Ray cluster to use, or `auto`.")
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
    resume: bool,
    ray: bool,
    address: str | None,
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
    reading = text_options(reading, whole, column)
    output = writing.get("path")
    if (resume or ray or address) and (texts or is_stream(output)):
        raise OnomaError("--resume and --ray go from files to a place that -o names. Give both.")
    open_model = partial(load, model, rules=rules, kb=kb)
    if ray or address:
        ray_options = {"address": address, "workers": workers, "resume": resume}
        _on_ray(open_model, files or ("-",), reading | ray_options, writing)
        return
    finding = {"tables_only": column is not None, "remedy": "To tag a string, use --text."}
    paths = [] if texts else input_files(files or ("-",), **finding)
    protect([*paths, model, *rules, *filter(None, [kb])], output)
    recognizer = open_model()
    if texts:
        write(recognizer.tag_many(list(map(_argument_text, texts)), workers), **writing)
        return
    reading["named"] = len(paths) > 1 or any(Path(file).is_dir() for file in files)
    _on_this_machine(recognizer, paths, reading, writing, workers, resume)


def _on_this_machine(
    model: "Recognizer",
    paths: list[str],
    reading: dict[str, Any],
    writing: dict[str, Any],
    workers: int | None,
    resume: bool,
) -> None:
    from onoma.recognizer.resuming import describe, open_journal
    from onoma.recognizer.team import Team

    if paths == ["-"] and sys.stdin.isatty():
        log.info("Type a text on each line, and Ctrl-D to end.")
    inputs = Inputs(paths, reading)
    with ExitStack() as stack:
        tag: Tag = stack.enter_context(closing(Team(model, workers))).tag_many
        if any(map(is_pipe, paths)):
            tag = partial(_promptly, tag)
        if not is_stream(writing.get("path")):
            stack.enter_context(_tidy_on_termination())
            work = partial(describe, model, reading)
            journal = stack.enter_context(open_journal(writing["path"], work, resume=resume))
            tag = partial(journal.tag, tag)
        docs = tag(inputs)
        # On a terminal the results show the progress, and a bar would garble them.
        if "path" in writing or not sys.stdout.isatty():
            docs = stack.enter_context(closing(inputs.with_progress(docs, "Tagging")))
        write(docs, **writing)


def _on_ray(
    open_model: Callable[[], "Recognizer"],
    files: tuple[str, ...],
    options: dict[str, Any],
    writing: dict[str, Any],
) -> None:
    output, to = writing.pop("path"), writing.pop("format", "jsonl")
    if suffix_of(output)[1:] in WRITE_FORMATS or any(writing.values()):
        raise OnomaError(
            "--ray writes a folder of shards. Give -o a name with no extension, and choose "
            "--to jsonl or --to parquet. For another format, then run "
            "`onoma convert FOLDER/part-* -o FILE`."
        )
    require_extra("ray", "--ray")
    from onoma.integrations.shards import tag_files

    tag_files(open_model(), files, output, to=to, **options)


@contextmanager
def _tidy_on_termination() -> Iterator[None]:
    """SIGTERM removes the unfinished output, as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _argument_text(argument: str) -> str:
    """In an ASCII locale, Python leaves the other bytes of an argument undecoded."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise OnomaError("--text is not UTF-8. Put the text in a file, and tag that.") from None


def _promptly(tag: "Tag", docs: Iterable[Doc]) -> Iterator[Doc]:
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
