"""F1 against tagging speed, for Onoma's presets and their peers, as a table and a plot."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks import timing
from benchmarks.jobs import Job
from benchmarks.peers import PEERS
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

_CORPORA = {"resume": "Resume (Chinese)", "wikigold": "wikigold (English)"}
_SYSTEMS = {
    "bert": "bert",
    "standard": "standard",
    "fast": "fast",
    "crfsuite": "CRFsuite",
    "bilstm": "BiLSTM-CRF",
    "spacy": "spaCy",
}
_LABEL_PLACES = dict.fromkeys(("fast", "crfsuite"), ((7, -4), "left"))
_LABEL_PLACES |= dict.fromkeys(("standard", "bilstm", "spacy"), ((-7, -4), "right"))

Points = Mapping[str, tuple[float, float]]
"""Each system's characters a second, and its F1."""


def jobs(plan: Plan) -> list[Job]:
    return [
        job for corpus in _CORPORA for system in _SYSTEMS for job in _jobs(plan, corpus, system)
    ]


def report(plan: Plan) -> Iterator[Table | Target]:
    points: dict[str, Points] = {}
    rows: list[list[str | float]] = []
    for corpus in _CORPORA:
        rates = timing.tagging_rates(plan, [plan.job(corpus, system) for system in _SYSTEMS])
        own = {system: (rates[system], plan.f1(_jobs(plan, corpus, system))) for system in _SYSTEMS}
        rows += [[corpus, system, *point] for system, point in own.items()]
        points[corpus] = {name: point for name, point in own.items() if not math.isnan(sum(point))}
    note = f"Seeds averaged for `standard` and `fast`: {plan.seeds}."
    if all(points.values()):
        plot(points, path := plan.store.root / "f1-speed.png")
        note += f" The plot is in {path.name}."
    yield Table("F1 and speed", ["Corpus", "System", "Characters/s, one core", "F1"], rows, note)


def _jobs(plan: Plan, corpus: str, system: str) -> list[Job]:
    """`bert` takes too long to train for several seeds."""
    return plan.jobs(corpus, system)[: 1 if system == "bert" else None]


def plot(points: Mapping[str, Points], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (corpus, own) in zip(figure.subplots(1, len(points)), points.items(), strict=True):
        for peers, label, marker, colour in (
            (False, "Onoma", "o", "C0"),
            (True, "Peers", "s", "0.5"),
        ):
            group = {name: point for name, point in own.items() if (name in PEERS) == peers}
            rates, scores = ([point[axis] for point in group.values()] for axis in (0, 1))
            axes.scatter(rates, scores, marker=marker, color=colour, label=label, zorder=2)
            for name, point in group.items():
                offset, side = _LABEL_PLACES.get(name, ((0, 7), "center"))
                axes.annotate(_SYSTEMS[name], point, offset, textcoords="offset points", ha=side)
        axes.set(title=_CORPORA[corpus], xscale="log", ylabel="Test F1")
        axes.set_xlabel("Characters a second, on one core")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.margins(0.15)
        axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="lower right")
    figure.savefig(path, dpi=110)
