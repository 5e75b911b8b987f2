"""Every preset's F1, cost and size, and what radicals, word position, vectors and the CRF add."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from benchmarks import timing
from benchmarks.jobs import Job
from benchmarks.peers.selection import Curve
from benchmarks.plan import Plan
from benchmarks.processes import CORES, measure
from benchmarks.report import Table, Target

_CHINESE = (
    *("standard", "fast", "char-lstm-crf", "radical-lstm-crf"),
    *("char-gru-crf", "transformer-crf", "crf", "hmm"),
)
_ENGLISH = ("cnn-lstm-crf", "word-rnn-crf")
_ENGLISH_CORPORA = ("wikigold", "wnut17")
_F1_TARGETS = {
    "char-lstm-crf": 93.5,
    "radical-lstm-crf": 93.5,
    "crf": 93,
    "char-gru-crf": 92,
    "hmm": 80,
}
_EFFECTS = (
    ("Radicals", "radical-lstm-crf", "char-lstm-no-position"),
    ("Word position", "char-lstm-crf", "char-lstm-no-position"),
    ("CRF against softmax", "char-lstm-crf", "char-lstm-softmax"),
    ("CRF against softmax", "standard", "standard-softmax"),
)
_MOST_EPOCHS = 25
_TIMED_EPOCHS = 2


def jobs(plan: Plan) -> list[Job]:
    systems = [*_CHINESE, *(without for _, _, without in _EFFECTS), "bilstm"]
    english = [
        plan.jobs(corpus, preset, vectors=vectors)
        for corpus in _ENGLISH_CORPORA
        for preset in _ENGLISH
        for vectors in (False, True)
    ]
    return [job for own in (*(_on_resume(plan, s) for s in systems), *english) for job in own]


def report(plan: Plan) -> Iterator[Table | Target]:
    chinese = [_on_resume(plan, preset) for preset in _CHINESE]
    english = [plan.jobs("wikigold", preset) for preset in _ENGLISH]
    rates = timing.tagging_rates(plan, [own[0] for own in chinese])
    rates |= timing.tagging_rates(plan, [own[0] for own in english])
    header = ["Preset", "Corpus", "F1", "Training, CPU s", "Characters/s, one core", "Model MB"]
    rows = [_row(plan, own, rates[own[0].system]) for own in (*chinese, *english)]
    note = f"Seeds averaged: {plan.seeds}. At most {_MOST_EPOCHS} epochs on Resume."
    yield Table("Presets", header, rows, note)
    for preset, bound in _F1_TARGETS.items():
        yield Target(f"`{preset}` F1, resume", plan.f1(_on_resume(plan, preset)), "at least", bound)
    yield _effects(plan)
    yield from _equal_sizes(plan)


def _on_resume(plan: Plan, system: str) -> list[Job]:
    is_long = system.startswith(("char-lstm", "radical-lstm"))
    return plan.jobs("resume", system, _MOST_EPOCHS if is_long else None)


def _row(plan: Plan, own: Sequence[Job], rate: float) -> list[str | float]:
    seconds = plan.mean(own, lambda result: result.cost.cpu_seconds)
    size = plan.mean(own, lambda result: result.model_mb)
    return [own[0].system, own[0].corpus, plan.f1(own), seconds, rate, size]


def _effects(plan: Plan) -> Table:
    pairs = [
        (part, _on_resume(plan, having), _on_resume(plan, without))
        for part, having, without in _EFFECTS
    ]
    pairs += [
        ("Vectors", plan.jobs(corpus, preset, vectors=True), plan.jobs(corpus, preset))
        for preset in _ENGLISH
        for corpus in _ENGLISH_CORPORA
    ]
    rows: list[list[str | float]] = []
    for part, having, without in pairs:
        more, less = plan.f1(having), plan.f1(without)
        rows.append([part, having[0].system, having[0].corpus, more, less, more - less])
    header = ["Part", "Preset", "Corpus", "F1 with", "F1 without", "Difference"]
    return Table("What each part adds", header, rows, "The vectors are 8,453 of GloVe's, 50 wide.")


def _equal_sizes(plan: Plan) -> Iterator[Table | Target]:
    ours, theirs = "char-lstm-crf", "bilstm"
    contenders = [_on_resume(plan, system)[0] for system in (ours, theirs)]
    epoch = {job.system: _epoch_seconds(plan, job) for job in contenders}
    one, two = (timing.tagging_rates(plan, contenders, n_cores) for n_cores in (1, 2))
    header = ["System", "An epoch, two cores, s", "Characters/s, one core", "Two cores"]
    rows: list[list[str | float]] = [[name, epoch[name], one[name], two[name]] for name in epoch]
    note = "Onoma's epoch includes its check on dev, and its input the word position, 20 wide."
    yield Table("Beside PyTorch's LSTM with pytorch-crf, on Resume", header, rows, note)
    ratios = {
        "training speed": epoch[theirs] / epoch[ours],
        "tagging speed, one core,": one[ours] / one[theirs],
        "tagging speed, two cores,": two[ours] / two[theirs],
    }
    for figure, ratio in ratios.items():
        yield Target(f"`{ours}` {figure} over the BiLSTM's", ratio, "at least", 2)


def _epoch_seconds(plan: Plan, job: Job) -> float:
    if not plan.can_time(job):
        return math.nan
    short = msgspec.structs.replace(job, epochs=_TIMED_EPOCHS)
    with tempfile.TemporaryDirectory() as scratch:
        measure(plan.store.command("train", short, Path(scratch)), CORES[:2])
        curve = msgspec.json.decode(Path(scratch, "curve.json").read_bytes(), type=Curve)
    return min(check.seconds for check in curve.checks)
