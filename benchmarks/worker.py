"""The two steps of a job, each run as a process: `train|test JOB STORE CORPORA FOLDER`."""

import sys
from pathlib import Path

import msgspec

from benchmarks import systems
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.peers.sequences import as_docs
from benchmarks.store import Store
from onoma import Doc


def train(job: Job, store: Store, folder: Path) -> None:
    curve = systems.train(job, store, folder / "model")
    (folder / "curve.json").write_bytes(msgspec.json.encode(curve))


def test(job: Job, store: Store, folder: Path) -> None:
    from onoma.evaluation.counts import count_matches

    corpus = CORPORA[job.corpus]
    gold = corpus.read(store.corpora, corpus.test)
    unlabelled = [Doc(doc.text, tokens=doc.tokens, columns=doc.columns) for doc in gold]
    answers = systems.load(job, folder / "model")(unlabelled)
    predicted = as_docs(gold, answers) if job.is_peer else answers
    (folder / "predicted.json").write_bytes(msgspec.json.encode(predicted))
    (folder / "counts.json").write_bytes(msgspec.json.encode(count_matches(gold, predicted)))


if __name__ == "__main__":
    step, spec, root, corpora, target = sys.argv[1:]
    {"train": train, "test": test}[step](
        msgspec.json.decode(spec, type=Job), Store(Path(root), Path(corpora)), Path(target)
    )
