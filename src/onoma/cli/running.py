"""What the commands that train have in common."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from onoma.cli.options import stacked
from onoma.doc import Doc
from onoma.errors import log, some_warnings, warn
from onoma.formats import read
from onoma.formats.texts import find_files, read_texts
from onoma.runtime.folder import check_destination, checkpoint_path

if TYPE_CHECKING:
    from onoma.recognizer import Recognizer

PATH = click.Path(path_type=Path)
column_option = click.option("--column", metavar="NAME", help="The column of text in a table.")
run_options = stacked(
    click.option("--seed", default=0, type=click.IntRange(0, 2**32), help="Default: 0."),
    click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps."),
    click.option("--resume", is_flag=True, help="Take up the same command where it was stopped."),
)
model_options = stacked(
    click.option("--dev", type=PATH, help="Data to choose the model on. Default: a tenth of DATA."),
    click.option("-o", "--output", required=True, type=PATH, help="The model folder to write."),
    click.option("--preset", help="An architecture that `onoma info` lists. Default: standard."),
    click.option("--config", type=PATH, help="A TOML file that names the parts."),
    click.option("--epochs", type=click.IntRange(1), help="Default: suited to the amount of data."),
    click.option("--all-warnings", is_flag=True, help="List every flaw, not ten of each kind."),
    run_options,
)


def texts_of(files: Sequence[str], column: str | None, **options: Any) -> Iterator[Doc]:
    """Files that are missing are refused at once."""
    paths = find_files(files, tables_only=column is not None)
    return (doc for path in paths for doc in read_texts(path, column=column, **options))


def make_model(
    make: Callable[..., "Recognizer"],
    data: Sequence[Path],
    dev: Path | None,
    output: Path,
    all_warnings: bool,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Call `make`, which takes the arguments of `train`, and save its model."""
    began = time.monotonic()
    check_destination(output)
    for path in (*data, *filter(None, [dev])):
        if str(path) != "-":
            path.stat()

    def docs(*paths: Path) -> Iterator[Doc]:
        with nullcontext(warn) if all_warnings else some_warnings() as on_problem:
            for path in paths:
                yield from read(path, on_problem=on_problem, **reading)

    with resumable(output) as (checkpoint, is_leader):
        model = make(
            docs(*data) if data else None,
            docs(dev) if dev else None,
            checkpoint=checkpoint,
            on_problem=warn if all_warnings else None,
            **settings,
        )
        if is_leader:
            model.save(output)
    f1 = "" if model.card.dev_f1 is None else f", with a dev F1 of {100 * model.card.dev_f1:.2f}"
    log.info("Saved %s after %.0f s%s.", output, time.monotonic() - began, f1)


@contextmanager
def resumable(output: Path) -> Iterator[tuple[Path, bool]]:
    """The run's checkpoint, and whether this process is the one of its team that writes."""
    from onoma.training.team import is_leader

    checkpoint = checkpoint_path(output)
    if not is_leader():
        log.setLevel(logging.ERROR)
    try:
        yield checkpoint, is_leader()
    except KeyboardInterrupt:
        if checkpoint.exists():
            log.info("To go on from the last checkpoint, repeat the command with --resume.")
        raise
    if is_leader():
        checkpoint.unlink(missing_ok=True)
