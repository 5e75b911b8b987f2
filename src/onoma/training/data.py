"""The documents to train on, and those to choose the model on."""

import os
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import NamedTuple

from msgspec.structs import replace

from onoma.doc import Doc, labels_of
from onoma.errors import OnomaError, OnProblem, Problem, log
from onoma.formats import read
from onoma.formats.texts import find_files, read_texts
from onoma.paths import StrPath
from onoma.recognizer import Recognizer
from onoma.training.continuing import with_old_labels
from onoma.training.ruled import left_to_rules, without
from onoma.training.splits import hold_out

Data = StrPath | Iterable[Doc] | Iterable[StrPath]
Texts = StrPath | Iterable[Doc] | Iterable[StrPath]
"""Files or folders that `onoma tag` can read, or documents."""


class Documents(NamedTuple):
    train: list[Doc]
    dev: list[Doc]
    partly_labelled: bool
    """Whether the data lacked some labels of the model that it continues."""


def read_documents(
    data: Data | None,
    dev: Data | None,
    seed: int,
    parent: Recognizer | None,
    on_problem: OnProblem,
    raw: Sequence[Doc] = (),
) -> Documents:
    """`raw` is text that rules have labelled, which may take the place of `data`."""
    docs = [] if data is None else read_labelled(data, "training", on_problem)
    if dev is not None:
        dev_docs = read_labelled(dev, "development", on_problem)
    else:
        docs, dev_docs = hold_out(docs, seed)
        if dev_docs:
            log.info("No dev data was given, so %d documents are held out.", len(dev_docs))
        elif data is None:
            log.info("No annotated dev data was given, so scores are not calibrated.")
        else:
            log.info("The data is too small to hold any out, so scores are not calibrated.")
    if parent and (ruled := left_to_rules(docs, parent, on_problem)):
        docs, dev_docs = without(docs, ruled), without(dev_docs, ruled)
    labels = labels_of(docs or raw)
    absent = set(parent.card.head.labels if parent else ()) - labels
    if parent and absent:
        log.info("The data has no %s, so the model marks those itself.", ", ".join(sorted(absent)))
        docs = with_old_labels(docs, parent, absent)
        dev_docs = with_old_labels(dev_docs, parent, absent - labels_of(dev_docs))
    known = labels | absent | labels_of(raw)
    for doc in dev_docs:
        for entity in doc.entities:
            if entity.label not in known:
                message = f"The label {entity.label} is not in the training data, so it is missed."
                on_problem(Problem("label-not-in-train", message, doc.place(entity)))
    return Documents(docs, dev_docs, bool(absent))


def read_unlabelled(texts: Texts) -> list[Doc]:
    """The texts that are not blank, without any entities that they came with."""
    docs: list[Doc] = []
    for item in [texts] if isinstance(texts, str | PathLike | Doc) else texts:
        if isinstance(item, Doc):
            docs.append(item)
        elif isinstance(item, str | PathLike) and os.path.exists(item):  # noqa: PTH110
            docs.extend(doc for path in find_files([item]) for doc in read_texts(path))
        else:
            raise OnomaError(
                f"{item!s:.200}: There is no such file. In Python, give a text as Doc(text)."
            )
    return [replace(doc, entities=()) for doc in docs if doc.text.strip()]


def read_labelled(data: Data, name: str, on_problem: OnProblem) -> list[Doc]:
    docs: list[Doc] = []
    for item in [data] if isinstance(data, str | PathLike | Doc) else data:
        if isinstance(item, Doc):
            docs.append(item)
        elif isinstance(item, str | PathLike):
            docs.extend(read(item, on_problem=on_problem))
        else:
            raise OnomaError(f"The {name} data must be paths or Docs, but has {item!r:.60}.")
    if not labels_of(docs):
        place = f"{docs[0].origin.path}: " if docs and docs[0].origin else ""
        raise OnomaError(
            f"{place}The {name} data has no entities; see `onoma check`, or use --raw."
        )
    return docs
