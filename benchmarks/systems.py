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
from benchmarks.store import Store
from onoma import Doc

_DOMAIN_TEXT = "judicial/unlabelled.jsonl.gz"
_PRETRAINING_STEPS = 100
_COPIES = 5


def train(job: Job, store: Store, model: Path) -> Curve:
    return (
        _train_peer(job, store.corpora, model) if job.is_peer else _train_onoma(job, store, model)
    )


def load(job: Job, model: Path, workers: int = 1) -> Callable[[Sequence[Doc]], list[Any]]:
    """A function that gives a `Doc` for each document or, from a peer, a list of tuples."""
    if job.is_peer:
        return _peer(job).load(model, CORPORA[job.corpus].unit)
    recognizer = onoma.load(model)
    return lambda docs: list(recognizer.tag_many(docs, workers=workers))


def _train_onoma(job: Job, store: Store, model: Path) -> Curve:
    corpus, root = CORPORA[job.corpus], store.corpora
    options: dict[str, Any] = {"config": job.variant} if job.variant else {"preset": job.preset}
    options |= {"seed": job.seed, "epochs": job.epochs}
    data, rest = corpus.for_training(root, corpus.train), []
    dev = corpus.for_training(root, corpus.dev) if corpus.dev else None
    if job.sentences:
        (data, rest), dev = corpus.sample(root, job.sentences, job.seed), None
    if job.system == "augmented":
        data, dev = _augmented(data, job.seed)
    if job.system == "bert-adapted":
        options["encoder"] = model.with_name("encoder")
        onoma.pretrain(root / _DOMAIN_TEXT, options["encoder"], steps=_PRETRAINING_STEPS)
    if job.teacher:
        texts = rest or [root / path for path in corpus.unlabelled]
        recognizer = onoma.distill(store.model(job.teacher), data, dev, unlabelled=texts, **options)
    else:
        recognizer = onoma.train(
            data, dev, vectors=root / VECTORS if job.vectors else None, **options
        )
    recognizer.save(model)
    checks, elapsed = [], 0.0
    for record in recognizer.history:
        checks.append(Check(record.epoch, record.dev_f1 or 0.0, record.seconds - elapsed))
        elapsed = record.seconds
    return Curve(tuple(checks))


def _augmented(docs: Sequence[Doc], seed: int) -> tuple[list[Doc], list[Doc] | None]:
    """Dev data is set aside first, so that no copy of it is trained on."""
    from onoma.generation import swap_entities
    from onoma.training.splits import hold_out

    docs, dev = hold_out(docs, seed)
    return [*docs, *swap_entities(docs, copies=_COPIES, seed=seed)], dev or None


def _train_peer(job: Job, root: Path, model: Path) -> Curve:
    corpus = CORPORA[job.corpus]
    docs = (
        corpus.sample(root, job.sentences, 0)[0]
        if job.sentences
        else corpus.read(root, corpus.train)
    )
    if job.system == "crfsuite":  # It selects nothing, so it keeps all of the training data.
        dev = []
    elif corpus.dev and not job.sentences:
        dev = corpus.read(root, corpus.dev)
    else:
        cut = len(docs) * 9 // 10
        docs, dev = docs[:cut], docs[cut:]
    model.mkdir(parents=True)
    return _peer(job).train(docs, dev, corpus.unit, job.budget, model)


def _peer(job: Job) -> Peer:
    if job.system in ("spacy", "spancat"):
        # spaCy imports PyTorch if it is installed, a cost that its users need not pay.
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    return peer(job.system)
