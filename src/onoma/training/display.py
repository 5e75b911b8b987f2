"""What a user sees while training: a bar in a terminal, and a line for each epoch in a log."""

import time
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from onoma.errors import log
from onoma.formats.progress import LOG_EVERY
from onoma.runtime.card import Epoch


class Display:
    def __init__(self, n_epochs: int, *, shown: bool = True) -> None:
        self._console = Console(stderr=True)
        self._live = shown and (self._console.is_terminal or self._console.is_jupyter)
        self._logged = shown and not self._live
        self._due = time.monotonic() + LOG_EVERY
        self._bar = Progress(
            *(TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()),
            console=self._console,
            disable=not self._live,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("Training", total=n_epochs)
        self._n_epochs = n_epochs
        self._dev = ""

    def __enter__(self) -> "Display":
        if self._live:
            self._bar.start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._live:
            self._bar.stop()

    def step(self, epoch: int, done: float, loss: float) -> None:
        """`done` is the share of this epoch that is behind."""
        description = self._line(epoch, loss) + self._dev
        self._bar.update(self._task, completed=epoch - 1 + done, description=description)
        if self._logged and time.monotonic() > self._due and done < 1:
            self._due = time.monotonic() + LOG_EVERY
            log.info("%s  (%.0f%%)", self._line(epoch, loss), 100 * done)

    def epoch(self, record: Epoch) -> None:
        measured = "" if record.dev_f1 is None else f"  dev F1 {100 * record.dev_f1:.2f}"
        self._dev = measured or self._dev
        self.step(record.epoch, 1, record.loss)
        if self._logged:
            self._due = time.monotonic() + LOG_EVERY
            log.info(
                "%s%s  %.1f s", self._line(record.epoch, record.loss), measured, record.seconds
            )

    def _line(self, epoch: int, loss: float) -> str:
        return f"Epoch {epoch}/{self._n_epochs}  loss {loss:.4f}"
