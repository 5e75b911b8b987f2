"""Nested and discontinuous entities: the default head beside spancat, a flat head and spans."""

import math
from collections.abc import Iterator
from functools import partial
from statistics import fmean

import onoma
from benchmarks import samples, timing
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

_DEFAULT, _FLAT = "standard", "standard-flat"
_SYSTEMS = (_DEFAULT, _FLAT, "standard-span", "spancat")
_CORPORA = {"cail": (*_SYSTEMS, "crfsuite"), "genia": _SYSTEMS, "chia": _SYSTEMS}
_STRUCTURES = (("inner", "recall"), ("discontinuous", "recall"), ("discontinuous", "precision"))


def jobs(plan: Plan) -> list[Job]:
    return [
        job
        for corpus, systems in _CORPORA.items()
        for system in systems
        for job in plan.jobs(corpus, system)
    ]


def report(plan: Plan) -> Iterator[Table | Target]:
    yield from _accuracy(plan)
    yield from _speed(plan)
    yield from _growth(plan)


def _accuracy(plan: Plan) -> Iterator[Table | Target]:
    pairs = [(corpus, system) for corpus, systems in _CORPORA.items() for system in systems]
    f1 = {pair: plan.f1(plan.jobs(*pair)) for pair in pairs}
    apart = {pair: _by_structure(plan, plan.jobs(*pair)) for pair in pairs}
    header = ["Corpus", "System", "F1", *(f"{a.title()} {b}" for a, b in _STRUCTURES)]
    rows: list[list[str | float]] = [[*pair, f1[pair], *apart[pair].values()] for pair in pairs]
    note = f"Seeds averaged: {plan.seeds}. GENIA is trained on its dev split."
    yield Table("Accuracy", header, rows, note)
    yield Target("F1, cail", f1["cail", _DEFAULT], "at least", 88.5)
    recall = apart["cail", _DEFAULT]["inner", "recall"]
    yield Target("Recall on inner entities, cail", recall, "at least", 80)
    for corpus, rival in (("genia", "spancat"), ("genia", _FLAT), ("chia", "spancat")):
        lead = f1[corpus, _DEFAULT] - f1[corpus, rival]
        yield Target(f"F1 minus that of {rival}, {corpus}", lead, "at least", 3)
    recall = apart["chia", _DEFAULT]["discontinuous", "recall"]
    yield Target("Recall on discontinuous entities, chia", recall, "at least", 15)


def _by_structure(plan: Plan, own: list[Job]) -> dict[tuple[str, str], float]:
    figures = dict.fromkeys(_STRUCTURES, math.nan)
    if not all(map(plan.store.result, own)):
        return figures
    corpus = CORPORA[own[0].corpus]
    gold = corpus.read(plan.store.corpora, corpus.test)
    scores = [onoma.score(gold, plan.store.predicted(job)).structures for job in own]
    for kind, figure in _STRUCTURES:
        if scores[0][kind].gold:
            figures[kind, figure] = 100 * fmean(getattr(score[kind], figure) for score in scores)
    return figures


def _speed(plan: Plan) -> Iterator[Table | Target]:
    rows: list[list[str | float]] = []
    for corpus in _CORPORA:
        rates = timing.tagging_rates(plan, [plan.job(corpus, system) for system in _SYSTEMS])
        rows.append([corpus, *rates.values()])
        share = 1 / 10 if corpus == "chia" else 1 / 3  # Only Chia has discontinuous entities.
        for rival, bound in ((_FLAT, share), ("spancat", 5)):
            claim = f"Tagging speed over that of {rival}, {corpus}"
            yield Target(claim, rates[_DEFAULT] / rates[rival], "at least", bound)
    yield Table("Tagging, characters a second on one core", ["Corpus", *_SYSTEMS], rows)


def _growth(plan: Plan) -> Iterator[Table | Target]:
    longest = 200_000 if plan.quick else 2_000_000
    rows: list[list[str | float]] = []
    for corpus in ("cail", "chia"):
        job, source = plan.job(corpus, _DEFAULT), samples.texts(corpus, plan.store.corpora)
        costs = []
        for length in (100, longest // 10, longest):
            write = partial(samples.write_one_text, source=source, n_characters=length)
            costs.append(timing.tag_file(plan, job, write, "--whole", "--workers", "1"))
            rows.append([corpus, length, costs[-1].cpu_seconds, costs[-1].peak_mb])
        least, short, long = (cost.cpu_seconds for cost in costs)
        claim = f"Growth in time at ten times the length, less start-up, {corpus}"
        yield Target(claim, (long - least) / (short - least), "at most", 12)
        claim = f"Peak MB, one text of {longest:,} characters, {corpus}"
        yield Target(claim, costs[-1].peak_mb, "under", 600)
    yield Table("One long text", ["Corpus", "Characters", "CPU s", "Peak MB"], rows)
