"""Scores as text."""

from collections.abc import Iterator

from rich.cells import cell_len

from onoma.evaluation.counts import Counts
from onoma.evaluation.result import Evaluation
from onoma.formats.highlight import printable
from onoma.reports.tables import Report, Table, breakdown_table, facts, label_table


def score_lines(report: Report) -> Iterator[str]:
    labels, breakdown = label_table(report.result), breakdown_table(report.result)
    # As one table, so that the columns of both line up.
    below = [*labels.totals, [], breakdown.header, *breakdown.rows]
    yield from table_lines(Table(labels.header, labels.rows, below))
    yield ""
    named = facts(report)
    width = max(len(name) for name, _ in named)
    for name, value in named:
        yield f"{name:<{width}}  {printable(value)}"
    if report.notes:
        yield ""
        yield from map(printable, report.notes)


def conlleval_lines(result: Evaluation) -> Iterator[str]:
    """The output of the CoNLL shared tasks' scorer, which other programs parse."""
    yield (
        f"processed {result.tokens.total} tokens with {result.gold} phrases; "
        f"found: {result.predicted} phrases; correct: {result.correct}."
    )
    yield f"accuracy: {100 * result.token_accuracy:6.2f}%; {_conlleval_scores(result.micro)}"
    for label, counts in result.labels.items():
        yield f"{printable(label):>17}: {_conlleval_scores(counts)}  {counts.predicted}"


def table_lines(table: Table, left: tuple[int, ...] = (0,)) -> Iterator[str]:
    """Aligned by width on screen, to the right but for the columns in `left`."""
    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows, *table.totals)]
    widths = [max(map(cell_len, column)) for column in zip(*filter(None, rows), strict=True)]
    for number, row in enumerate(rows):
        if table.totals and number == len(table.rows) + 1:
            yield "-" * (sum(widths) + 2 * len(widths) - 2)
        cells = []
        for index, cell in enumerate(row):
            padding = " " * (widths[index] - cell_len(cell))
            cells.append(cell + padding if index in left else padding + cell)
        yield "  ".join(cells).rstrip()


def _conlleval_scores(counts: Counts) -> str:
    return (
        f"precision: {100 * counts.precision:6.2f}%; recall: {100 * counts.recall:6.2f}%; "
        f"FB1: {100 * counts.f1:6.2f}"
    )
