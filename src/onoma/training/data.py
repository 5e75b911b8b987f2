"""The documents to train on, and those to choose the model on."""

from collections.abc import Iterable
from os import PathLike
from typing import NamedTuple

from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem, log
from onoma.formats import read
from onoma.recognizer import Recognizer
from onoma.training.continuing import with_old_labels
from onoma.training.splits import hold_out

Place = str | PathLike[str]
Data = Place | Iterable[Doc] | Iterable[Place]


class Documents(NamedTuple):
    train: list[Doc]
    dev: list[Doc]
    partly_labelled: bool
    """Whether the data lacked some labels of the model that it continues."""


def read_documents(
    data: Data, dev: Data | None, seed: int, parent: Recognizer | None, on_problem: OnProblem
) -> Documents:
    docs = _read(data, "training", on_problem)
    if dev is not None:
        dev_docs = _read(dev, "development", on_problem)
    else:
        docs, dev_docs = hold_out(docs, seed)
        if dev_docs:
            log.info("No dev data was given, so %d documents are held out.", len(dev_docs))
        else:
            log.info("The data is too small to hold any out, so scores are not calibrated.")
    labels = _labels(docs)
    absent = set(parent.labels if parent else ()) - labels
    if parent and absent:
        log.info("The data has no %s, so the model marks those itself.", ", ".join(sorted(absent)))
        docs = with_old_labels(docs, parent, absent)
        dev_docs = with_old_labels(dev_docs, parent, absent - _labels(dev_docs))
    known = labels | absent
    for doc in dev_docs:
        for entity in doc.entities:
            if entity.label not in known:
                message = f"The label {entity.label} is not in the training data, so it is missed."
                on_problem(Problem("label-not-in-train", message, doc.place(entity)))
    return Documents(docs, dev_docs, bool(absent))


def _labels(docs: Iterable[Doc]) -> set[str]:
    return {entity.label for doc in docs for entity in doc.entities}


def _read(data: Data, name: str, on_problem: OnProblem) -> list[Doc]:
    docs: list[Doc] = []
    for item in [data] if isinstance(data, str | PathLike | Doc) else data:
        if isinstance(item, Doc):
            docs.append(item)
        elif isinstance(item, str | PathLike):
            docs.extend(read(item, on_problem=on_problem))
        else:
            raise OnomaError(f"The {name} data must be paths or Docs, but has {item!r:.60}.")
    if not _labels(docs):
        place = f"{docs[0].origin.path}: " if docs and docs[0].origin else ""
        raise OnomaError(f"{place}The {name} data has no entities; see `onoma check`.")
    return docs
