"""Every feature, through Python and the command line, on text that no setting was chosen on."""

import gc
import json
import math
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

import onoma
from benchmarks.cases import Case, Prepare, Sample, Work, as_one, files, ignore, scoring, tagging
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import CORES, measure, module
from benchmarks.report import Table, Target
from benchmarks.suites.scoring import SEQSCORE
from onoma import Doc

_TEXTS = {"zh": "uner-zh/*-[dt]e*.iob2", "en": "uner-en/*.iob2"}
_LANGUAGES = {"zh": "Chinese", "en": "English"}
_SMALL = 10
_LEAST_SECONDS = 0.15
_MOST_GROWTH = 13
# spaCy imports PyTorch if it is installed, a cost that its users need not pay.
_SPACY = ["-c", "import sys; sys.modules['torch'] = None; import spacy.cli as c; c.setup_cli()"]

Row = list[str | float]


def jobs(plan: Plan) -> list[Job]:
    return [job for language in _TEXTS for job in tagging.jobs(language)]


def report(plan: Plan) -> Iterator[Table | Target]:
    if not plan.can_time(*jobs(plan)):
        return
    for language in _LANGUAGES:
        yield from in_python(plan, language)
    yield from commands(plan)


def in_python(plan: Plan, language: str) -> Iterator[Table | Target]:
    import torch  # noqa: F401  Before the limit on threads, and before spaCy's peer hides it.

    name = _LANGUAGES[language]
    docs = read_docs(plan.store.corpora, language)[: 200 if plan.quick else None]
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        samples = samples_of(docs, language, Path(scratch))
        cases = [
            *tagging.cases(plan, language, docs),
            *files.cases(language),
            *scoring.cases(),
        ]
        rows = [python_row(case, samples) for case in cases]
    header = ["Feature", "Small, ms", "Characters/s", "Beside", "Ratio: small", "Large"]
    note = (
        f"CPU time on one core. Small is {_SMALL} sentences of Universal NER, and large is "
        f"{len(docs):,}. A ratio above 1 means that Onoma is faster. Growth is the time for "
        "ten times the text, as many documents and as one."
    )
    yield Table(f"{name}, in Python", [*header, "Growth: many", "One"], rows, note)
    for case, (_, _, _, _, _, ratio, *_) in zip(cases, rows, strict=True):
        if case.other and not case.is_limit:
            claim = f"{case.name}, {name}: speed over {case.other_name}"
            yield Target(claim, float(ratio), "at least", 1)
    yield _worst_growth(name, [(row[0], growth) for row in rows for growth in row[-2:]])


def read_docs(corpora: Path, language: str) -> list[Doc]:
    paths = sorted(corpora.glob(_TEXTS[language]))
    docs = [doc for path in paths for doc in onoma.read(path, on_problem=ignore)]
    return [doc for first in range(10) for doc in docs[first::10]]  # So that a tenth is typical.


def samples_of(docs: Sequence[Doc], language: str, folder: Path) -> list[Sample]:
    """Small; a tenth and all as sentences; and a tenth and all as one document."""
    tenth = docs[: len(docs) // 10]
    parts = docs[:_SMALL], tenth, docs, [as_one(tenth)], [as_one(docs)]
    return [Sample(part, language, folder / str(number)) for number, part in enumerate(parts)]


def python_row(case: Case, samples: Sequence[Sample]) -> Row:
    (small,), (tenth, large), (short, long) = (
        _seconds(case.ours, group) for group in (samples[:1], samples[1:3], samples[3:])
    )
    scale = 10 * samples[1].size / samples[2].size
    ratios = [math.nan, math.nan]
    if case.other:
        ratios = [
            _seconds(case.other, samples[:1])[0] / small,
            _seconds(case.other, samples[2:3])[0] / large,
        ]
    beside = case.other_name + " (a limit)" * case.is_limit
    growths = scale * large / tenth, scale * long / short
    return [case.name, 1000 * small, samples[2].size / large, beside, *ratios, *growths]


def _seconds(prepare: Prepare, samples: Sequence[Sample]) -> list[float]:
    """The quickest of some runs on each. NaN where a format cannot hold so long a text.

    They take turns, or the smaller would stay in the processor's cache, which looks like growth.
    """
    try:
        works = list(map(prepare, samples))
        gc.collect()
        gc.freeze()  # Or each collection would visit all that the peers have imported.
        rounds: list[list[float]] = []
        while len(rounds) < (10 if sum(map(sum, rounds)) < _LEAST_SECONDS else 2):
            rounds.append(list(map(_once, works)))
    except onoma.OnomaError as error:
        if "Excel cell" not in str(error):
            raise
        return [math.nan] * len(samples)
    return list(map(min, zip(*rounds, strict=True)))


def _once(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _worst_growth(title: str, growths: Sequence[tuple[str | float, str | float]]) -> Target:
    growth, name = max((float(g), name) for name, g in growths if not math.isnan(float(g)))
    return Target(
        f"Most growth at ten times the text, {title}: {name}", growth, "at most", _MOST_GROWTH
    )


def commands(plan: Plan) -> Iterator[Table | Target]:
    docs = read_docs(plan.store.corpora, "en")
    with tempfile.TemporaryDirectory() as scratch:
        parts = docs[:_SMALL], docs * (n := 1 if plan.quick else 2), docs * 10 * n
        small, large, tenfold = (
            _command_lines(plan, Sample(part, "en", Path(scratch, str(number))))
            for number, part in enumerate(parts)
        )
        rows: list[Row] = []
        for name, (_, peer, _) in small.items():
            ours = [_cpu_seconds(each[name][0]) for each in (small, large, tenfold)]
            theirs = [_cpu_seconds(each[name][2]) for each in (small, large)]
            ratios = [their / our for their, our in zip(theirs, ours, strict=False)]
            rows.append([name, *ours[:2], peer, *ratios, (ours[2] - ours[0]) / (ours[1] - ours[0])])
    header = ["Command", "Small, s", "Large, s", "Beside", "Ratio: small", "Large", "Growth"]
    note = (
        f"CPU time on one core, in English. Small is {_SMALL} sentences, and so shows start-up; "
        f"large is {len(parts[1]):,}. Growth is at ten times that, less start-up."
    )
    yield Table("The command line", header, rows, note)
    for name, _, _, peer, *ratios_and_growth in rows:
        for size, ratio in zip(("small", "large"), ratios_and_growth[:2], strict=True):
            yield Target(f"{name}, {size}: speed over {peer}", float(ratio), "at least", 1)
    yield _worst_growth("commands", [(row[0], row[-1]) for row in rows])


def _command_lines(plan: Plan, sample: Sample) -> dict[str, tuple[list[str], str, list[str]]]:
    """Each of Onoma's commands, then its peer's name and command."""
    gold, text, out = sample.file("bio"), sample.lines("text.txt", sample.texts), sample.folder
    lines = sample.lines("text.jsonl", (json.dumps({"text": text}) for text in sample.texts))
    model, theirs = tagging.default_model(plan, "en"), tagging.spacy_model(plan, "en")
    bio = ["--labels", "BIO"]
    apply = "spacy apply", [*_SPACY, "apply", theirs, lines, out / "out", "-F", "-b", "256"]
    convert = "spacy convert", [*_SPACY, "convert", gold, out, "-c", "ner"]
    evaluate = "spacy evaluate", [*_SPACY, "evaluate", theirs, out / "data.spacy"]
    score = "seqscore score", [*SEQSCORE, "score", *bio, "--reference", gold, gold]
    summarize = "seqscore summarize", [*SEQSCORE, "summarize", *bio, gold]
    pairs = {
        "`tag`": (["tag", model, text], *apply),
        "`convert`": (["convert", gold], *convert),
        "`evaluate`": (["evaluate", model, gold], *evaluate),
        "`score`": (["score", gold, gold], *score),
        "`score --report`": (["score", gold, gold, "--report", out / "report.html"], *score),
        "`check`": (["check", gold], *summarize),
    }
    return {
        name: (module("onoma", *ours), peer, [sys.executable, *map(str, command)])
        for name, (ours, peer, command) in pairs.items()
    }


def _cpu_seconds(command: list[str]) -> float:
    return measure(command, CORES[:1]).cpu_seconds
