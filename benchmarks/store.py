"""Runs jobs, each in a single-threaded process, and keeps their models and results."""

import fcntl
import shutil
from pathlib import Path

import msgspec

from benchmarks.jobs import Job
from benchmarks.peers.selection import Curve
from benchmarks.processes import Cost, measure, module
from onoma import Doc
from onoma.evaluation.counts import Counts


class Result(msgspec.Struct, frozen=True):
    counts: Counts
    """On the corpus's test split."""
    cost: Cost
    """Of the whole training process: imports, reading, training, checks on dev and saving."""
    curve: Curve
    model_mb: float


class Store(msgspec.Struct, frozen=True):
    root: Path
    corpora: Path

    def folder(self, job: Job) -> Path:
        return self.root / "jobs" / f"{job.name}-{job.fingerprint()}"

    def model(self, job: Job) -> Path:
        return self.folder(job) / "model"

    def result(self, job: Job) -> Result | None:
        path = self.folder(job) / "result.json"
        return msgspec.json.decode(path.read_bytes(), type=Result) if path.is_file() else None

    def predicted(self, job: Job) -> list[Doc]:
        path = self.folder(job) / "predicted.json"
        return msgspec.json.decode(path.read_bytes(), type=list[Doc])

    def command(self, step: str, job: Job, folder: Path) -> list[str]:
        spec = msgspec.json.encode(job).decode()
        return module("benchmarks.worker", step, spec, self.root, self.corpora, folder)

    def run(self, job: Job, fresh: bool = False) -> Result:
        """The kept result, or a new one. If another run is doing this job, waits for it."""
        if job.teacher:
            self.run(job.teacher)
        folder = self.folder(job)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / f".{folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            kept = None if fresh else self.result(job)
            return kept or self._make(job, folder)

    def _make(self, job: Job, folder: Path) -> Result:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        cost = measure(self.command("train", job, folder), threads=1, log=folder / "log.txt")
        measure(self.command("test", job, folder), threads=1, log=folder / "log.txt")
        files = [path for path in (folder / "model").rglob("*") if path.is_file()]
        result = Result(
            msgspec.json.decode((folder / "counts.json").read_bytes(), type=Counts),
            cost,
            msgspec.json.decode((folder / "curve.json").read_bytes(), type=Curve),
            sum(path.stat().st_size for path in files) / 1e6,
        )
        (folder / "result.json").write_bytes(msgspec.json.encode(result))
        return result
