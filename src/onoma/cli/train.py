"""`onoma train`."""

from typing import Any

import click

import onoma
from onoma.cli.options import reading_options
from onoma.cli.running import PATH, column_option, make_model, model_options, texts_of
from onoma.config import load_preset
from onoma.errors import OnomaError, require_extra


@click.command("train")
@click.argument("data", nargs=-1, type=PATH)
@model_options
@click.option("--vectors", type=PATH, help="Pretrained word or character vectors.")
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="A Hugging Face model; implies `bert`.")
@click.option("--from", "from_model", metavar="MODEL", help="Continue this model on DATA.")
@click.option("--dictionary", multiple=True, type=PATH, help="A list of names, as a feature.")
@click.option("--rules", multiple=True, type=PATH, help="Rules to keep, and to label --raw with.")
@click.option("--raw", multiple=True, metavar="PATH", help="Unannotated text. May be repeated.")
@column_option
@click.option("--coverage", type=float, help="The share of --raw's entities that the rules find.")
@reading_options
def command(raw: tuple[str, ...], column: str | None, **options: Any) -> None:
    """Train a model on annotated DATA, or on raw text that rules label."""
    if options["encoder"] or (options["preset"] and load_preset(options["preset"]).language_model):
        require_extra("transformers", "A pretrained transformer")
    if raw:
        options["raw"] = texts_of(raw, column, encoding=options["reading"].get("encoding"))
    elif column is not None:
        raise OnomaError("--column is for --raw. For annotated DATA, see --token-column.")
    make_model(lambda *data, **settings: onoma.train(*data, **settings), **options)
