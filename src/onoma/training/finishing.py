"""From a trained network to what a model folder stores."""

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Arrays
from onoma.decoding.selection import Scoring
from onoma.errors import log
from onoma.nn.export import export, export_checked
from onoma.nn.network import Network
from onoma.recognizer import Recognizer
from onoma.runtime.card import Card
from onoma.runtime.session import Session
from onoma.text.windows import gather
from onoma.training.checkpoint import Progress
from onoma.training.development import ENOUGH_ENTITIES, UNMEASURED, Development
from onoma.training.preparing import Prepared

_MOST_INT8_LOSS = 0.002
# The best of many epochs is partly luck, which any rounding undoes.
_MOST_INT8_LOSS_IF_SMALL = 0.01
_TYPICAL, _TYPICAL_FOR_LANGUAGE_MODEL = 128, 12
"""The sequences on which the range of a network's values is measured."""


def exported(
    network: Network, prepared: Prepared, progress: Progress, development: Development | None
) -> tuple[bytes, Arrays]:
    """In int8 if that is safe, and then `progress` takes the dev figures of that."""
    card, corpus, featuriser = prepared.card, prepared.corpus, prepared.featuriser
    part = card.config.language_model
    n_typical = _TYPICAL_FOR_LANGUAGE_MODEL if part else _TYPICAL
    typical = np.linspace(0, len(corpus.starts) - 1, n_typical).astype(int)
    example = featuriser(gather(corpus.tokens, corpus.starts[typical], corpus.lengths[typical])[0])
    precision = part.precision if part else "auto"
    if precision == "float":
        return export(network, example)
    if part:
        log.info("Converting the model for tagging.")
    if precision == "auto" and not (part and development):
        graph, weights = export_checked(network, example)
    else:
        graph, weights = export(network, example, int8=True)
    if development:
        f1, scoring = development(Session(graph, weights), weights)
        loss = (progress.best_f1 or 0) - f1
        if precision == "auto" and loss > (_MOST_INT8_LOSS if part else _MOST_INT8_LOSS_IF_SMALL):
            log.info("In int8, dev F1 falls by %.2f, so the model stays in floats.", 100 * loss)
            return export(network, example)
        if part:
            log.info("The model tags in int8, which changes dev F1 by %+.2f.", -100 * loss)
        progress.best_f1, progress.scoring = f1, scoring
    return graph, weights


def finished(
    card: Card, progress: Progress, development: Development | None, parent: Recognizer | None
) -> Card:
    scoring = progress.scoring
    if not (development or card.head.viterbi):
        scoring = Scoring(UNMEASURED, UNMEASURED)
    if parent:
        before = parent.card
        measured = development and development.n_entities >= ENOUGH_ENTITIES
        if not measured and before.head.viterbi == card.head.viterbi:
            scoring = before.scoring
        card = replace(
            card,
            n_documents=card.n_documents + before.n_documents,
            n_entities=card.n_entities + before.n_entities,
        )
    return replace(card, scoring=scoring, dev_f1=progress.best_f1, history=tuple(progress.history))
