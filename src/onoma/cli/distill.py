"""`onoma distill`."""

from typing import Any

import click

import onoma
from onoma.cli.options import reading_options
from onoma.cli.running import PATH, make_model, model_options


@click.command("distill")
@click.argument("teacher")
@click.argument("data", nargs=-1, type=PATH)
@click.option(
    "--unlabelled",
    multiple=True,
    type=PATH,
    help="A file or folder of text for the teacher to label. May be repeated.",
)
@click.option(
    "--copies",
    type=click.IntRange(0),
    help="Entity-swapped copies of each sentence. Default: suited to the amount of text.",
)
@model_options
@reading_options
def command(teacher: str, **options: Any) -> None:
    """Train a small model on annotated DATA and on what TEACHER finds in more text."""
    make_model(lambda *data, **settings: onoma.distill(teacher, *data, **settings), **options)
