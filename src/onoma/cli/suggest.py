"""`onoma suggest`: the texts most worth annotating, ready for an annotation tool."""

from contextlib import closing
from typing import Any

import click

import onoma
from onoma.cli.inputs import Inputs, input_files, protect, text_options
from onoma.cli.options import reading_options, workers_option
from onoma.doc import labels_of
from onoma.errors import OnomaError, log
from onoma.formats import WRITE_FORMATS, write
from onoma.formats.exports import label_studio_config
from onoma.formats.files import suffix_of
from onoma.formats.writing import choose_format

_TOOLS = {"": "doccano", ".jsonl": "doccano", ".json": "label-studio"}


@click.command("suggest")
@click.argument("model")
@click.argument("files", nargs=-1, required=True, metavar="TEXTS...")
@click.option(
    "--labelled",
    "--labeled",
    multiple=True,
    metavar="DATA",
    help="A file or folder that is annotated already, or is being annotated. May be repeated.",
)
@click.option("-n", "--count", type=click.IntRange(1), help="Documents to pick. [default: 100]")
@click.option(
    "--budget", type=click.IntRange(1), metavar="N", help="Pick until there are N characters."
)
@click.option("--whole", is_flag=True, help="Take each file as one document, not each line.")
@click.option("--column", metavar="NAME", help="The column of text in CSV, TSV or xlsx.")
@click.option(
    "--rules", multiple=True, metavar="FILE.toml", help="Rules that help to pre-annotate."
)
@click.option(
    "--to",
    metavar="FORMAT",
    help=f"{', '.join(WRITE_FORMATS)}. By default the extension of -o decides: .json is "
    "label-studio, and .jsonl or none is doccano.",
)
@click.option("-o", "--output", metavar="OUT", help="By default, standard output.")
@workers_option
@reading_options
def command(
    model: str,
    files: tuple[str, ...],
    labelled: tuple[str, ...],
    whole: bool,
    column: str | None,
    rules: tuple[str, ...],
    to: str | None,
    output: str | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Pick the texts most worth annotating, pre-annotated for doccano or Label Studio.

    TEXTS are read as `tag` reads them. The best come first: those that MODEL is unsure of, and
    that are unlike each other and unlike the --labelled data.
    """
    reading = text_options(reading, whole, column)
    format, scheme = choose_format(output, to or _TOOLS.get(suffix_of(output or "")), None)
    paths = input_files(files, tables_only=column is not None)
    protect([*paths, *labelled, model, *rules], output)
    recognizer = onoma.load(model, rules=rules)
    inputs = Inputs(paths, dict(reading, named=True))
    with closing(inputs.with_progress(iter(inputs), "Weighing")) as texts:
        docs = onoma.suggest(recognizer, texts, labelled=labelled, column=column, **settings)
    if not docs:
        raise OnomaError(f"{files[0]}: Every text is blank or labelled already. Give more text.")
    # What a format cannot hold is only a prediction here, so a warning is enough.
    write(docs, output, format=format, scheme=scheme, allow_loss=True)
    size = sum(len(doc.text) for doc in docs)
    log.info("Picked %s documents of %s characters in all.", f"{len(docs):,}", f"{size:,}")
    if format == "label-studio":
        labels = sorted({*recognizer.labels, *labels_of(docs)})
        log.info("The Label Studio project needs this interface:\n%s", label_studio_config(labels))
