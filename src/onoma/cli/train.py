"""`onoma train`."""

from typing import Any

import click

import onoma
from onoma.cli.options import reading_options
from onoma.cli.running import PATH, make_model, model_options


@click.command("train")
@click.argument("data", nargs=-1, required=True, type=PATH)
@model_options
@click.option("--vectors", type=PATH, help="Pretrained word or character vectors.")
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="A Hugging Face model; implies `bert`.")
@click.option("--from", "from_model", metavar="MODEL", help="Continue this model on DATA.")
@reading_options
def command(**options: Any) -> None:
    """Train a model on annotated DATA."""
    make_model(lambda *data, **settings: onoma.train(*data, **settings), **options)
