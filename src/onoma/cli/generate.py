"""`onoma generate`: training data from templates, or from a corpus by swapping entities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from click.core import ParameterSource

from onoma.cli.options import reading_options, writing_options
from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.formats import read, write
from onoma.formats.progress import progress
from onoma.generation import Filler, generate, read_fillers, read_templates, swap_entities
from onoma.generation.splitting import TRAIN
from onoma.generation.templates import MAX_COUNT

_FOR_TEMPLATES = {"count": "--count", "dev": "--dev", "test": "--test", "share": "--hold-out"}


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--fill",
    "definitions",
    multiple=True,
    metavar="LABEL=SOURCE",
    help="A label's values: a word list, faker:PROVIDER, pattern:PATTERN, a range such as 18..90, "
    "or 'examples'. May be repeated.",
)
@click.option(
    "--fillers", "filler_files", multiple=True, metavar="FILE", help="A LABEL = SOURCE a line."
)
@click.option("-n", "--count", default=1000, show_default=True, help="Training sentences to make.")
@click.option("--dev", metavar="OUT", help="Also write a development split.")
@click.option("--test", metavar="OUT", help="Also write a test split.")
@click.option(
    "--hold-out",
    "share",
    default=0.15,
    show_default=True,
    help="The share of templates and of values that --dev and --test each keep for themselves.",
)
@click.option(
    "--swap",
    "labels",
    multiple=True,
    metavar="LABEL",
    help="Take FILES as a corpus, and add copies with other entities of this label. "
    "May be repeated.",
)
@click.option(
    "--copies",
    type=click.IntRange(1, 1000),
    default=1,
    show_default=True,
    help="With --swap, the most copies of each document.",
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same data.")
@writing_options
@reading_options
def command(
    files: Sequence[str],
    definitions: Sequence[str],
    filler_files: Sequence[str],
    count: int,
    dev: str | None,
    test: str | None,
    share: float,
    labels: Sequence[str],
    copies: int,
    seed: int,
    writing: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Make training data from marked-up sentences, or more of it from a corpus.

    FILES have a sentence a line, such as: Call me [Mira](NAME).

    \b
    onoma generate sentences.txt --fill NAME=faker:name -o train.jsonl --dev dev.jsonl
    onoma generate train.bmes --swap PER -o more.bmes
    """
    _check_mode(swapping=bool(labels))
    held_out = {split: path for split, path in (("dev", dev), ("test", test)) if path}
    paths = {TRAIN: writing.pop("path", None) or "-", **held_out}
    _check_outputs(paths, [*files, *filler_files])
    encoding = reading.get("encoding")
    fillers = [filler for path in filler_files for filler in read_fillers(path, encoding)]
    fillers += [Filler.parse(text, f"--fill {text}", encoding=encoding) for text in definitions]
    if labels or reading.get("format", "markup") != "markup":
        docs = [doc for path in files for doc in read(path, **reading)]
    else:
        brackets = reading.get("brackets")
        docs = [doc for path in files for doc in read_templates(path, brackets, encoding)]
    if labels:
        wanted = [label.strip() for given in labels for label in given.split(",")]
        _augment(docs, wanted, fillers, copies, seed, {**writing, "path": paths[TRAIN]})
        return
    with progress("Generating", count) as show:
        splits = generate(
            docs,
            fillers,
            count=count,
            held_out=list(held_out),
            share=share,
            seed=seed,
            on_progress=lambda done: show(done, f"{done:,} sentences"),
        )
    _write_splits(splits, paths, writing)


def _check_mode(swapping: bool) -> None:
    source_of = click.get_current_context().get_parameter_source
    for name, option in (_FOR_TEMPLATES if swapping else {"copies": "--copies"}).items():
        if source_of(name) is not ParameterSource.DEFAULT:
            raise OnomaError(
                f"{option} is for templates. With --swap, give only the training part of the "
                "corpus, and set the amount with --copies."
                if swapping
                else f"{option} goes with --swap. For templates, set the amount with --count."
            )


def _check_outputs(paths: Mapping[str, str], inputs: Sequence[str]) -> None:
    used = {Path(path).resolve(): "an input" for path in inputs if path != "-"}
    for split, path in paths.items():
        if role := used.get(Path(path).resolve()):
            raise OnomaError(f"{path} is already {role}. Give the output a file of its own.")
        used[Path(path).resolve()] = f"the {split} split"


def _augment(
    docs: Sequence[Doc],
    labels: Sequence[str],
    fillers: Sequence[Filler],
    copies: int,
    seed: int,
    writing: Mapping[str, Any],
) -> None:
    most = copies * sum(any(e.label in labels for e in doc.entities) for doc in docs)
    if copies > 1 and most > MAX_COUNT:
        raise OnomaError(
            f"That makes {most:,} copies, and the limit is {MAX_COUNT:,}. Lower --copies."
        )
    made: list[Doc] = []
    with progress("Swapping", most) as show:
        for doc in swap_entities(docs, labels, fillers, copies=copies, seed=seed):
            made.append(doc)
            show(len(made), "copies")
    if not made:
        raise OnomaError(
            f"No {' or '.join(labels)} entity could be swapped: there is no other value that fits, "
            "or they all have fragments or cut across tokens or entities. Give values with --fill."
        )
    write([*docs, *made], **writing)
    log.info(f"Wrote the {len(docs):,} documents and {len(made):,} copies with swapped entities.")


def _write_splits(
    splits: Mapping[str, Sequence[Doc]], paths: Mapping[str, str], writing: Mapping[str, Any]
) -> None:
    # A split that its format refuses must stop the run before any other is replaced: new training
    # data beside an old test file would share values with it.
    for split in [split for split in splits if split != TRAIN]:
        with TemporaryDirectory() as folder:
            trial = Path(folder, Path(paths[split]).name or split)
            write(splits[split], trial, **writing, on_problem=lambda _: None)
    for split, docs in splits.items():
        write(docs, paths[split], **writing)
        labels = Counter(entity.label for doc in docs for entity in doc.entities)
        log.info(
            f"{split}: {len(docs):,} sentences ({len({doc.text for doc in docs}):,} different) "
            f"from {len({doc.place() for doc in docs}):,} templates; "
            + ", ".join(f"{label} {total:,}" for label, total in sorted(labels.items()))
        )
