"""Tables and targets, and their Markdown. NaN stands for a figure that was not measured."""

import math
import platform
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Literal

import msgspec

from benchmarks.processes import CORES

_PACKAGES = (
    "onoma",
    "torch",
    "onnxruntime",
    "spacy",
    "python-crfsuite",
    "pytorch-crf",
    "seqscore",
    "transformers",
)


class Table(msgspec.Struct, frozen=True):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    note: str = ""


class Target(msgspec.Struct, frozen=True):
    claim: str
    measured: float
    relation: Literal["at least", "above", "at most", "under"]
    bound: float

    @property
    def verdict(self) -> str:
        if math.isnan(self.measured) or math.isnan(self.bound):
            return "not measured"
        met = {
            "at least": self.measured >= self.bound,
            "above": self.measured > self.bound,
            "at most": self.measured <= self.bound,
            "under": self.measured < self.bound,
        }[self.relation]
        return "met" if met else "**missed**"


def markdown(table: Table) -> str:
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in rows]
    return "\n\n".join(filter(None, [f"### {table.title}", "\n".join(lines), table.note])) + "\n"


def targets_table(targets: Sequence[Target], judged: bool) -> Table:
    rows: list[list[str | float]] = [
        [
            t.claim,
            t.measured,
            f"{t.relation} {_cell(t.bound)}",
            t.verdict if judged else "not judged",
        ]
        for t in targets
    ]
    return Table("Targets", ["Figure", "Measured", "Target", "Verdict"], rows)


def machine() -> str:
    processor = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _PACKAGES)
    return (
        f"{processor[1] if processor else platform.machine()}, {len(CORES)} cores; "
        f"Python {platform.python_version()}; {versions}.\n"
    )


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.2f}"
