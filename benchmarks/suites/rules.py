"""Rules alone, with a dictionary of 300,000 entries, beside spaCy's entity ruler."""

import math
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import onoma
from benchmarks import samples
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target

_LANGUAGES = {"zh": "msra", "en": "wikigold"}


def jobs(plan: Plan) -> list[Job]:
    return []


def report(plan: Plan) -> Iterator[Table | Target]:
    n_entries, n_characters = (10_000, 100_000) if plan.quick else (300_000, 1_000_000)
    rows: list[list[str | float]] = []
    targets = []
    for language, name in _LANGUAGES.items():
        ratio = math.nan
        if plan.timed:
            corpus = CORPORA[name]
            docs = corpus.read(plan.store.corpora, corpus.train)
            entries = _entries(docs, n_entries, " " * (language == "en"))
            texts = list(samples.first([doc.text for doc in docs], n_characters))
            for system, build in {"Onoma": _onoma, "spaCy": _spacy}.items():
                rows.append([name, system, *_measure(build, language, entries, texts, plan)])
            ratio = float(rows[-2][3]) / float(rows[-1][3])
        targets.append(
            Target(f"Rules' speed over the entity ruler's, {name}", ratio, "at least", 5)
        )
    header = ["Text", "System", "Load, s", "Characters/s", "Entities"]
    note = (
        "CPU time on one core. The dictionary is the corpus's entities, filled up with random "
        "runs of its words. spaCy's blank pipeline has only its tokeniser before the ruler."
    )
    yield Table(f"A dictionary of {n_entries:,} entries", header, rows, note)
    yield from targets


def _entries(docs: Sequence[onoma.Doc], count: int, gap: str) -> dict[str, str]:
    chance = random.Random(0)
    found = {e.text: e.label for doc in docs for e in doc.entities}
    entries = dict(list(found.items())[:count])
    text = gap.join(doc.text for doc in docs[:5000])
    words = [word for word in (text.split() if gap else text) if word.isalpha()]
    while len(entries) < count:
        size = chance.randint(2, 4) if gap else chance.randint(3, 10)
        entries.setdefault(gap.join(chance.choices(words, k=size)), "ORG")
    return entries


_Count = Callable[[Iterable[str]], int]


def _onoma(language: str, entries: dict[str, str]) -> _Count:
    with tempfile.TemporaryDirectory() as scratch:
        lines = (f"{text}\t{label}\n" for text, label in entries.items())
        Path(scratch, "names.txt").write_text("".join(lines), "utf-8")
        Path(scratch, "rules.toml").write_text("[[dictionary]]\nfile = 'names.txt'\n")
        rules = onoma.load("none", rules=Path(scratch, "rules.toml"))
    return lambda texts: sum(len(doc.entities) for doc in rules.tag_many(texts, workers=1))


def _spacy(language: str, entries: dict[str, str]) -> _Count:
    import spacy

    pipeline = spacy.blank(language)
    ruler: Any = pipeline.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": label, "pattern": text} for text, label in entries.items()])
    return lambda texts: sum(len(doc.ents) for doc in pipeline.pipe(texts))


def _measure(
    build: Callable[[str, dict[str, str]], _Count],
    language: str,
    entries: dict[str, str],
    texts: list[str],
    plan: Plan,
) -> tuple[float, float, int]:
    build(language, {"x": "X"})(["x"])  # Imports and compiles.
    start = time.process_time()
    count = build(language, entries)
    loading, passes = time.process_time() - start, []
    for _ in range(plan.repeats):
        start = time.process_time()
        n_entities = count(texts)
        passes.append(time.process_time() - start)
    return loading, sum(map(len, texts)) / min(passes), n_entities
