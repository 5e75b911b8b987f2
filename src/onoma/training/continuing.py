"""Going on from a trained model, on new data that may have new labels and lack old ones."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from onoma.decoding.decoder import TRANSITIONS
from onoma.decoding.plan import HeadPlan
from onoma.doc import Doc
from onoma.nn.network import Network
from onoma.recognizer import Recognizer
from onoma.runtime.folder import Bundle

# A new tag starts out this unlikely, so that the model first behaves as it did.
_NEW_TAG_BIAS = -4.0


def with_old_labels(docs: Sequence[Doc], model: Recognizer, labels: set[str]) -> list[Doc]:
    """Let the model mark the `labels` that the new data does not, or it would unlearn them."""
    completed = []
    for doc, tagged in zip(docs, model.tag_many(docs), strict=True):
        taken = np.zeros(len(doc.text), np.bool_)
        for entity in doc.entities:
            taken[entity.start : entity.end] = True
        found = [e for e in tagged.entities if e.label in labels and not taken[e.start : e.end].any()]
        completed.append(replace(doc, entities=[*doc.entities, *found]))
    return completed


def inherit(network: Network, plan: HeadPlan, parent: Bundle) -> None:
    """Copy the parent's weights into a network that has more features, labels or layers."""
    weights = network.arrays()
    old, new = _columns(parent.card.head), _columns(plan)
    places = np.array([new[column] for column in old])
    linear = parent.card.config.is_linear
    for name, source in parent.weights.items():
        if name.startswith("head.output"):
            weights[name][...] = _NEW_TAG_BIAS if source.ndim == 1 else 0
            weights[name][places] = source
        elif linear and name.startswith("embedders"):
            weights[name][: len(source), places] = source
        elif not name.startswith(TRANSITIONS):
            weights[name][: len(source)] = source
    old_layers, new_layers = _layers(parent.card.head), _layers(plan)
    old_sets, new_sets = ([tags for tags, _ in p.tag_sets()] for p in (parent.card.head, plan))
    for before, identity in enumerate(old_layers):
        after = new_layers.index(identity)
        if f"{TRANSITIONS}.{before}" in parent.weights:
            tags = [*(new_sets[after].index[tag] for tag in old_sets[before].tags), -1]
            source = parent.weights[f"{TRANSITIONS}.{before}"]
            weights[f"{TRANSITIONS}.{after}"][np.ix_(tags, tags)] = source
    for layer, (tags, columns) in zip(new_layers, plan.tag_sets(), strict=True):
        if layer not in old_layers and not linear:
            weights["head.output.bias"][columns.start + tags.outside] = 0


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
