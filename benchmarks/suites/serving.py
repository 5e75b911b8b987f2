"""`onoma serve` beside spaCy behind FastAPI, beside Onoma in Python, and over a long run."""

import csv
import math
import random
import string
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import cycle, islice
from pathlib import Path

import onoma
from benchmarks import samples
from benchmarks.clients import Run, Server, during, request, started
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import CHECKOUT, module
from benchmarks.report import Table, Target

_CORPORA = ("resume", "wikigold")
_CLIENTS = 32
_SECONDS = 2.0
_WRAPPERS = {"spaCy, `def`": "threads", "spaCy, `async def`": "loop"}


def jobs(plan: Plan) -> list[Job]:
    return [plan.job(corpus, system) for corpus in _CORPORA for system in ("standard", "spacy")]


def report(plan: Plan) -> Iterator[Table | Target]:
    if not plan.can_time(*jobs(plan)):
        yield Target("Requests a second over spaCy's", math.nan, "at least", 3)
        return
    for corpus in _CORPORA:
        yield from _beside_spacy(plan, corpus)
    yield _beside_python(plan)
    yield from _long_run(plan)


def _serving(model: object, **knowledge: object) -> AbstractContextManager[Server]:
    options = [word for name, path in knowledge.items() for word in (f"--{name}", path)]
    return started(module("onoma", "serve", model, "--port", 0, *options))


def _model(plan: Plan, corpus: str, system: str = "standard") -> Path:
    return plan.store.model(plan.job(corpus, system))


def _best(plan: Plan, server: Server, texts: Sequence[str], n_clients: int) -> Run:
    """A text in each request."""
    requests = cycle([request(text) for text in texts])
    runs = [server.load((during(_SECONDS, requests), n_clients))[0] for _ in range(plan.repeats)]
    return max(runs, key=lambda run: run.rate)


def _beside_spacy(plan: Plan, corpus: str) -> Iterator[Table | Target]:
    texts, runs = samples.texts(corpus, plan.store.corpora), {}
    with _serving(_model(plan, corpus)) as server:
        ours = runs["`onoma serve`"] = _best(plan, server, texts, _CLIENTS)
    for name, manner in (_WRAPPERS | {"FastAPI, tagging nothing": "idle"}).items():
        command = module("benchmarks.peers.spacy_server", _model(plan, corpus, "spacy"), manner)
        with started(command) as server:
            runs[name] = _best(plan, server, texts, _CLIENTS)
    yield Table(
        f"{_CLIENTS} clients, a sentence of {corpus} in each request",
        ["Server", "Requests/s", "Median, ms", "99th percentile, ms", "Errors"],
        [[name, run.rate, run.ms(50), run.ms(99), run.errors] for name, run in runs.items()],
        "The clients share the cores with the server. Targets take the better wrapper.",
    )
    ratio = ours.rate / max(runs[name].rate for name in _WRAPPERS)
    yield Target(f"Requests a second over spaCy's, {corpus}", ratio, "at least", 3)
    least = min(runs[name].ms(99) for name in _WRAPPERS)
    yield Target(f"99th percentile in ms, {corpus}", ours.ms(99), "under", least)


def _beside_python(plan: Plan) -> Table:
    chinese, english = (samples.texts(corpus, plan.store.corpora) for corpus in _CORPORA)
    notices = (CHECKOUT / "examples/judicial/announcements.txt").read_text("utf-8").splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        cases = {
            "Resume": (_model(plan, "resume"), chinese, {}),
            "wikigold": (_model(plan, "wikigold"), english, {}),
            "wikigold, rules and a knowledge base": (
                _model(plan, "wikigold"),
                english,
                _knowledge(plan, Path(scratch)),
            ),
            "`zh-judicial`": ("zh-judicial", notices, {}),
        }
        rows = [[name, *_shares(plan, *case)] for name, case in cases.items()]
    header = ["Model", "One sentence, ms", "Beside a long text, ms", "Python, characters/s"]
    note = (
        "One client's median time, and its 99th percentile while another sends long texts. The "
        "last columns are shares of Python's rate, which is "
        "`tag_many` on all cores, or `tag` for the long text."
    )
    header += [f"{_CLIENTS} clients", "One long list", "One long text"]
    return Table("HTTP beside Python", header, rows, note)


def _shares(plan: Plan, name: str | Path, texts: list[str], knowledge: dict) -> list[float]:
    def least(work: Callable[[], object]) -> float:
        times = []
        for _ in range(plan.repeats + 1):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        return min(times)

    many = list(samples.first(texts, 150_000))
    whole, size = " ".join(many), sum(map(len, many))
    model = onoma.load(name, **knowledge)
    in_bulk, as_one = least(lambda: list(model.tag_many(many))), least(lambda: model.tag(whole))
    short, long_list, long_text = [request(text) for text in many], request(many), request(whole)
    with _serving(name, **knowledge) as server:
        alone = server.load((short[:500], 1))[0]
        beside = server.load((during(1, cycle(short)), 1), (during(1, cycle([long_text])), 1))[0]
        return [
            alone.ms(50),
            beside.ms(99),
            size / in_bulk,
            in_bulk / least(lambda: server.load((short, _CLIENTS))),
            in_bulk / least(lambda: server.load(([long_list], 1))),
            as_one / least(lambda: server.load(([long_text], 1))),
        ]


def _knowledge(plan: Plan, folder: Path) -> dict[str, Path]:
    """The names in the training data, as a dictionary and as a knowledge base."""
    corpus = CORPORA["wikigold"]
    docs = corpus.read(plan.store.corpora, corpus.train)
    names = {entity.text: entity.label for doc in docs for entity in doc.entities}
    lines = (f"{name}\t{label}\n" for name, label in names.items())
    (folder / "names.txt").write_text("".join(lines), "utf-8")
    years = "[[pattern]]\nlabel = 'YEAR'\nregex = '\\b(19|20)\\d\\d\\b'\n"
    (folder / "rules.toml").write_text(f"[[dictionary]]\nfile = 'names.txt'\n{years}")
    with (folder / "kb.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "name"), *enumerate(names)])
    return {"rules": folder / "rules.toml", "kb": folder / "kb.csv"}


def _long_run(plan: Plan) -> Iterator[Table | Target]:
    step, chance = 1_000 if plan.quick else 10_000, random.Random(0)

    def novel(number: int, text: str) -> bytes:
        word = "".join(chance.choices(string.ascii_lowercase, k=8)).title()
        name = "".join(chr(chance.randrange(0x4E00, 0x9FA6)) for _ in range(3))
        return request(f"{word} {name} {text} {number}")

    rows: list[list[str | float]] = []
    for corpus in _CORPORA:
        texts = enumerate(cycle(samples.texts(corpus, plan.store.corpora)))
        errors, sizes = 0, []
        with _serving(_model(plan, corpus)) as server:
            for _ in range(10):
                requests = [novel(*pair) for pair in islice(texts, step)]
                errors += server.load((requests, _CLIENTS))[0].errors
                sizes.append(server.resident_mb())
        rows.append([corpus, errors, sizes[0], sizes[4], sizes[9]])
        yield Target(f"Errors in {10 * step:,} requests, {corpus}", errors, "at most", 0)
        growth = 100 * (sizes[9] / sizes[0] - 1)
        yield Target(f"Growth of memory after the first tenth, %, {corpus}", growth, "under", 3)
    header = ["Model", "Errors", *(f"MB after {n * step:,}" for n in (1, 5, 10))]
    note = "Each is a sentence with a random English word, a random Chinese name and its number."
    yield Table(f"{10 * step:,} distinct requests", header, rows, note)
