"""What to train when there are only a few labelled sentences."""

import math
from collections.abc import Iterator

from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

_SIZES = (20, 100, 500)
_SYSTEMS = ("standard", "augmented", "bert", "distilled")


def jobs(plan: Plan) -> list[Job]:
    return [job for size in _SIZES for system in _SYSTEMS for job in _jobs(plan, system, size)]


def report(plan: Plan) -> Iterator[Table | Target]:
    f1 = {system: [plan.f1(_jobs(plan, system, size)) for size in _SIZES] for system in _SYSTEMS}
    rows: list[list[str | float]] = [[system, *own] for system, own in f1.items()]
    note = f"Seeds averaged: {plan.seeds}. A tenth of the sentences is held out as dev data."
    if not any(math.isnan(figure) for own in f1.values() for figure in own):
        note += f" The plot is in {_plot(plan, f1)}."
    yield Table("F1 on wikigold, by sentences", ["System", *map(str, _SIZES)], rows, note)


def _jobs(plan: Plan, system: str, size: int) -> list[Job]:
    return [Job("wikigold", system, seed, sentences=size) for seed in range(plan.seeds)]


def _plot(plan: Plan, f1: dict[str, list[float]]) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for (system, own), marker in zip(f1.items(), "osD^", strict=True):
        axes.plot(_SIZES, own, marker=marker, label=system)
    axes.set(xscale="log", xlabel="Labelled sentences of wikigold", ylabel="Test F1")
    axes.set_xticks(_SIZES, map(str, _SIZES))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path := plan.store.root / "few-examples.png", dpi=110)
    return path.name
