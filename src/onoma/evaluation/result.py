"""Everything that can be said about predictions. Each figure is computed on first use."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import Any

import msgspec

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError
from onoma.evaluation.bootstrap import Interval, f1_interval, paired_test
from onoma.evaluation.calibration import Calibration, calibrate
from onoma.evaluation.counts import Counts, ratio
from onoma.evaluation.matching import KINDS, Mistake, find_mistakes, match, overlapping_pairs
from onoma.evaluation.structures import STRUCTURES, is_flat
from onoma.evaluation.token_accuracy import TokenCounts, count_tokens, has_plain_tags

_label = attrgetter("label")


class Macro(msgspec.Struct, frozen=True):
    """Plain means over the labels, gold or predicted."""

    precision: float
    recall: float
    f1: float


class Found(msgspec.Struct, frozen=True):
    """How many gold entities of one sort were found."""

    gold: int
    correct: int

    @property
    def recall(self) -> float:
        return ratio(self.correct, self.gold)

    def as_dict(self) -> dict[str, float]:
        return {"recall": self.recall, "gold": self.gold, "correct": self.correct}


class Comparison(msgspec.Struct, frozen=True):
    """One set of predictions against another, by a paired bootstrap."""

    other: Counts
    difference: float
    """This F1 minus the other's."""
    interval: Interval | None
    p_value: float | None


class Evaluation:
    """What `score` and `evaluate` return. The plain attributes are micro-averaged exact matches."""

    def __init__(
        self,
        pairs: Iterable[tuple[Doc, Doc]],
        has_seen: Callable[[str], bool] | None = None,
        seed: int = 0,
    ) -> None:
        self.documents = [match(gold, predicted) for gold, predicted in pairs]
        self._has_seen = has_seen
        self._seed = seed
        self._imperfect = [matched for matched in self.documents if not matched.is_perfect]
        self.correct = sum(len(matched.correct) for matched in self.documents)
        self.gold = self.correct + sum(len(matched.only_gold) for matched in self._imperfect)
        self.predicted = self.correct + sum(len(m.only_predicted) for m in self._imperfect)
        self.micro = micro = Counts(self.gold, self.predicted, self.correct)
        self.precision, self.recall, self.f1 = micro.precision, micro.recall, micro.f1

    def __repr__(self) -> str:
        figures = (f"{name}={round(value, 4)}" for name, value in self.micro.as_dict().items())
        return f"Evaluation({', '.join(figures)})"

    @cached_property
    def labels(self) -> dict[str, Counts]:
        return dict(sorted(self._counts_by(_label).items()))

    @cached_property
    def macro(self) -> Macro:
        rows = [(counts.precision, counts.recall, counts.f1) for counts in self.labels.values()]
        return Macro(*map(fmean, zip(*rows, strict=True))) if rows else Macro(0.0, 0.0, 0.0)

    @cached_property
    def tokens(self) -> TokenCounts:
        return count_tokens(self.documents)

    @property
    def token_accuracy(self) -> float:
        return self.tokens.accuracy

    @cached_property
    def plain_tags(self) -> bool:
        """Whether every gold token is one entity, so that token accuracy is the score to quote."""
        return self.gold > 0 and all(has_plain_tags(matched.doc) for matched in self.documents)

    @property
    def boundary(self) -> Counts:
        """Distinct spans, whatever their labels."""
        return self._stages[0]

    @property
    def type_accuracy(self) -> float:
        """Of the spans whose boundary is right, the share with exactly the right labels."""
        return ratio(self._stages[1], self.boundary.correct)

    @cached_property
    def partial(self) -> Counts:
        """Also accepts a prediction that overlaps a gold entity of its label, one to one."""
        near = (overlapping_pairs(m.only_gold, m.only_predicted, _label) for m in self._imperfect)
        return Counts(self.gold, self.predicted, self.correct + sum(map(len, near)))

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return [mistake for matched in self._imperfect for mistake in find_mistakes(matched)]

    @property
    def errors(self) -> dict[str, int]:
        """The number of mistakes of each kind."""
        kinds = Counter(mistake.kind for mistake in self.mistakes)
        return {kind: kinds[kind] for kind in KINDS}

    @property
    def seen(self) -> Counts | None:
        """Entities whose text was an entity in training; None if that is not known."""
        return self._by_familiarity.get(True, Counts()) if self._has_seen else None

    @property
    def unseen(self) -> Counts | None:
        return self._by_familiarity.get(False, Counts()) if self._has_seen else None

    @cached_property
    def structures(self) -> dict[str, Found | Counts]:
        """Recall on `inner` and `multi_type` entities; precision too on `discontinuous` ones."""
        gold: Counter[str] = Counter()
        correct: Counter[str] = Counter()
        for matched in self.documents:
            if not is_flat(entities := matched.gold):
                found = {entity.key for entity in matched.correct}
                for name, select in STRUCTURES.items():
                    chosen = select(entities)
                    gold[name] += len(chosen)
                    correct[name] += sum(entity.key in found for entity in chosen)
        split = self._counts_by(lambda entity: bool(entity.fragments)).get(True, Counts())
        return {name: Found(gold[name], correct[name]) for name in STRUCTURES} | {
            "discontinuous": split
        }

    @cached_property
    def interval(self) -> Interval | None:
        """Of the micro F1, by resampling documents; None if there is only one."""
        return f1_interval(self._by_document, self._seed)

    @cached_property
    def calibration(self) -> Calibration | None:
        return calibrate(self.documents)

    def compare(self, other: "Evaluation") -> Comparison:
        """Whether these predictions beat others for the same gold documents."""
        if [m.doc for m in self.documents] != [m.doc for m in other.documents]:
            raise OnomaError("Only scores against the same gold documents can be compared.")
        rows = zip(self._by_document, other._by_document, strict=True)
        return Comparison(other.micro, self.f1 - other.f1, *paired_test(rows, self._seed))

    def as_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON."""
        names = (
            "labels macro token_accuracy plain_tags boundary type_accuracy partial errors "
            "seen unseen structures interval calibration"
        )
        figures = {name: as_plain_data(getattr(self, name)) for name in names.split()}
        sizes = {"documents": len(self.documents), "tokens": self.tokens.total}
        return self.micro.as_dict() | sizes | figures

    def _counts_by(self, group: Callable[[Entity], Hashable]) -> dict[Any, Counts]:
        correct = Counter(group(entity) for m in self.documents for entity in m.correct)
        gold = Counter(group(entity) for m in self._imperfect for entity in m.only_gold)
        predicted = Counter(group(entity) for m in self._imperfect for entity in m.only_predicted)
        return {
            key: Counts(correct[key] + gold[key], correct[key] + predicted[key], correct[key])
            for key in correct | gold | predicted
        }

    @cached_property
    def _by_familiarity(self) -> dict[bool, Counts]:
        has_seen = self._has_seen
        return self._counts_by(lambda entity: has_seen(entity.text)) if has_seen else {}

    @cached_property
    def _by_document(self) -> list[Counts]:
        return [Counts(len(m.gold), len(m.predicted), len(m.correct)) for m in self.documents]

    @cached_property
    def _stages(self) -> tuple[Counts, int]:
        n_gold = n_predicted = n_shared = n_typed = 0
        for matched in self.documents:
            right = {entity.spans for entity in matched.correct}
            only_gold = {entity.spans for entity in matched.only_gold}
            only_predicted = {entity.spans for entity in matched.only_predicted}
            n_gold += len(right | only_gold)
            n_predicted += len(right | only_predicted)
            n_shared += len(right | (only_gold & only_predicted))
            n_typed += len(right - only_gold - only_predicted)
        return Counts(n_gold, n_predicted, n_shared), n_typed


def as_plain_data(value: Any) -> Any:
    """Like `msgspec.to_builtins`, but counts bring their precision, recall and F1."""
    if isinstance(value, Counts | Found):
        return value.as_dict()
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: as_plain_data(item) for key, item in value.items()}
    return msgspec.to_builtins(value)
