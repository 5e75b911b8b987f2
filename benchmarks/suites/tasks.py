"""Chunking, word segmentation and part-of-speech tagging with `standard`, beside CRFsuite."""

from collections.abc import Iterator

from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

_SYSTEMS = ("standard", "crfsuite")
_TASKS = {
    "chunks": "CoNLL-2000 chunks, from words and parts of speech",
    "chunks-words-only": "CoNLL-2000 chunks, from words alone",
    "zh-words": "UD Chinese segmentation",
    "zh-pos": "UD Chinese parts of speech, words given",
    "zh-words-and-pos": "UD Chinese segmentation and parts of speech together",
    "en-pos": "UD English parts of speech, words given",
}


def jobs(plan: Plan) -> list[Job]:
    return [job for task in _TASKS for system in _SYSTEMS for job in plan.jobs(task, system)]


def report(plan: Plan) -> Iterator[Table | Target]:
    rows: list[list[str | float]] = []
    for task, title in _TASKS.items():
        ours, theirs = (plan.f1(plan.jobs(task, system)) for system in _SYSTEMS)
        rows.append([title, ours, theirs, ours - theirs])
        if task == "chunks":
            yield Target(f"F1: {title}", ours, "at least", 94)
        elif title.startswith("UD"):
            yield Target(f"F1 minus CRFsuite's: {title}", ours - theirs, "above", 0)
    note = (
        f"Seeds averaged: {plan.seeds}. UD models are trained on dev and scored on test. "
        "Where every given word gets one tag, F1 is accuracy."
    )
    yield Table("F1", ["Task", *_SYSTEMS, "Difference"], rows, note)
