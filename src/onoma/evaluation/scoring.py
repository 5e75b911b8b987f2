"""The two ways to an `Evaluation`: from predictions, and from a model."""

import os
from collections.abc import Callable, Iterable
from itertools import tee

from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.evaluation.alignment import line_up, without_spaces
from onoma.evaluation.model import Model
from onoma.evaluation.result import Evaluation


def score(
    gold: Iterable[Doc],
    predicted: Iterable[Doc],
    *,
    train: Iterable[Doc] | None = None,
    seed: int = 0,
) -> Evaluation:
    """Scores predictions for the same texts. `train` tells seen entities from unseen ones."""
    has_seen = None if train is None else _seen_in(_documents(train))
    return Evaluation(line_up(_documents(gold), _documents(predicted)), has_seen, seed)


def evaluate(
    model: Model, gold: Iterable[Doc], *, workers: int | None = None, seed: int = 0
) -> Evaluation:
    """Tags the gold texts and scores the result."""
    gold, inputs = tee(_documents(gold))
    return Evaluation(line_up(gold, model.tag_many(inputs, workers=workers)), model.has_seen, seed)


def _seen_in(train: Iterable[Doc]) -> Callable[[str], bool]:
    texts = {without_spaces(entity.text) for doc in train for entity in doc.entities}
    return lambda text: without_spaces(text) in texts


def _documents(docs: Iterable[Doc]) -> Iterable[Doc]:
    if isinstance(docs, str | os.PathLike):
        raise OnomaError(f"Scoring takes documents, not a path. Pass onoma.read({str(docs)!r}).")
    if isinstance(docs, Doc):
        raise OnomaError("Scoring takes many documents, not one. Pass a list: [doc].")
    return docs
