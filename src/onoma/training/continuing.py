"""Going on from a trained model, on new data that may have new labels and lack old ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Arrays
from onoma.decoding.decoder import TRANSITIONS
from onoma.decoding.plan import HeadPlan
from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.nn.network import Network
from onoma.nn.quantising import restored
from onoma.recognizer import Recognizer
from onoma.runtime.card import Card
from onoma.runtime.folder import Bundle
from onoma.runtime.session import LANGUAGE_MODEL
from onoma.text.tokens import Reading

# A new tag starts out this unlikely, so that the model first behaves as it did.
_NEW_TAG_BIAS = -4.0
# At full pace, a label that meets no counter-examples takes over the entities of old ones.
_NEW_LABEL_PACE = 0.25


def with_old_labels(docs: Sequence[Doc], model: Recognizer, labels: set[str]) -> list[Doc]:
    """Let the model mark the `labels` that the new data does not, or it would unlearn them.

    Where its entity overlaps one of the data's, it has most likely mistaken that for an old label.
    So it is kept only if it was an entity in training, or if the model knows both and can nest.
    """
    nested = model.card.head.kind in ("layers", "span")
    completed = []
    for doc, tagged in zip(docs, model.tag_many(docs), strict=True):
        taken = np.zeros(len(doc.text), np.bool_)
        for entity in doc.entities:
            taken[entity.start : entity.end] |= not (nested and entity.label in model.labels)
        found = [
            entity
            for entity in tagged.entities
            if entity.label in labels
            and (not taken[entity.start : entity.end].any() or model.has_seen(entity.text))
        ]
        completed.append(replace(doc, entities=[*doc.entities, *found]))
    return completed


def as_parent_reads(new: Reading, old: Reading) -> Reading:
    if old.n_columns != new.n_columns:
        raise OnomaError(
            f"The model takes {old.n_columns} extra input column(s), but the data has "
            f"{new.n_columns}. Name the same ones with --feature-column."
        )
    margin, across_lines = max(old.margin, new.margin), old.across_lines or new.across_lines
    return replace(old, margin=margin, across_lines=across_lines)


class Inheritance(NamedTuple):
    """Which weights came from the parent, and the share of each step that those take."""

    masks: Arrays
    plasticity: float
    pace: float
    """The largest share of `learning_rate` that the dense weights may take, old or new."""


def inherit(network: Network, card: Card, parent: Bundle, partly_labelled: bool) -> Inheritance:
    """Copy the parent's weights into a network that has more features, labels or layers.

    They then move slowly if the new data is little beside the old, and more slowly still if it
    lacks some labels, because then nothing in it holds those in place.
    """
    weights, plan = network.arrays(), card.head
    masks: Arrays = {name: np.zeros(array.shape, np.bool_) for name, array in weights.items()}
    if "head.output.bias" in weights:
        weights["head.output.weight"][...] = 0
        weights["head.output.bias"][...] = _NEW_TAG_BIAS
        for tags, columns in plan.tag_sets():
            weights["head.output.bias"][columns.start + tags.outside] = 0
    for name, source in _plain(parent.weights, network).items():
        new_name, places = _destination(name, len(source), parent.card, plan)
        weights[new_name][places], masks[new_name][places] = source, True
    share = card.n_entities / (card.n_entities + parent.card.n_entities)
    if partly_labelled:
        return Inheritance(masks, share, _NEW_LABEL_PACE)
    return Inheritance(masks, share**0.5, 1.0)


def _plain(stored: Arrays, network: Network) -> Arrays:
    """Stored weights by the names, and in the shapes, that they have in training."""
    if not network.language_model:
        return stored
    weights = restored(stored)
    del weights[f"{LANGUAGE_MODEL}.graph"]
    table = network.language_model.model.get_input_embeddings().weight
    name = next(name for name, weight in network.named_parameters() if weight is table)
    weights[name] = weights.pop(f"{LANGUAGE_MODEL}.embeddings")
    return weights


def _destination(name: str, n_rows: int, parent: Card, plan: HeadPlan) -> tuple[str, Any]:
    """The name that one of the parent's weights has now, and where in that array it goes."""
    if name.startswith(TRANSITIONS):
        before = int(name.rpartition(".")[2])
        after = _layers(plan).index(_layers(parent.head)[before])
        old, new = list(parent.head.tag_sets())[before][0], list(plan.tag_sets())[after][0]
        tags = [*(new.index[tag] for tag in old.tags), -1]
        return f"{TRANSITIONS}.{after}", np.ix_(tags, tags)
    columns = _columns(plan)
    places = [columns[meaning] for meaning in _columns(parent.head)]
    if name.startswith("head.output"):
        return name, places
    return name, (slice(n_rows), places) if parent.config.is_linear else slice(n_rows)


def _layers(plan: HeadPlan) -> list[tuple[bool, int]]:
    """Each layer's identity: whether it is discontinuous, and its depth among its like."""
    kinds = [layer.max_gaps > 0 for layer in plan.layers]
    return [(kind, kinds[:number].count(kind)) for number, kind in enumerate(kinds)]


def _columns(plan: HeadPlan) -> dict[object, int]:
    """What each of the network's scores means."""
    meanings: list[object] = [
        (layer, tag)
        for layer, (tags, _) in zip(_layers(plan), plan.tag_sets(), strict=True)
        for tag in tags.tags
    ]
    if plan.kind == "span":
        meanings += [(part, label) for part in range(3) for label in plan.labels]
    return {meaning: column for column, meaning in enumerate(meanings)}
