"""Raw text that rules label, to train on."""

from collections.abc import Sequence

from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.recognizer import Recognizer
from onoma.recognizer.knowledge import Knowledge
from onoma.training.continuing import with_old_labels

_USUAL_COVERAGE = 0.7
_LEAST_COVERAGE = 0.05
_FEWEST_TO_MEASURE = 30


class Weak:
    """Raw text, in which only what the rules match is known."""

    def __init__(self, raw: Sequence[Doc], knowledge: Knowledge, parent: Recognizer | None) -> None:
        if knowledge.book is None:
            raise OnomaError("--raw is labelled by rules, so it needs --rules.")
        self._rules = Recognizer(None, knowledge._replace(linker=None))
        self.docs = list(self._rules.tag_many(raw))
        if not _count(self.docs):
            raise OnomaError("The rules match nothing in the raw text. Try `onoma tag none`.")
        if parent:
            found = {entity.label for doc in self.docs for entity in doc.entities}
            self.docs = with_old_labels(self.docs, parent, set(parent.card.head.labels) - found)

    def coverage(self, given: float | None, labelled: Sequence[Doc]) -> float:
        """The number of the rules' entities, as a share of the number that there should be."""
        if given is not None and not _LEAST_COVERAGE <= given <= 1:
            raise OnomaError(f"--coverage must be from {_LEAST_COVERAGE} to 1, not {given}.")
        if given is not None:
            share, basis = given, "as given"
        elif _count(labelled) >= _FEWEST_TO_MEASURE:
            share = _count(list(self._rules.tag_many(labelled))) / _count(labelled)
            share, basis = min(max(share, _LEAST_COVERAGE), 0.95), "as in the annotated data"
        else:
            share, basis = _USUAL_COVERAGE, "unless --coverage says otherwise"
        log.info(
            "The raw text has %s marked entities, which are taken to be %.0f%% of all, %s.",
            *(f"{_count(self.docs):,}", 100 * share, basis),
        )
        return share


def _count(docs: Sequence[Doc]) -> int:
    return sum(len(doc.entities) for doc in docs)
