"""The annotations that a model most firmly disagrees with."""

from collections.abc import Iterable, Iterator
from itertools import tee

import msgspec
from msgspec.structs import replace

from onoma.doc import Doc
from onoma.evaluation.matching import Mistake, find_mistakes, match
from onoma.evaluation.model import Model

# `candidates` leaves out anything less likely, so an absent entity may be this likely.
_FLOOR = 0.02


class Suspect(msgspec.Struct, frozen=True):
    mistake: Mistake
    """From the model's side: `spurious` is an entity that the annotation may have overlooked."""
    confidence: float
    """The model's probability that the annotation is wrong here."""


def find_suspects(model: Model, docs: Iterable[Doc]) -> list[Suspect]:
    """The likeliest first. Labels that the model does not know are not judged."""
    docs, inputs = tee(docs)
    labels = set(model.labels)
    suspects = [
        suspect
        for doc, candidates in zip(docs, model.candidates(inputs), strict=True)
        for suspect in _disagreements(doc, candidates, labels)
    ]
    return sorted(suspects, key=lambda suspect: -suspect.confidence)


def _disagreements(doc: Doc, candidates: Doc, labels: set[str]) -> Iterator[Suspect]:
    scores = {entity.key: entity.score or 0.0 for entity in candidates.entities}
    likely = [entity for entity in candidates.entities if scores[entity.key] > 0.5]
    for mistake in find_mistakes(match(doc, replace(candidates, entities=likely))):
        if mistake.gold is not None and mistake.gold.label not in labels:
            continue
        if mistake.predicted is not None:
            yield Suspect(mistake, scores[mistake.predicted.key])
        else:
            yield Suspect(mistake, 1 - scores.get(mistake.entities[0].key, _FLOOR))
