"""The tables and sentences of a score report, which the terminal and the page share."""

from typing import NamedTuple

import msgspec

from onoma.evaluation.bootstrap import Interval
from onoma.evaluation.counts import Counts
from onoma.evaluation.result import Comparison, Evaluation, Found

_COLUMNS = ["Precision", "Recall", "F1", "Gold", "Predicted", "Correct"]


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    totals: list[list[str]] = []  # noqa: RUF012


class Report(msgspec.Struct, frozen=True):
    """An evaluation, and what its reader should know of how it came about."""

    result: Evaluation
    title: str
    notes: list[str]
    comparison: tuple[str, Comparison] | None = None
    """The name of other predictions, and how these compare with them."""


def label_table(result: Evaluation) -> Table:
    macro = result.macro
    return Table(
        ["Label", *_COLUMNS],
        [_row(label, counts) for label, counts in result.labels.items()],
        [
            _row("Micro average", result.micro),
            ["Macro average", *map(percent, (macro.precision, macro.recall, macro.f1)), "", "", ""],
        ],
    )


def breakdown_table(result: Evaluation) -> Table:
    """Looser matches, then those sorts of entity that the data has."""
    parts: dict[str, Counts | Found | None] = {
        "Seen in training": result.seen,
        "Unseen": result.unseen,
        **{name.replace("_", "-").capitalize(): part for name, part in result.structures.items()},
    }
    rows = [_row("Boundary only", result.boundary), _row("Partial match", result.partial)]
    rows += [
        _row(name, part)
        for name, part in parts.items()
        if part not in (None, Counts(), Found(0, 0))
    ]
    return Table(["Breakdown", *_COLUMNS], rows)


def facts(report: Report) -> list[tuple[str, str]]:
    """Names and values, with the score to quote first."""
    result = report.result
    f1 = percent(result.f1)
    if result.interval:
        f1 += f" ({_range(result.interval)}, resampling {len(result.documents):,} documents)"
    headline = [
        ("F1", f1),
        ("Token accuracy", f"{percent(result.token_accuracy)} of {result.tokens.total:,} tokens"),
    ]
    errors = ", ".join(f"{count:,} {kind_name(kind)}" for kind, count in result.errors.items())
    rest = [
        ("Type accuracy", f"{percent(result.type_accuracy)} where the boundary is right"),
        ("Errors", errors),
    ]
    if result.calibration:
        rest.append(("Calibration error", f"{percent(result.calibration.error)} points"))
    if report.comparison:
        name, comparison = report.comparison
        rest.append(("Comparison", f"{_verdict(comparison)} against {name}"))
    return (headline[::-1] if result.plain_tags else headline) + rest


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def kind_name(kind: str) -> str:
    return kind.replace("_", " ")


def _row(name: str, part: Counts | Found | None) -> list[str]:
    figures = part.as_dict() if part else {}
    keys = [column.lower() for column in _COLUMNS]
    shares = [percent(figures[key]) if key in figures else "" for key in keys[:3]]
    return [name, *shares, *(f"{figures[key]:,}" if key in figures else "" for key in keys[3:])]


def _range(interval: Interval) -> str:
    return f"{interval.level:.0%} interval {percent(interval.low)} to {percent(interval.high)}"


def _verdict(comparison: Comparison) -> str:
    text = f"{100 * comparison.difference:+.2f} F1"
    if comparison.interval:
        text += f" ({_range(comparison.interval)}, p = {comparison.p_value:.3f})"
    return text
