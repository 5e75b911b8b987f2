"""Continuing a model that has rules: the labels that only its rules give stay with them."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from onoma.doc import Doc, labels_of
from onoma.errors import OnProblem, Problem, log
from onoma.recognizer import Recognizer

ENOUGH_MISSES = 100
"""A network that learned a label from fewer entities would add more errors than it mends."""


def left_to_rules(docs: Sequence[Doc], model: Recognizer, on_problem: OnProblem) -> set[str]:
    """The labels not to learn. Each annotation that stays unfound because of that is reported."""
    ruled = set(model.labels) - set(model.card.head.labels)
    ruled &= labels_of(docs)
    if not ruled:
        return ruled
    misses = []
    for doc, tagged in zip(docs, model.tag_many(docs), strict=True):
        found = {entity.key for entity in tagged.entities}
        misses += [(doc, e) for e in doc.entities if e.label in ruled and e.key not in found]
    counts = Counter(entity.label for _, entity in misses)
    if ruled := {label for label in ruled if counts[label] < ENOUGH_MISSES}:
        log.info("The model's rules go on giving %s.", ", ".join(sorted(ruled)))
    for doc, entity in misses:
        if entity.label in ruled:
            message = (
                f"The {entity.label} entity {entity.text!r} is not learned: rules give that label, "
                f"and they miss it. Add a rule with --rules, or give {ENOUGH_MISSES} such entities."
            )
            on_problem(Problem("left-to-rules", message, doc.place(entity)))
    return ruled


def without(docs: Sequence[Doc], labels: set[str]) -> list[Doc]:
    return [replace(d, entities=[e for e in d.entities if e.label not in labels]) for d in docs]
