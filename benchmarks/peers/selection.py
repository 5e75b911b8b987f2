"""Early stopping on development data, for the peers that train in epochs."""

import time
from collections.abc import Callable, Iterable

import msgspec

LEVEL_MARGIN = 0.005


class Budget(msgspec.Struct, frozen=True):
    """Training stops at whichever limit comes first."""

    epochs: int = 60
    cpu_seconds: int = 600
    patience: int = 8
    """Checks on development data without a new best."""


class Check(msgspec.Struct, frozen=True):
    epoch: float
    dev_f1: float
    seconds: float
    """Wall-clock time of the training since the last check, without the check itself."""


class Curve(msgspec.Struct, frozen=True):
    checks: tuple[Check, ...] = ()
    out_of_budget: bool = False

    @property
    def level_epoch(self) -> float:
        """The first epoch within half a point of the best development F1."""
        best = max(check.dev_f1 for check in self.checks)
        return next(c.epoch for c in self.checks if c.dev_f1 >= best - LEVEL_MARGIN)

    @property
    def still_rising(self) -> bool:
        """Whether a limit cut training off while its last quarter still gained half a point."""
        return self.out_of_budget and self.level_epoch > 0.75 * self.checks[-1].epoch


def keep_best(
    training: Iterable[float], dev_f1: Callable[[], float], save: Callable[[], None], budget: Budget
) -> Curve:
    """Drives `training`, which yields the epochs done whenever it is ready for a check."""
    checks: list[Check] = []
    best, stale = -1.0, 0
    cpu_start, start = time.process_time(), time.perf_counter()
    for epoch in training:
        seconds = time.perf_counter() - start
        checks.append(Check(epoch, dev_f1(), seconds))
        print(checks[-1], flush=True)
        if checks[-1].dev_f1 > best:
            best, stale = checks[-1].dev_f1, 0
            save()
        elif best > 0:  # A model that finds nothing yet has not begun to level off.
            stale += 1
        if stale >= budget.patience:
            return Curve(tuple(checks))
        if epoch >= budget.epochs or time.process_time() - cpu_start >= budget.cpu_seconds:
            break
        start = time.perf_counter()
    return Curve(tuple(checks), out_of_budget=True)
