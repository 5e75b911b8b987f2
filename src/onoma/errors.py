"""What Onoma raises, and what it reports without stopping."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import msgspec

log = logging.getLogger("onoma")

_EXTRAS = {
    "train": ("torch", "onnx"),
    "transformers": ("torch", "onnx", "transformers"),
    "serve": ("fastapi", "uvicorn", "prometheus_client"),
    "parquet": ("pyarrow",),
    "ray": ("ray", "pyarrow"),
}


class OnomaError(ValueError):
    """A mistake that the user can put right. The message gives place, value and remedy."""


class MissingExtraError(OnomaError, ImportError):
    """An optional part of Onoma is not installed."""


def require_extra(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _EXTRAS[extra])):
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra, which is not installed. "
            f"In Onoma's source folder, run: pip install '.[{extra}]'"
        )


class Problem(msgspec.Struct, frozen=True):
    """A flaw in the data that does not stop the work, such as a repaired tag."""

    kind: str
    message: str
    place: str = ""
    """Usually `file:line`; empty for data that came from no file."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


OnProblem = Callable[[Problem], None]


def warn(problem: Problem) -> None:
    """The default way to handle a problem."""
    log.warning("%s", problem)


class Tally:
    """Handles problems by counting them, with a warning for the first `most` of each kind."""

    def __init__(self, most: int) -> None:
        self.counts: Counter[str] = Counter()
        self._most = most

    def __call__(self, problem: Problem) -> None:
        self.counts[problem.kind] += 1
        if self.counts[problem.kind] <= self._most:
            warn(problem)

    def sum_up(self, lister: str) -> None:
        """Gives the total of each kind that was cut short, and the way to see them all."""
        for kind, count in self.counts.items():
            if count > self._most:
                log.warning("%d cases of '%s' in all; %s lists each.", count, kind, lister)


@contextmanager
def some_warnings() -> Iterator[OnProblem]:
    """A tally for a training run."""
    tally = Tally(10)
    yield tally
    tally.sum_up("--all-warnings")
