"""`bert` beside transformers' own Trainer and pipeline, and what distilling and adapting add."""

import json
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks import samples
from benchmarks.jobs import Job
from benchmarks.peers.selection import Curve
from benchmarks.plan import Plan
from benchmarks.processes import CORES, measure, module
from benchmarks.report import Table, Target

_SYSTEMS = {
    "resume": ("standard", "bert"),
    "weibo": ("standard", "bert", "distilled"),
    "wikigold": ("standard", "bert", "distilled", "bert-frozen", "huggingface"),
}
_EFFECTS = {
    "CRF against softmax": ("wikigold", 500, "bert", "bert-softmax"),
    "`pretrain` on court reports": ("cail", 100, "bert-adapted", "bert"),
}
_HUB_MODEL = "dslim/bert-base-NER"
_TIMED_CHARACTERS = 20_000
_TIMED_SENTENCES = 400


def jobs(plan: Plan) -> list[Job]:
    return [
        *(job for corpus, own in _SYSTEMS.items() for s in own for job in plan.jobs(corpus, s)),
        *(Job(c, s, sentences=size) for c, size, *pair in _EFFECTS.values() for s in pair),
    ]


def report(plan: Plan) -> Iterator[Table | Target]:
    f1 = {(c, s): plan.f1(plan.jobs(c, s)) for c, own in _SYSTEMS.items() for s in own}
    systems = _SYSTEMS["wikigold"]
    rows: list[list[str | float]] = [[c, *(f1.get((c, s), "") for s in systems)] for c in _SYSTEMS]
    yield Table("F1", ["Corpus", *systems], rows, f"Seeds averaged: {plan.seeds}.")
    yield Target("`bert` F1, resume", f1["resume", "bert"], "at least", 96)
    yield Target("`bert` F1, weibo", f1["weibo", "bert"], "at least", 68)
    lead = f1["wikigold", "bert"] - f1["wikigold", "huggingface"]
    yield Target("`bert` F1 minus that of transformers, wikigold", lead, "at least", 0)
    for corpus in ("weibo", "wikigold"):
        plain, teacher, student = (f1[corpus, s] for s in ("standard", "bert", "distilled"))
        closed = (student - plain) / (teacher - plain)
        yield Target(f"Share of the gap that distilling closes, {corpus}", closed, "at least", 0.5)
    rows = [
        [title, corpus, size, *(plan.f1([Job(corpus, s, sentences=size)]) for s in pair)]
        for title, (corpus, size, *pair) in _EFFECTS.items()
    ]
    yield Table("What each adds", ["Part", "Corpus", "Sentences", "F1 with", "F1 without"], rows)
    if plan.timed:
        yield from _tagging(plan)
        yield from _training(plan)


def _tagging(plan: Plan) -> Iterator[Table | Target]:
    texts = list(samples.first(samples.texts("wikigold", plan.store.corpora), _TIMED_CHARACTERS))
    rates: dict[str, dict[str, float]] = {}
    peaks = {}
    measure(module("onoma", "info", _HUB_MODEL))  # The one conversion is not what is measured.
    with tempfile.TemporaryDirectory() as scratch:
        sample, output = Path(scratch, "texts.json"), Path(scratch, "rates.json")
        sample.write_text(json.dumps(texts))
        for system in ("onoma", "pipeline"):
            command = module("benchmarks.timed_transformer", system, _HUB_MODEL, sample, output)
            peaks[system] = measure(command, CORES[:2]).peak_mb
            rates[system] = json.loads(output.read_text())
    rows: list[list[str | float]] = [
        [title, rate, peaks[system]] for system in rates for title, rate in rates[system].items()
    ]
    header = ["Setting", "Characters/s", "Peak MB of the process"]
    yield Table(f"Tagging wikigold with {_HUB_MODEL}, two cores", header, rows)
    lead = max(rates["onoma"].values()) / max(rates["pipeline"].values())
    yield Target("Tagging speed over the pipeline's best", lead, "at least", 2)
    yield Target("Peak MB, tagging", peaks["onoma"], "under", 1500)


def _training(plan: Plan) -> Iterator[Table | Target]:
    seconds = dict.fromkeys(("bert", "bert-softmax", "huggingface"), math.nan)
    for system in seconds:
        job = Job("wikigold", system, epochs=1, sentences=_TIMED_SENTENCES)
        with tempfile.TemporaryDirectory() as scratch:
            measure(plan.store.command("train", job, Path(scratch)), CORES[:2])
            curve = msgspec.json.decode(Path(scratch, "curve.json").read_bytes(), type=Curve)
        seconds[system] = curve.checks[0].seconds
    rows: list[list[str | float]] = [[*pair] for pair in seconds.items()]
    title = f"An epoch on {_TIMED_SENTENCES} sentences of wikigold, two cores"
    yield Table(title, ["System", "s"], rows, "Only Onoma's includes its check on dev.")
    yield Target(
        "Speed over the Trainer's", seconds["huggingface"] / seconds["bert"], "at least", 1
    )
    added = seconds["bert"] / seconds["bert-softmax"] - 1
    yield Target("Share of time that the CRF adds", added, "under", 0.1)
