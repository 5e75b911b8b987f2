"""`onoma check`."""

from collections.abc import Iterator
from typing import Any

import click

from onoma.cli.options import reading_options
from onoma.cli.reporting import json_option, print_json, print_lines
from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.evaluation.audit import audit
from onoma.evaluation.suspects import find_suspects
from onoma.formats import detect_format, read
from onoma.formats.dialects import read_json
from onoma.formats.files import name_of, numbered_lines
from onoma.formats.source import ReadOptions, Source
from onoma.reports.findings import Findings

_UNREADABLE = "unreadable row"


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
        from onoma.recognizer import load

        recognizer = load(model)
    problems: list[Problem] = []
    kept: list[Doc] = []

    def documents(path: str) -> Iterator[Doc]:
        for doc in _read_past_errors(path, reading, problems.append):
            if recognizer is not None:
                kept.append(doc)
            yield doc

    summaries = audit([(name_of(path), documents(path)) for path in data], problems.append)
    suspects = None if recognizer is None else find_suspects(recognizer, kept)
    findings = Findings(summaries, problems, suspects)
    if as_json:
        print_json(findings.as_dict())
    else:
        print_lines(findings.lines(everything))
    if errors := [problem for problem in problems if problem.kind == _UNREADABLE]:
        others = f" Further rows that cannot be read: {len(errors) - 1:,}." if errors[1:] else ""
        raise OnomaError(f"{errors[0]}{others}")
    if strict and problems:
        raise click.exceptions.Exit(1)


def _read_past_errors(path: str, reading: dict[str, Any], on_problem: OnProblem) -> Iterator[Doc]:
    """Where each line is a row of JSON, a bad one is listed and reading goes on at the next."""
    options = dict(reading)
    encoding, format = options.pop("encoding", None), options.pop("format", "jsonl")
    if format != "jsonl" or detect_format(path, encoding) != "jsonl":
        yield from read(path, on_problem=on_problem, **reading)
        return
    source = Source(path, numbered_lines(path, encoding), ReadOptions(**options), on_problem)
    first = source.first_line().strip()
    while True:
        try:
            yield from read_json(source)
            return
        except OnomaError as error:
            if not (first.startswith("{") and first.endswith("}")):
                raise
            line, _, message = str(error).removeprefix(source.name).partition(": ")
            on_problem(Problem(_UNREADABLE, message, source.name + line))
