"""What a run was asked for, and the suites' view of the kept results."""

import math
from collections.abc import Callable, Iterable
from statistics import fmean

import msgspec

from benchmarks.jobs import Job
from benchmarks.peers import PEERS
from benchmarks.store import Result, Store

_QUICK_EPOCHS = {"crfsuite": 15, "bilstm": 1, "spacy": 1, "spancat": 1}


class Plan(msgspec.Struct, frozen=True):
    store: Store
    seeds: int
    quick: bool
    timed: bool

    @property
    def repeats(self) -> int:
        """Of each timing, the best of which counts."""
        return 1 if self.quick else 3

    def jobs(
        self, corpus: str, system: str, epochs: int | None = None, vectors: bool = False
    ) -> list[Job]:
        """One for each seed. A peer is trained once."""
        if self.quick:
            epochs = _QUICK_EPOCHS.get(system, 2)
        seeds = range(1 if system in PEERS else self.seeds)
        return [Job(corpus, system, seed, epochs, vectors) for seed in seeds]

    def job(self, corpus: str, system: str) -> Job:
        """The one whose model is timed."""
        return self.jobs(corpus, system)[0]

    def mean(self, jobs: Iterable[Job], figure: Callable[[Result], float]) -> float:
        """NaN, which reports show as not measured, unless every job has a result."""
        results = [self.store.result(job) for job in jobs]
        return fmean(figure(result) if result else math.nan for result in results)

    def f1(self, jobs: Iterable[Job]) -> float:
        return self.mean(jobs, lambda result: 100 * result.counts.f1)

    def can_time(self, *jobs: Job) -> bool:
        return self.timed and all(self.store.result(job) for job in jobs)
