"""`onoma evaluate`."""

from typing import Any

import click

from onoma.cli.options import knowledge_options, reading_options, workers_option
from onoma.cli.reporting import Output, Reader, scoring_options
from onoma.evaluation import evaluate
from onoma.formats.files import name_of
from onoma.reports.tables import Report


@click.command("evaluate")
@click.argument("model")
@click.argument("gold")
@knowledge_options
@workers_option
@scoring_options
@reading_options
def command(
    model: str,
    gold: str,
    rules: tuple[str, ...],
    kb: str | None,
    workers: int | None,
    seed: int,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Tag annotated data with a model or rules, and score the result."""
    from onoma.loading import load

    output, reader = Output(**choices), Reader(reading)
    output.check(gold)
    recognizer = load(model, rules=rules, kb=kb)
    result = evaluate(recognizer, reader.read(gold), workers=workers, seed=seed)
    notes = reader.notes(result)
    if unknown := [label for label in result.labels if label not in recognizer.labels]:
        notes.append(f"The model does not know these labels, so misses them: {', '.join(unknown)}.")
    output.show(Report(result, f"{model} on {name_of(gold)}", notes), reader, recognizer.history)
