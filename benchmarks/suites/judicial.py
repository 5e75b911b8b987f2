"""The built-in zh-judicial: its F1, its coverage of causes, charges and courts, and its speed."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import onoma
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target
from onoma.formats.texts import read_texts

_FILES = {"notices": ("Announcements", 92), "reports": ("Case reports", 85)}
_SENTENCES = {
    "Causes": (
        "本院受理原告周明诉被告吴芳{}一案，现已审理终结。",
        "我院定于2023年5月6日9时在第二法庭审理华信建材有限公司与孙立军{}一案。",
        "本案案由：{}。",
    ),
    "Charges": (
        "被告人郑某犯{}，判处有期徒刑三年。",
        "本院公开审理被告人马文涛{}一案。",
        "公诉机关认为，其行为已构成{}，应予惩处。",
    ),
    "Courts": (
        "{}于2021年3月4日作出判决。",
        "原告不服，向{}提起上诉。",
        "该案将在{}第一法庭开庭审理。",
    ),
}


def jobs(plan: Plan) -> list[Job]:
    return []


def report(plan: Plan) -> Iterator[Table | Target]:
    model, corpora = onoma.load("zh-judicial"), plan.store.corpora
    samples = {}
    rows: list[list[str | float]] = []
    for name, (title, bound) in _FILES.items():
        docs = list(onoma.read(corpora / f"judicial/{name}.jsonl"))
        even, odd, whole = (onoma.evaluate(model, part) for part in (docs[1::2], docs[::2], docs))
        rows.append([title, 100 * even.f1, 100 * odd.f1, 100 * whole.f1])
        samples[title] = [doc.text for doc in docs] * 30
        yield Target(f"F1 of zh-judicial, unread half: {title}", 100 * odd.f1, "at least", bound)
    note = (
        "Kinds and roles together; the labels are model-labelled. Nothing here was trained on. The "
        "even-numbered documents were read while the pack was written, and the others were not."
    )
    yield Table("F1 of zh-judicial", ["Text", "Read half", "Unread half", "All"], rows, note)

    rows = []
    for title, names in lists(corpora / "legal-lists").items():
        share = 100 * (1 - len(missed(model, title, names)) / len(names))
        rows.append([title, len(names), share])
        yield Target(f"Coverage of zh-judicial, %: {title}", share, "at least", 98)
    note = "Each name is placed in one of three sentences, and must be found exactly."
    yield Table("Coverage of zh-judicial", ["List", "Names", "Found, %"], rows, note)

    reports = read_texts(corpora / "judicial/unlabelled.jsonl.gz")
    samples["Whole reports"] = [doc.text for doc in islice(reports, 100)]
    rates = {title: _rate(plan, model, texts) for title, texts in samples.items()}
    yield Table("Speed of zh-judicial, one core", ["Text", "Characters/s"], list(rates.items()))
    yield Target("Characters/s of zh-judicial, slowest", min(rates.values()), "at least", 100_000)


def lists(folder: Path) -> dict[str, list[str]]:
    """The five roots of the tree of causes, such as 民事案由, are its headings and are left out."""
    tree = json.loads((folder / "causes.json").read_text("utf-8-sig"))["anyou"]
    names = {
        "Causes": [node["name"] for node in tree if node["parentid"] != "0"],
        "Charges": (folder / "charges.txt").read_text("utf-8-sig").split(),
        "Courts": [row["court"] for row in json.loads((folder / "courts.json").read_bytes())],
    }
    return {title: list(dict.fromkeys(map(str.strip, own))) for title, own in names.items()}


def missed(model: onoma.Recognizer, title: str, names: Sequence[str]) -> list[onoma.Doc]:
    label = "COURT" if title == "Courts" else "CAUSE"
    texts = [frame.format(name) for name, frame in zip(names, cycle(_SENTENCES[title]))]
    return [
        doc
        for name, doc in zip(names, model.tag_many(texts), strict=True)
        if not any(entity.label == label and entity.text == name for entity in doc.entities)
    ]


def _rate(plan: Plan, model: onoma.Recognizer, texts: Sequence[str]) -> float:
    seconds = []
    for _ in range(plan.repeats * plan.timed):
        start = time.perf_counter()
        list(model.tag_many(texts, workers=1))
        seconds.append(time.perf_counter() - start)
    return sum(map(len, texts)) / min(seconds, default=math.nan)
