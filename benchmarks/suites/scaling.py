"""`onoma tag` with one worker and with two, and the same job on a local Ray."""

import math
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import onoma
from benchmarks import samples, timing
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import CORES, module
from benchmarks.report import Table, Target
from onoma.formats.texts import read_texts

_SMALL = 200_000
_HEADER = ("Model", "MB", "One worker", "Two", "Two over one", "Ray")


def jobs(plan: Plan) -> list[Job]:
    return [plan.job("resume", "standard")]


def report(plan: Plan) -> Iterator[Table | Target]:
    [job], corpora = jobs(plan), plan.store.corpora
    reports = islice(read_texts(corpora / "judicial/unlabelled.jsonl.gz"), 500)
    cases = {
        "`standard`": (str(plan.store.model(job)), samples.texts("resume", corpora), 10_000_000),
        "zh-judicial": ("zh-judicial", [" ".join(doc.text.split()) for doc in reports], 5_000_000),
    }
    rows: list[list[str | float]] = []
    for name, (model, texts, large) in cases.items():
        sizes = [_SMALL, large // 10 if plan.quick else large]
        timed = plan.can_time(job) and len(CORES) > 1
        figures = _seconds(plan, model, texts, sizes) if timed else [(math.nan,) * 3] * 2
        for size, (one, two, ray) in zip(sizes, figures, strict=True):
            rows.append([name, size / 1e6, one, two, one / two, ray])
        (_, two_small, ray_small), (one, two, ray) = figures
        yield Target(f"Two workers over one, {name}", one / two, "at least", 1.7)
        share = (two - two_small) / (ray - ray_small)
        yield Target(f"Ray's rate over the local one, {name}", share, "at least", 0.7)
    note = (
        "Lines of text to JSONL. Workers are timed as whole commands. Ray has two cores and is "
        "running already, but each job starts its own actors. Its rate and that of two workers "
        "both come from the time that the large input adds to the small one."
    )
    yield Table("Workers and Ray, seconds", _HEADER, rows, note)


def _seconds(plan: Plan, model: str, texts: list[str], sizes: list[int]) -> list[tuple[float, ...]]:
    """For each size: one worker, two workers and Ray."""
    from onoma.integrations.cluster import connect
    from onoma.integrations.shards import tag_files

    def command(path: Path, workers: int, out: Path) -> list[str]:
        return module("onoma", "tag", model, path, "--workers", workers, "-o", out / "out.jsonl")

    def on_ray(path: Path) -> float:
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            tag_files(recognizer, [path], out)
            return time.perf_counter() - began

    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{size}.txt") for size in sizes]
        for path, size in zip(paths, sizes, strict=True):
            samples.write_lines(path, texts, size)
        runs = [(path, workers) for path in paths for workers in (1, 2)]
        costs = timing.commands({str(run): partial(command, *run) for run in runs}, plan.repeats)
        local = [cost.seconds for cost in costs.values()]
        recognizer = onoma.load(model)
        with connect(workers=2):
            on_ray(paths[0])
            rays = [min(on_ray(path) for _ in range(plan.repeats)) for path in paths]
    return list(zip(local[::2], local[1::2], rays, strict=True))
