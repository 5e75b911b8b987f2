"""A progress bar for reading, which appears only when the work lasts."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from onoma.errors import log

DELAY = 1.5
"""Seconds of work before anything is shown."""
LOG_EVERY = 30.0


@contextmanager
def progress(title: str, total: int | None) -> Iterator[Callable[[int, str], None]]:
    """Gives `show(bytes_done, note)`. Where standard error is no terminal, it logs seldom."""
    due = time.monotonic() + (DELAY if sys.stderr.isatty() else LOG_EVERY)
    bar = None

    def show(done: int, note: str) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = time.monotonic() + LOG_EVERY
            log.info("%s: %s%s", title, note, f" ({done / total:.0%})" if total else "")
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            # Results must stay on standard output, not pass through the bar's console.
            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(bar).add_task(title, total=total)
        bar.update(bar.task_ids[0], completed=done, description=f"{title}: {note}")

    with ExitStack() as stack:
        yield show
