"""`onoma train`."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from onoma.cli.options import reading_options
from onoma.doc import Doc
from onoma.errors import log, some_warnings, warn
from onoma.formats import read
from onoma.runtime.folder import check_destination, checkpoint_path

_PATH = click.Path(path_type=Path)


@click.command("train")
@click.argument("data", nargs=-1, required=True, type=_PATH)
@click.option("--dev", type=_PATH, help="Data to choose the model on. Default: a tenth of DATA.")
@click.option("-o", "--output", required=True, type=_PATH, help="The model folder to write.")
@click.option("--preset", help="An architecture that `onoma info` lists. Default: standard.")
@click.option(
    "--config", type=_PATH, help="A TOML file that names the parts, in place of a preset."
)
@click.option("--seed", default=0, type=click.IntRange(0, 2**32))
@click.option("--epochs", type=click.IntRange(1), help="Default: suited to the amount of data.")
@click.option("--vectors", type=_PATH, help="Pretrained word or character vectors.")
@click.option("--from", "from_model", metavar="MODEL", help="Continue this model on DATA.")
@click.option("--resume", is_flag=True, help="Take up the same command where it was stopped.")
@click.option("--all-warnings", is_flag=True, help="List every flaw, not ten of each kind.")
@reading_options
def command(
    data: tuple[Path, ...],
    dev: Path | None,
    output: Path,
    all_warnings: bool,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Train a model on annotated DATA."""
    began = time.monotonic()
    check_destination(output)
    for path in (*data, *filter(None, [dev])):
        if str(path) != "-":
            path.stat()
    from onoma.training import train

    def docs(*paths: Path) -> Iterator[Doc]:
        with nullcontext(warn) if all_warnings else some_warnings() as on_problem:
            for path in paths:
                yield from read(path, on_problem=on_problem, **reading)

    checkpoint = checkpoint_path(output)
    try:
        model = train(
            docs(*data),
            docs(dev) if dev else None,
            checkpoint=checkpoint,
            on_problem=warn if all_warnings else None,
            **settings,
        )
    except KeyboardInterrupt:
        if checkpoint.exists():
            log.info("To go on from the last saved epoch, repeat the command with --resume.")
        raise
    model.save(output)
    checkpoint.unlink(missing_ok=True)
    f1 = "" if model.card.dev_f1 is None else f", with a dev F1 of {100 * model.card.dev_f1:.2f}"
    log.info("Saved %s after %.0f s%s.", output, time.monotonic() - began, f1)
