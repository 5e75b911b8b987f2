"""What Onoma raises, and what it reports without stopping."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

log = logging.getLogger("onoma")


class OnomaError(ValueError):
    """A mistake that the user can put right. The message gives place, value and remedy."""


class MissingExtraError(OnomaError, ImportError):
    """An optional part of Onoma is not installed."""

    @classmethod
    def for_extra(cls, extra: str, purpose: str) -> "MissingExtraError":
        return cls(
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


@contextmanager
def some_warnings(most: int = 10) -> Iterator[OnProblem]:
    """Warns of the first few problems of each kind, and at the end gives the total of each."""
    counts: Counter[str] = Counter()

    def on_problem(problem: Problem) -> None:
        counts[problem.kind] += 1
        if counts[problem.kind] <= most:
            warn(problem)

    yield on_problem
    for kind, count in counts.items():
        if count > most:
            log.warning("%d cases of '%s' in all; --all-warnings lists each.", count, kind)
