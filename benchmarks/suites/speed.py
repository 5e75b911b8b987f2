"""Training, tagging and start-up times of `standard` and `fast`, beside the peers."""

import math
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from benchmarks import timing
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import module
from benchmarks.report import Table, Target

_SYSTEMS = ("standard", "fast", "crfsuite", "bilstm", "spacy")
_SENTENCE = "李明，男，中国国籍，毕业于南京大学，现任东海电子有限公司总经理。"
# spaCy imports PyTorch if it is installed, a cost that its users need not pay.
_SPACY_SCRIPT = (
    "import sys; sys.modules['torch'] = None; import spacy; "
    "print(spacy.load(sys.argv[1])(sys.argv[2]).ents)"
)


def jobs(plan: Plan) -> list[Job]:
    return [plan.job(corpus, system) for corpus in ("resume", "wikigold") for system in _SYSTEMS]


def report(plan: Plan) -> Iterator[Table | Target]:
    yield from _training(plan)
    yield from _tagging(plan, "resume")
    yield from _tagging(plan, "wikigold")
    yield from _start_up(plan)


def _training(plan: Plan) -> Iterator[Table | Target]:
    costs = dict.fromkeys(_SYSTEMS[:4], timing.NOT_MEASURED)
    bilstm = plan.job("resume", "bilstm")
    note = "Whole commands: imports, reading, training, checks on dev and saving."
    if plan.timed:
        short = {
            "fast": partial(_train_command, plan, "fast"),
            "crfsuite": partial(plan.store.command, "train", plan.job("resume", "crfsuite")),
        }
        costs |= timing.commands(short, min(plan.repeats, 2))
        long = {"standard": partial(_train_command, plan, "standard")}
        if kept := plan.store.result(bilstm):
            epochs = int(kept.curve.level_epoch)
            long["bilstm"] = partial(plan.store.command, "train", replace(bilstm, epochs=epochs))
            note += f" The BiLSTM runs to epoch {epochs}, within half a point of its best dev F1."
        costs |= timing.commands(long, 1)
    rows: list[list[str | float]] = [
        [system, cost.seconds, cost.cpu_seconds, cost.peak_mb] for system, cost in costs.items()
    ]
    yield Table("Training on Resume, two cores", ["System", "s", "CPU s", "Peak MB"], rows, note)
    share = costs["standard"].seconds / costs["bilstm"].seconds
    yield Target("`standard` training time over the BiLSTM's", share, "under", 0.5)
    share = costs["fast"].seconds / costs["crfsuite"].seconds
    yield Target("`fast` training time over CRFsuite's", share, "at most", 0.5)


def _train_command(plan: Plan, preset: str, scratch: Path) -> list[str]:
    corpus, root = CORPORA["resume"], plan.store.corpora
    data = [root / corpus.train, "--dev", root / str(corpus.dev)]
    epochs = ["--epochs", plan.job("resume", preset).epochs] if plan.quick else []
    return module("onoma", "train", *data, "--preset", preset, *epochs, "-o", scratch / "model")


def _tagging(plan: Plan, corpus: str) -> Iterator[Table | Target]:
    contenders = [plan.job(corpus, system) for system in _SYSTEMS]
    one = timing.tagging_rates(plan, contenders, 1)
    two = dict.fromkeys(one, math.nan) if plan.quick else timing.tagging_rates(plan, contenders, 2)
    header = ["System", "One core", "Two cores", "`standard` over it, one", "`fast` over it, one"]
    rows: list[list[str | float]] = [
        [name, one[name], two[name], one["standard"] / one[name], one["fast"] / one[name]]
        for name in _SYSTEMS
    ]
    note = "From raw strings to entities. On two cores, a peer is two independent processes."
    yield Table(f"Tagging {corpus}, characters a second", header, rows, note)
    for cores, rates in (("one core", one), ("two cores", two)):
        for peer, bound in (("spacy", 10), ("bilstm", 2)):
            claim = f"`standard` tagging speed over {peer}, {corpus}, {cores}"
            yield Target(claim, rates["standard"] / rates[peer], "at least", bound)
    claim = f"`fast` tagging speed over crfsuite, {corpus}, one core"
    yield Target(claim, one["fast"] / one["crfsuite"], "at least", 2)


def _start_up(plan: Plan) -> Iterator[Table | Target]:
    ours, theirs = plan.job("resume", "standard"), plan.job("resume", "spacy")
    cold = dict.fromkeys(("standard", "spacy"), timing.NOT_MEASURED)
    if plan.can_time(ours, theirs):
        onoma_tag = module("onoma", "tag", plan.store.model(ours), "--text", _SENTENCE)
        spacy_tag = [sys.executable, "-c", _SPACY_SCRIPT, str(plan.store.model(theirs)), _SENTENCE]
        contenders = {"standard": lambda _: onoma_tag, "spacy": lambda _: spacy_tag}
        cold = timing.commands(contenders, plan.repeats)
    warm = timing.sentence_seconds(plan, [ours, theirs])
    rows: list[list[str | float]] = [
        [system, cost.seconds, cost.peak_mb, 1000 * warm[system]] for system, cost in cold.items()
    ]
    yield Table("One sentence", ["System", "Whole command, s", "Peak MB", "Warm, ms"], rows)
    share = cold["standard"].seconds / cold["spacy"].seconds
    yield Target("Start-up time over spaCy's", share, "at most", 1)
    share = warm["standard"] / warm["spacy"]
    yield Target("Time for one warm sentence over spaCy's", share, "at most", 0.1)
