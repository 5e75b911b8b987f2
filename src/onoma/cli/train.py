"""`onoma train`."""

from typing import Any

import click

import onoma
from onoma.cli.options import reading_options
from onoma.cli.running import PATH, make_model, model_options


@click.command("train")
@click.argument("data", nargs=-1, type=PATH)
@model_options
@click.option("--vectors", type=PATH, help="Pretrained word or character vectors.")
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="A Hugging Face model; implies `bert`.")
@click.option("--from", "from_model", metavar="MODEL", help="Continue this model on DATA.")
@click.option("--dictionary", multiple=True, type=PATH, help="A list of names, as a feature.")
@click.option("--rules", multiple=True, type=PATH, help="Rules to keep, and to label --raw with.")
@click.option("--raw", multiple=True, type=PATH, help="Unannotated text. May be repeated.")
@click.option("--coverage", type=float, help="The share of --raw's entities that the rules find.")
@reading_options
def command(**options: Any) -> None:
    """Train a model on annotated DATA, or on raw text that rules label."""
    make_model(lambda *data, **settings: onoma.train(*data, **settings), **options)
