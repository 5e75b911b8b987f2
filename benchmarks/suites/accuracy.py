"""F1 of `standard` and `fast` beside the peers."""

import math
from collections.abc import Iterator

from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

_SYSTEMS = ("standard", "fast", "crfsuite", "bilstm", "spacy")
_TARGETS = {"resume": 95.5, "weibo": 62, "cluener": 76, "msra": 93.5, "cail": 89.5, "wnut17": 42}
_BERT = Job("wikigold", "bert")
_ENGLISH = ("wikigold", "wnut17")


def jobs(plan: Plan) -> list[Job]:
    return [_BERT] * (not plan.quick) + [
        job
        for corpus in _corpora(plan)
        for system in _systems(corpus)
        for job in plan.jobs(corpus, system)
    ]


def report(plan: Plan) -> Iterator[Table | Target]:
    rows: list[list[str | float]] = []
    for corpus in _corpora(plan):
        f1 = {system: plan.f1(plan.jobs(corpus, system)) for system in _systems(corpus)}
        rows.append([corpus, *(f1.get(system, "") for system in _SYSTEMS)])
        if corpus in _ENGLISH:
            peers = [f1["crfsuite"], f1["bilstm"], f1["spacy"]]
            lead = math.nan if any(map(math.isnan, peers)) else f1["standard"] - max(peers)
            yield Target(f"`standard` F1 minus the best peer's, {corpus}", lead, "at least", 3)
        if corpus in _TARGETS:
            yield Target(f"`standard` F1, {corpus}", f1["standard"], "at least", _TARGETS[corpus])
        elif not plan.quick:
            gap = plan.f1([_BERT]) - f1["standard"]
            yield Target(f"`bert` F1 minus that of `standard`, {corpus}", gap, "at most", 8)
        lead = f1["fast"] - f1["crfsuite"]
        yield Target(f"`fast` F1 minus CRFsuite's, {corpus}", lead, "at least", 0)
    note = (
        f"Exact match on test (CLUENER: dev). Seeds averaged for Onoma: {plan.seeds}. "
        "Each peer is trained once."
    )
    yield Table("F1", ["Corpus", *_SYSTEMS], rows, note)


def _corpora(plan: Plan) -> tuple[str, ...]:
    return ("resume", "wikigold") if plan.quick else (*_TARGETS, "wikigold")


def _systems(corpus: str) -> tuple[str, ...]:
    return _SYSTEMS if corpus in ("resume", *_ENGLISH) else _SYSTEMS[:3]
