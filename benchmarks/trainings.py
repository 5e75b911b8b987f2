"""The table of how each training went, which says how far its F1 can be trusted."""

from collections.abc import Sequence

from benchmarks.jobs import Job
from benchmarks.report import Table
from benchmarks.store import Result, Store

_HEADER = ("Job", "Precision", "Recall", "F1", "Epochs", "Level from", "CPU s", "Peak MB")


def trainings_table(store: Store, jobs: Sequence[Job]) -> Table:
    rows = [_row(job, result) for job in jobs if (result := store.result(job))]
    note = (
        "Each ran on one thread, perhaps in an earlier run and beside other work, so no speed "
        "target uses these times. A run is level from the first epoch within half a point of its "
        "best dev F1, and still rising if a limit ended it less than a quarter of its length later."
    )
    return Table("Trainings", _HEADER, rows, note)


def _row(job: Job, result: Result) -> list[str | float]:
    counts, curve = result.counts, result.curve
    epochs = level = ""
    if curve.checks:
        epochs = f"{curve.checks[-1].epoch:.3g}"
        level = "still rising" if curve.still_rising else f"{curve.level_epoch:.3g}"
    scores = (100 * counts.precision, 100 * counts.recall, 100 * counts.f1)
    return [job.name, *scores, epochs, level, result.cost.cpu_seconds, result.cost.peak_mb]
