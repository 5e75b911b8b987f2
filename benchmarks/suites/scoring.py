"""Reading and scoring MSRA's training file beside seqscore, and how the time grows with size."""

import random
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks import timing
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import module
from benchmarks.report import Table, Target

SEQSCORE = ["-c", "from seqscore.scripts.seqscore import cli; cli()"]


def jobs(plan: Plan) -> list[Job]:
    return []


def report(plan: Plan) -> Iterator[Table | Target]:
    text = (plan.store.corpora / CORPORA["msra"].train).read_text("utf-8")
    sentences = text.strip().split("\n\n")[: 4000 if plan.quick else None]
    tenth = sentences[::10]
    sizes = {"whole": sentences, "least": sentences[:10], "tenth": tenth, "tenfold": tenth * 10}
    costs = dict.fromkeys([*sizes, "seqscore"], timing.NOT_MEASURED)
    if plan.timed:
        with tempfile.TemporaryDirectory() as scratch:
            pairs = {name: _write_pair(Path(scratch, name), own) for name, own in sizes.items()}
            commands = {name: module("onoma", "score", *pair) for name, pair in pairs.items()}
            options = ["--quiet", "--labels", "BIO", "--repair-method", "conlleval", "--reference"]
            commands["seqscore"] = [sys.executable, *SEQSCORE, "score", *options, *pairs["whole"]]
            contenders = {name: _fixed(command) for name, command in commands.items()}
            costs = timing.commands(contenders, min(plan.repeats, 2), n_cores=1)
    inputs = {
        "seqscore": f"seqscore, {len(sentences):,} sentences",
        "whole": "`onoma score`, the same",
        "least": "`onoma score`, ten sentences",
        "tenth": "`onoma score`, a tenth",
        "tenfold": "`onoma score`, that tenth ten times",
    }
    rows: list[list[str | float]] = [
        [title, costs[name].seconds, costs[name].peak_mb] for name, title in inputs.items()
    ]
    yield Table("Scoring MSRA, one core", ["Command", "s", "Peak MB"], rows)
    seconds = {name: cost.seconds for name, cost in costs.items()}
    yield Target("Speed over seqscore's", seconds["seqscore"] / seconds["whole"], "at least", 2)
    growth = (seconds["tenfold"] - seconds["least"]) / (seconds["tenth"] - seconds["least"])
    yield Target("Growth in time at ten times the size, less start-up", growth, "at most", 12)


def _fixed(command: list[str]) -> Callable[[Path], list[str]]:
    return lambda _: command


def _write_pair(stem: Path, sentences: Sequence[str]) -> tuple[str, str]:
    """A gold file, and predictions that call the places of every fifth sentence organisations."""
    chance = random.Random(0)
    predicted = [s.replace("-LOC", "-ORG") if chance.random() < 0.2 else s for s in sentences]
    paths = f"{stem}.gold.txt", f"{stem}.predicted.txt"
    for path, own in zip(paths, (sentences, predicted), strict=True):
        Path(path).write_text("\n\n".join(own) + "\n\n", "utf-8")
    return paths
