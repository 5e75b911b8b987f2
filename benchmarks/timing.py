"""Timings side by side. The contenders take turns, so that a drift in speed touches all alike."""

import json
import math
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec

from benchmarks import samples
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import CHECKOUT, CORES, CommandError, Cost, environment, measure, module

NOT_MEASURED = Cost(math.nan, math.nan, math.nan)


def commands(
    contenders: Mapping[str, Callable[[Path], list[str]]], repeats: int, n_cores: int = 2
) -> dict[str, Cost]:
    """The quickest run of each command, which is built around an empty folder for its output."""
    runs: dict[str, list[Cost]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, command in contenders.items():
            with tempfile.TemporaryDirectory() as scratch:
                runs[name].append(measure(command(Path(scratch)), CORES[:n_cores]))
    return {name: min(costs, key=lambda cost: cost.seconds) for name, costs in runs.items()}


def tag_file(plan: Plan, job: Job, write: Callable[[Path], None], *options: str) -> Cost:
    """`onoma tag` on the file that `write` makes."""
    if not plan.can_time(job):
        return NOT_MEASURED
    with tempfile.TemporaryDirectory() as scratch:
        write(path := Path(scratch, "text.txt"))
        return measure(module("onoma", "tag", plan.store.model(job), path, *options), CORES[:2])


def tagging_rates(plan: Plan, jobs: Sequence[Job], n_cores: int = 1) -> dict[str, float]:
    """Characters a second, by system, for jobs of one corpus.

    On several cores a peer runs as that many independent processes, whose speeds are added.
    """
    passes = _passes(plan, jobs, n_cores, "many")
    return {system: max(rates, default=math.nan) for system, rates in passes.items()}


def sentence_seconds(plan: Plan, jobs: Sequence[Job]) -> dict[str, float]:
    """The median time that a warm model takes for one text, on one core."""
    passes = _passes(plan, jobs, 1, "each")
    return {system: min(seconds, default=math.nan) for system, seconds in passes.items()}


def _passes(plan: Plan, jobs: Sequence[Job], n_cores: int, mode: str) -> dict[str, list[float]]:
    figures: dict[str, list[float]] = {job.system: [] for job in jobs}
    ready = [job for job in jobs if plan.can_time(job)]
    if not ready or n_cores > len(CORES):
        return figures
    with ExitStack() as stack:
        sample = Path(stack.enter_context(tempfile.TemporaryDirectory()), "texts.json")
        sample.write_text(json.dumps(samples.texts(jobs[0].corpus, plan.store.corpora)))
        teams: dict[str, list[subprocess.Popen[str]]] = {}
        for job in ready:
            shares = [[core] for core in CORES[:n_cores]] if job.is_peer else [CORES[:n_cores]]
            teams[job.system] = [
                stack.enter_context(_start(plan, job, sample, cores, mode)) for cores in shares
            ]
            for process in teams[job.system]:
                _answer(process)
        for _ in range(plan.repeats):
            for system, team in teams.items():
                for process in team:
                    print(file=process.stdin, flush=True)
                figures[system].append(sum(float(_answer(process)) for process in team))
    return figures


def _start(
    plan: Plan, job: Job, sample: Path, cores: Sequence[int], mode: str
) -> subprocess.Popen[str]:
    spec = msgspec.json.encode(job).decode()
    return subprocess.Popen(
        module("benchmarks.timed_tagger", spec, plan.store.model(job), sample, len(cores), mode),
        cwd=CHECKOUT,
        env=environment(len(cores)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=partial(os.sched_setaffinity, 0, cores),
    )


def _answer(process: subprocess.Popen[str]) -> str:
    line = process.stdout.readline() if process.stdout else ""
    if not line:
        raise CommandError(f"A timed tagger ended with status {process.wait()}: {process.args!r}")
    return line
