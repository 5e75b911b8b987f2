"""`onoma score`."""

from collections.abc import Iterator
from operator import eq
from typing import Any

import click

from onoma.cli.options import reading_options
from onoma.cli.reporting import Output, Reader, scoring_options
from onoma.doc import Doc
from onoma.errors import OnomaError, Problem
from onoma.evaluation import Evaluation, score
from onoma.evaluation.token_accuracy import TokenCounts
from onoma.formats import read
from onoma.formats.columns import read_columns
from onoma.formats.files import name_of, numbered_lines
from onoma.formats.problems import GOLD_AND_PREDICTED
from onoma.formats.source import ReadOptions, Source
from onoma.reports.tables import Report


@click.command("score")
@click.argument("gold")
@click.argument("predicted", required=False)
@click.option("--compare", metavar="FILE", help="Test PREDICTED against these other predictions.")
@click.option("--train", metavar="FILE", help="Score entities seen in this data apart from others.")
@scoring_options
@reading_options
def command(
    gold: str,
    predicted: str | None,
    compare: str | None,
    train: str | None,
    seed: int,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Score predictions against gold annotations.

    The two files may be in different formats. GOLD alone is read as conlleval reads it: its last
    two columns are the gold and the predicted tags.
    """
    output, reader = Output(**choices), Reader(reading)
    output.check(gold, predicted, compare, train)
    if compare and output.conlleval:
        raise OnomaError("The output of --conlleval has no place for --compare. Choose one.")
    # Flaws in the training data do not bear on the score.
    train_docs = read(train, on_problem=lambda problem: None, **reading) if train else None
    if predicted is None:
        gold_docs, predicted_docs = _both_columns(gold, reader)
        result = score(gold_docs, predicted_docs, train=train_docs, seed=seed)
        _count_tags_as_written(result, gold_docs, predicted_docs)
        title = name_of(gold)
    else:
        gold_docs = list(reader.read(gold))
        result = score(gold_docs, _predictions(predicted, reader), train=train_docs, seed=seed)
        title = f"{name_of(predicted)} against {name_of(gold)}"
    comparison = None
    if compare:
        comparison = (
            name_of(compare),
            result.compare(score(gold_docs, _predictions(compare, reader))),
        )
    output.show(Report(result, title, reader.notes(result), comparison), reader)


def _predictions(path: str, reader: Reader) -> Iterator[Doc]:
    def on_problem(problem: Problem) -> None:
        # Reading would take the gold column, which would score perfectly.
        if problem.kind == GOLD_AND_PREDICTED:
            raise OnomaError(
                f"{problem.place}: This file seems to hold both gold and predicted tags. "
                "Score it alone, or read the last column of each file with --tag-column -1."
            )
        reader.on_problem(problem)

    return read(path, on_problem=on_problem, **reader.reading)


def _both_columns(path: str, reader: Reader) -> tuple[list[Doc], list[Doc]]:
    """Gold and predicted documents. Each carries the other's tags, as written, in `columns`."""
    options = reader.reading
    if options.get("tag_column") or options.get("feature_columns"):
        raise OnomaError(
            "In a single file the tags are the last two columns, so --tag-column and "
            "--feature-column do not apply. To use them, give two files."
        )
    lines = list(numbered_lines(path, options.get("encoding")))
    shared: dict[str, Any] = {name: options.get(name) for name in ("token_column", "tag_names")}

    def column(tags: int, other: int) -> list[Doc]:
        chosen = ReadOptions(tag_column=tags, feature_columns=[other], **shared)
        return list(read_columns(Source(path, iter(lines), chosen, reader.on_problem)))

    if not any(len(line.replace(",", " ").split()) > 2 for _, line in lines[:1000]) or any(
        line.lstrip().startswith('{"') for _, line in lines[:1]
    ):
        raise OnomaError(
            f"{name_of(path)}: A file scored alone needs a token, a gold tag and a predicted tag "
            "on each line. Otherwise give two files: onoma score GOLD PREDICTED."
        )
    return column(-2, -1), column(-1, -2)


def _count_tags_as_written(result: Evaluation, gold: list[Doc], predicted: list[Doc]) -> None:
    """conlleval's accuracy compares the tags before any repair."""
    first, second = (
        [tag.strip() for doc in docs for column in doc.columns or () for tag in column]
        for docs in (gold, predicted)
    )
    result.tokens = TokenCounts(len(first), sum(map(eq, first, second)))
