"""`onoma pretrain`."""

from pathlib import Path
from typing import Any

import click

from onoma.cli.options import reading_options
from onoma.cli.running import PATH, column_option, resumable, run_options, texts_of
from onoma.errors import log


@click.command("pretrain")
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=PATH, help="The new folder for the encoder.")
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="Default: suited to the language.")
@click.option("--epochs", default=1, type=click.IntRange(1), show_default=True)
@click.option("--steps", type=click.IntRange(1), help="Of 1,000 pieces; in place of --epochs.")
@column_option
@run_options
@reading_options
def command(
    files: tuple[str, ...],
    output: Path,
    column: str | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Adapt a Hugging Face encoder to unlabelled text. The result works as --encoder."""
    from onoma import pretrain

    docs = texts_of(files, column, **reading)
    with resumable(output) as (checkpoint, _):
        losses = pretrain(docs, output, checkpoint=checkpoint, **settings)
    log.info("Saved %s. The loss on held-out text went from %.3f to %.3f.", output, *losses)
