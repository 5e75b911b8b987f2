"""What a dictionary gives to training: labels for raw text, and a feature."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import onoma
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target
from onoma import Doc

_SIZE = 1200


def jobs(plan: Plan) -> list[Job]:
    return []


def report(plan: Plan) -> Iterator[Table | Target]:
    train = partial(onoma.train, preset="fast", epochs=2 if plan.quick else 8, on_problem=id)
    weak: list[list[str | float]] = []
    featured: list[list[str | float]] = []
    with tempfile.TemporaryDirectory() as scratch:
        names, rules = Path(scratch, "names.txt"), Path(scratch, "rules.toml")
        rules.write_text("[[dictionary]]\nfile = 'names.txt'\n")
        for name in ("resume", "cluener", "wikigold"):
            corpus = CORPORA[name]
            docs = corpus.read(plan.store.corpora, corpus.train)
            random.Random(0).shuffle(docs)
            docs, rest = docs[:_SIZE], docs[_SIZE:]
            dev = corpus.read(plan.store.corpora, corpus.dev or corpus.test)
            _write_names(names, docs, 0.5)
            models = [onoma.load("none", rules=rules)]
            for coverage in (1, None):
                model = train(raw=docs, rules=rules, coverage=coverage)
                models.append(onoma.Recognizer(model.bundle))
            weak.append([name, *(100 * onoma.evaluate(model, dev).f1 for model in models)])
            if name == "cluener":
                sources = {"None": [], "Other sentences": rest, "The training data": docs}
                for title, source in sources.items():
                    _write_names(names, source, 1)
                    model = train(docs, dictionary=names if source else None)
                    featured.append([title, 100 * onoma.evaluate(model, dev).f1])
    note = (
        f"F1 on dev data, of `fast` without its rules, from {_SIZE:,} sentences. The dictionary "
        "has a random half of their distinct entities. `--coverage` is 1, and then the default."
    )
    header = ["Corpus", "The rules alone", "The rest as outside", "The rest as unknown"]
    yield Table("Raw text labelled by rules", header, weak, note)
    note = f"F1 on CLUENER's dev data, of `fast` from {_SIZE:,} sentences."
    yield Table("A dictionary as a feature", ["Entities listed from", "F1"], featured, note)


def _write_names(path: Path, docs: Sequence[Doc], share: float) -> None:
    chance = random.Random(0)
    names = {e.text: e.label for doc in docs for e in doc.entities if len(e.text) > 1}
    lines = [f"{text}\t{label}\n" for text, label in names.items() if chance.random() < share]
    path.write_text("".join(lines), "utf-8")
