"""`onoma distill`."""

from typing import Any

import click

import onoma
from onoma.cli.options import reading_options
from onoma.cli.running import PATH, column_option, make_model, model_options, texts_of


@click.command("distill")
@click.argument("teacher")
@click.argument("data", nargs=-1, type=PATH)
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="PATH",
    help="A file or folder of text for the teacher to label. May be repeated.",
)
@click.option(
    "--copies",
    type=click.IntRange(0),
    help="Entity-swapped copies of each sentence. Default: suited to the amount of text.",
)
@column_option
@model_options
@reading_options
def command(teacher: str, unlabelled: tuple[str, ...], column: str | None, **options: Any) -> None:
    """Train a small model on annotated DATA and on what TEACHER finds in more text."""
    encoding = options["reading"].get("encoding")
    options["unlabelled"] = texts_of(unlabelled, column, encoding=encoding)
    make_model(lambda *data, **settings: onoma.distill(teacher, *data, **settings), **options)
