"""What `evaluate`, `score` and `check` share: their options, and how results are put out."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from onoma.cli.options import stacked
from onoma.doc import Doc
from onoma.errors import OnomaError, Tally, log
from onoma.evaluation.result import Evaluation, as_plain_data
from onoma.formats import read
from onoma.formats.output import open_output
from onoma.formats.problems import ILL_FORMED_TAGS, SKIPPED_ROW
from onoma.reports.charts import Epoch
from onoma.reports.tables import Report
from onoma.reports.terminal import conlleval_lines, score_lines
from onoma.schemes import REPAIR_POLICY

json_option = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
scoring_options = stacked(
    json_option,
    click.option("--report", metavar="OUT.html", help="Also write a page with the errors."),
    click.option("--conlleval", is_flag=True, help="Print just what conlleval prints."),
    click.option(
        "--seed",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Seeds the bootstrap. [default: 0]",
    ),
)
"""`seed`, and the fields of `Output`."""


class Reader:
    """Reads files to be scored. Flawed predictions can have thousands of problems, so few show."""

    def __init__(self, reading: dict[str, Any]) -> None:
        self.reading = reading
        self.on_problem = Tally(3)

    def read(self, path: str) -> Iterator[Doc]:
        return read(path, on_problem=self.on_problem, **self.reading)

    def notes(self, result: Evaluation) -> list[str]:
        self.on_problem.sum_up("`onoma check --all`")
        notes = [
            f"Repair policy: {REPAIR_POLICY} (a tag that cannot continue an entity starts one). "
            f"Ill-formed runs: {self.on_problem.counts[ILL_FORMED_TAGS]:,}."
        ]
        if skipped := self.on_problem.counts[SKIPPED_ROW]:
            notes.append(f"Rows that could not be read, and so are not scored: {skipped:,}.")
        if not result.gold:
            log.warning("The gold data has no entities. Check --format and --tag-column.")
        elif result.predicted and not any(c.gold and c.predicted for c in result.labels.values()):
            log.warning("The gold and predicted entities have no label in common.")
        return notes

    def repairs(self) -> dict[str, Any]:
        return {"policy": REPAIR_POLICY, "runs": self.on_problem.counts[ILL_FORMED_TAGS]}


class Output(msgspec.Struct, frozen=True):
    as_json: bool
    report: str | None
    conlleval: bool

    def check(self, *inputs: str | None) -> None:
        """Refuses, before the work is done, what could only go wrong after it."""
        if self.as_json and self.conlleval:
            raise OnomaError("--json and --conlleval both set the output. Choose one.")
        if inputs.count("-") > 1:
            raise OnomaError("Only one file can come from standard input (-).")
        if self.report == "-":
            raise OnomaError("--report needs a file name, such as report.html.")
        if self.report and Path(self.report).exists():
            for path in map(Path, filter(None, inputs)):
                if path.exists() and path.samefile(self.report):
                    raise OnomaError(f"--report would overwrite {path}. Choose another name.")

    def show(self, report: Report, reader: Reader, history: Sequence[Epoch] = ()) -> None:
        if self.report:
            from onoma.reports.page import write_page

            write_page(report, self.report, history)
            log.info("Wrote %s.", self.report)
        if self.as_json:
            data = report.result.as_dict() | {"repair": reader.repairs(), "notes": report.notes}
            if report.comparison:
                data["comparison"] = as_plain_data(report.comparison[1])
            print_json(data)
        else:
            print_lines(conlleval_lines(report.result) if self.conlleval else score_lines(report))


def print_json(data: dict[str, Any]) -> None:
    # Half of a surrogate pair has no UTF-8, and its backslash form is a JSON escape.
    text = json.dumps(data, ensure_ascii=False, indent=2)
    print_lines([text.encode(errors="backslashreplace").decode()])


def print_lines(lines: Iterable[str]) -> None:
    with open_output(None) as file:
        file.writelines(f"{line}\n" for line in lines)
