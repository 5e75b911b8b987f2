"""The report as one HTML page that needs no other file."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import jinja2

from onoma.doc import Entity
from onoma.evaluation.confusion import Side, confusion
from onoma.evaluation.matching import Mistake
from onoma.evaluation.result import Evaluation
from onoma.formats.highlight import Palette, as_html, printable, stylesheet
from onoma.formats.output import open_output
from onoma.paths import StrPath
from onoma.reports import charts, tables

MAX_ERRORS = 2000
MAX_MATRIX_LABELS = 30
_CONTEXT = 40
_MAX_EXCERPT = 300


class _Example(NamedTuple):
    kind: str
    labels: list[str]
    place: str
    gold: str
    """HTML, like `predicted`."""
    predicted: str
    score: float | None


class _Matrix(NamedTuple):
    columns: list[Side]
    rows: list[tuple[Side, list[int]]]
    left_out: int


def write_page(report: tables.Report, path: StrPath, history: Sequence[charts.Epoch] = ()) -> None:
    result = report.result
    palette = Palette()
    plots = charts.training_charts(history)
    if result.calibration:
        plots.append(charts.calibration_chart(result.calibration))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("onoma.reports", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=tables.percent,
        kind_name=tables.kind_name,
        printable=printable,
        thousands="{:,}".format,
    )
    page = environment.get_template("report.html").render(
        report=report,
        result=result,
        facts=tables.facts(report),
        label_table=tables.label_table(result),
        breakdown_table=tables.breakdown_table(result),
        # Before the examples, so that colours follow the order of the table.
        hues={label: palette.hue(label) for label in result.labels},
        numbers=palette,
        matrix=_matrix(result),
        plots=plots,
        size=(charts.WIDTH, charts.HEIGHT),
        examples=[_example(mistake, palette) for mistake in _sample(result.mistakes)],
        highlight_style=stylesheet(),
    )
    with open_output(path) as file:
        file.write(page)


def _sample(mistakes: list[Mistake]) -> list[Mistake]:
    """At most MAX_ERRORS, taken in turn from each label and kind so that rare ones all appear."""
    taken: Counter[tuple[str, ...]] = Counter()
    turns = []
    for index, mistake in enumerate(mistakes):
        group = (mistake.kind, *(entity.label for entity in mistake.entities))
        taken[group] += 1
        turns.append((taken[group], index))
    return [mistakes[index] for index in sorted(index for _, index in sorted(turns)[:MAX_ERRORS])]


def _example(mistake: Mistake, palette: Palette) -> _Example:
    text, entities = mistake.doc.text, mistake.entities
    start = max(0, min(entity.start for entity in entities) - _CONTEXT)
    end = min(max(entity.end for entity in entities) + _CONTEXT, start + _MAX_EXCERPT)

    def excerpt(entity: Entity | None) -> str:
        html = as_html(text, [entity] if entity else [], palette, start, end)
        return ("…" if start else "") + html + ("…" if end < len(text) else "")

    return _Example(
        mistake.kind,
        [entity.label for entity in entities],
        mistake.doc.place(entities[0]),
        excerpt(mistake.gold),
        excerpt(mistake.predicted),
        mistake.predicted.score if mistake.predicted else None,
    )


def _matrix(result: Evaluation) -> _Matrix:
    counts = result.labels
    commonest = sorted(counts, key=lambda label: -counts[label].gold - counts[label].predicted)
    labels: list[Side] = [(None, label) for label in sorted(commonest[:MAX_MATRIX_LABELS])]
    columns: list[Side] = [*labels, ("wrong_boundary", ""), ("missed", "")]
    rows: list[Side] = [*labels, ("wrong_boundary", ""), ("spurious", "")]
    cells = confusion(result)
    return _Matrix(
        columns,
        [(row, [cells[row, column] for column in columns]) for row in rows],
        len(counts) - len(labels),
    )
