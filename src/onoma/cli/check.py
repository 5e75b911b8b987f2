"""`onoma check`."""

from collections.abc import Iterator
from typing import Any

import click

from onoma.cli.options import reading_options
from onoma.cli.reporting import json_option, print_json, print_lines
from onoma.doc import Doc
from onoma.errors import OnomaError, Problem
from onoma.evaluation.audit import audit
from onoma.evaluation.suspects import find_suspects
from onoma.formats import read
from onoma.formats.files import name_of
from onoma.formats.problems import as_problem
from onoma.reports.findings import Findings


@click.command("check")
@click.argument("data", nargs=-1, required=True)
@click.option("--model", metavar="MODEL", help="Also list the likeliest annotation errors.")
@click.option("--all", "everything", is_flag=True, help="List every problem, not a few of a kind.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if there is any problem.")
@json_option
@reading_options
def command(
    data: tuple[str, ...],
    model: str | None,
    everything: bool,
    strict: bool,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Describe annotated files, and list their flaws by file and line.

    Give every split, to find leakage between them. The training data is each file with "train"
    in its name, or else the first.
    """
    recognizer = None
    if model is not None:
        from onoma.loading import load

        recognizer = load(model)
    problems: list[Problem] = []
    errors: list[Problem] = []
    kept: list[Doc] = []

    def documents(path: str) -> Iterator[Doc]:
        try:
            for doc in read(path, on_problem=problems.append, on_error=errors.append, **reading):
                if recognizer is not None:
                    kept.append(doc)
                yield doc
        except OnomaError as error:
            if not errors:
                raise
            errors.append(as_problem(error))

    summaries = audit([(name_of(path), documents(path)) for path in data], problems.append)
    suspects = None if recognizer is None else find_suspects(recognizer, kept)
    findings = Findings(summaries, errors + problems, suspects)
    if as_json:
        print_json(findings.as_dict())
    else:
        print_lines(findings.lines(everything))
    if errors:
        others = f" Further errors: {len(errors) - 1:,}." if errors[1:] else ""
        raise OnomaError(f"{errors[0]}{others}")
    if strict and problems:
        raise click.exceptions.Exit(1)
