"""A small model that learns from what a larger one finds."""

from collections.abc import Iterable, Sequence
from typing import Any

from onoma.doc import Doc, labels_of
from onoma.errors import OnomaError, OnProblem, log, some_warnings
from onoma.formats.progress import progress
from onoma.generation import swap_entities
from onoma.loading import load
from onoma.nn.devices import choose_device
from onoma.paths import StrPath
from onoma.recognizer import Recognizer
from onoma.training.data import Data, Texts, read_documents, read_labelled, read_unlabelled
from onoma.training.recipes import choose_recipe
from onoma.training.ruled import without
from onoma.training.run import train
from onoma.training.splits import shortened

# Swapping stops once the teacher has this much to read, or has had this many copies.
_ENOUGH_CHARACTERS = 400_000
_MOST_COPIES = 20
# The labelled data is repeated until it is this share of the text, or this many times.
_GOLD_SHARE = 0.25
_MOST_REPEATS = 10


def distill(
    teacher: StrPath | Recognizer,
    data: Data | None = None,
    dev: Data | None = None,
    *,
    unlabelled: Texts = (),
    copies: int | None = None,
    seed: int = 0,
    on_problem: OnProblem | None = None,
    **settings: Any,
) -> Recognizer:
    """Train on `data`, and on what `teacher` finds in `unlabelled` text and in swapped copies.

    Each of the `copies` of a labelled sentence has other entities in the places of its own, drawn
    from all the text. `settings` are those of `train`.
    """
    # Mistakes are refused now, not after the teacher's hours of work.
    choose_recipe(settings.get("preset"), settings.get("config"), None, None, None)
    choose_device(settings.get("device", "auto"), heavy=False)
    model = teacher if isinstance(teacher, Recognizer) else load(teacher)
    gold: list[Doc] = []
    with some_warnings() as report:
        if data is not None:
            gold, dev, _ = read_documents(data, dev, seed, None, on_problem or report)
            _check_labels(gold, model)
        elif dev is not None:
            dev = read_labelled(dev, "development", on_problem or report)
    known = {doc.text for doc in (*gold, *(dev or ())) if isinstance(doc, Doc)}
    taught = _taught(model, read_unlabelled(unlabelled), known, "Labelling text")
    if not any(doc.entities for doc in (*gold, *taught)):
        raise OnomaError(
            "There is nothing to learn from: give labelled data, or text in which the teacher "
            "finds entities."
        )
    taught += _taught(model, _swapped(gold, taught, copies, seed), known, "Labelling swapped text")
    if gold:
        taught = _with_labels_of(gold, taught)
    log.info(
        "The student gets %d labelled documents, and %d from the teacher.", len(gold), len(taught)
    )
    repeats = round(_GOLD_SHARE * _size(taught) / ((1 - _GOLD_SHARE) * max(_size(gold), 1)))
    gold *= min(max(repeats, 1), _MOST_REPEATS)
    return train([*gold, *taught], dev or None, seed=seed, on_problem=on_problem, **settings)


def _check_labels(gold: Sequence[Doc], teacher: Recognizer) -> None:
    if unknown := labels_of(gold).difference(teacher.labels):
        raise OnomaError(
            f"The teacher does not know the data's labels {', '.join(sorted(unknown))}; it has "
            f"{', '.join(teacher.labels)}. Train it on the data first, with `onoma train --from`."
        )


def _with_labels_of(gold: Sequence[Doc], taught: Sequence[Doc]) -> list[Doc]:
    """The labelled data would contradict any other label, wherever it leaves that unmarked."""
    if others := labels_of(taught) - labels_of(gold):
        log.info("The data has no %s, so the student leaves those out.", ", ".join(sorted(others)))
    return without(taught, others)


def _swapped(
    gold: Sequence[Doc], taught: Sequence[Doc], copies: int | None, seed: int
) -> list[Doc]:
    sources = shortened([doc for doc in gold or taught if doc.entities])
    if copies is None:
        copies = min(_ENOUGH_CHARACTERS // _size(sources), _MOST_COPIES)
    return (
        list(swap_entities(sources, donors=taught if gold else (), copies=copies, seed=seed))
        if copies
        else []
    )


def _size(docs: Iterable[Doc]) -> int:
    return sum(len(doc.text) for doc in docs)


def _taught(teacher: Recognizer, docs: Iterable[Doc], known: set[str], title: str) -> list[Doc]:
    """The teacher's labels for each text that is not `known` yet."""
    new = [doc for doc in {doc.text: doc for doc in docs}.values() if doc.text not in known]
    known.update(doc.text for doc in new)
    taught = []
    with progress(title, len(new)) as show:
        for doc in teacher.tag_many(new):
            taught.append(doc)
            show(len(taught), f"{len(taught):,} documents")
    return taught
