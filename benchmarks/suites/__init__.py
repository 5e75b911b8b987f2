"""Each suite is a module that names the trainings that it needs, and then reports."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

SUITES = (
    *("accuracy", "speed", "tradeoff", "memory", "scoring", "presets", "tasks", "nested"),
    *("transformers", "few", "rules", "supervision", "linking", "judicial", "serving"),
    *("annotating", "scaling", "features"),
)
QUICK_SUITES = ("accuracy", "speed")


class Suite(Protocol):
    def jobs(self, plan: Plan) -> list[Job]: ...

    def report(self, plan: Plan) -> Iterator[Table | Target]: ...


def suite(name: str) -> Suite:
    return cast(Suite, import_module(f"{__name__}.{name}"))
