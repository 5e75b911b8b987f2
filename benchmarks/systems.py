"""Training and tagging behind one interface, for Onoma and its peers alike."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onoma
from benchmarks.corpora import CORPORA
from benchmarks.jobs import VECTORS, Job
from benchmarks.peers import Peer, peer
from benchmarks.peers.selection import Check, Curve
from onoma import Doc


def train(job: Job, root: Path, model: Path) -> Curve:
    return _train_peer(job, root, model) if job.is_peer else _train_onoma(job, root, model)


def load(job: Job, model: Path, workers: int = 1) -> Callable[[Sequence[Doc]], list[Any]]:
    """A function that gives a `Doc` for each document or, from a peer, a list of tuples."""
    if job.is_peer:
        return _peer(job).load(model, CORPORA[job.corpus].unit)
    recognizer = onoma.load(model)
    return lambda docs: list(recognizer.tag_many(docs, workers=workers))


def _train_onoma(job: Job, root: Path, model: Path) -> Curve:
    corpus = CORPORA[job.corpus]
    choice: dict[str, Any] = {"config": job.variant} if job.variant else {"preset": job.system}
    recognizer = onoma.train(
        corpus.for_training(root, corpus.train),
        dev=corpus.for_training(root, corpus.dev) if corpus.dev else None,
        seed=job.seed,
        epochs=job.epochs,
        vectors=root / VECTORS if job.vectors else None,
        **choice,
    )
    recognizer.save(model)
    checks, elapsed = [], 0.0
    for record in recognizer.history:
        checks.append(Check(record.epoch, record.dev_f1 or 0.0, record.seconds - elapsed))
        elapsed = record.seconds
    return Curve(tuple(checks))


def _train_peer(job: Job, root: Path, model: Path) -> Curve:
    corpus = CORPORA[job.corpus]
    docs = corpus.read(root, corpus.train)
    if job.system == "crfsuite":  # It selects nothing, so it keeps all of the training data.
        dev = []
    elif corpus.dev:
        dev = corpus.read(root, corpus.dev)
    else:
        cut = len(docs) * 9 // 10
        docs, dev = docs[:cut], docs[cut:]
    model.mkdir(parents=True)
    return _peer(job).train(docs, dev, corpus.unit, job.budget, model)


def _peer(job: Job) -> Peer:
    if job.system != "bilstm":
        # spaCy imports PyTorch if it is installed, a cost that its users need not pay.
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    return peer(job.system)
