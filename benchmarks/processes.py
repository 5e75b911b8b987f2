"""Commands in processes of their own, with a set number of threads, and what they cost."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

CHECKOUT = Path(__file__).resolve().parents[1]
CORES = sorted(os.sched_getaffinity(0))
_THREAD_LIMITS = ("OMP", "MKL", "OPENBLAS", "BLIS", "NUMBA", "RAYON")


class CommandError(Exception):
    """A measured command failed."""


class Cost(msgspec.Struct, frozen=True):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Resident memory of the largest process."""


def module(name: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", name, *map(str, arguments)]


def environment(threads: int) -> dict[str, str]:
    return os.environ | {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_LIMITS}


def measure(
    command: Sequence[str],
    cores: Sequence[int] = CORES,
    threads: int | None = None,
    log: Path | None = None,
) -> Cost:
    """Runs on `cores`, by default with a thread for each. Output is dropped unless `log` is set."""
    with tempfile.TemporaryDirectory() as scratch:
        report, messages = Path(scratch, "cost.json"), log or Path(scratch, "log.txt")
        stopwatch = [sys.executable, "-IS", str(CHECKOUT / "benchmarks/stopwatch.py")]
        with messages.open("a") as stream:
            status = subprocess.call(
                [*stopwatch, str(report), json.dumps(list(cores)), *command],
                cwd=CHECKOUT,
                env=environment(threads or len(cores)),
                stdin=subprocess.DEVNULL,
                stdout=stream if log else subprocess.DEVNULL,
                stderr=stream,
            )
        if status:
            tail = "\n".join(messages.read_text().splitlines()[-12:])
            raise CommandError(f"{' '.join(command[:5])} ended with status {status}:\n{tail}")
        return msgspec.json.decode(report.read_bytes(), type=Cost)
