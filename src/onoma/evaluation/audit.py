"""Finds flaws in annotated data, within each file and between files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from onoma.doc import Doc, Span
from onoma.errors import OnProblem, Problem
from onoma.evaluation.alignment import without_spaces
from onoma.evaluation.summary import Summary, summarise
from onoma.evaluation.token_accuracy import has_plain_tags

_Labels = tuple[str, ...]
_QUOTE_LIMIT = 40
_TRAIN = re.compile(r"(?<![a-z])train|训练", re.IGNORECASE)


def audit(files: Iterable[tuple[str, Iterable[Doc]]], on_problem: OnProblem) -> list[Summary]:
    """Reads each file once, training data first, and returns the summaries in that order.

    The training data is every file with `train` in its name or, failing that, the first.
    """
    files = list(files)
    training = [file for file in files if _TRAIN.search(PurePath(file[0]).name)] or files[:1]
    others = [file for file in files if not any(file is chosen for chosen in training)]
    auditor = _Auditor(on_problem)
    summaries = [summarise(path, auditor.watch(path, docs)) for path, docs in training + others]
    known = {label for summary in summaries[: len(training)] for label in summary.labels}
    for summary in summaries:
        if summary.documents and not summary.entities:
            message = "The file has no entities. Check --format and --tag-column."
            on_problem(Problem("no-entities", message, summary.path))
        for label, count in summary.labels.items():
            if label not in known:
                message = f"The label {label!r} is used {_times(count)} here, never in training."
                place = auditor.first_use[summary.path, label]
                on_problem(Problem("label-not-in-train", message, place))
    for problem in auditor.inconsistent_labels():
        on_problem(problem)
    return summaries


def quote(text: str) -> str:
    return repr(text if len(text) <= _QUOTE_LIMIT else text[: _QUOTE_LIMIT - 1] + "…")


class _Auditor:
    def __init__(self, on_problem: OnProblem) -> None:
        self.first_use: dict[tuple[str, str], str] = {}
        self._on_problem = on_problem
        self._earlier_texts: dict[str, str] = {}
        self._uses: dict[str, Counter[_Labels]] = defaultdict(Counter)
        self._places: dict[tuple[str, _Labels], str] = {}

    def watch(self, path: str, docs: Iterable[Doc]) -> Iterator[Doc]:
        """Passes the documents through, checking each."""
        texts: dict[str, tuple[str, frozenset[tuple[str, str]]]] = {}
        for doc in docs:
            self._check_entities(path, doc)
            if text := without_spaces(doc.text):
                marks = frozenset((without_spaces(e.text), e.label) for e in doc.entities)
                if text in self._earlier_texts:
                    self._report("leakage", doc, f"is also at {self._earlier_texts[text]}")
                elif text in texts and texts[text][1] != marks:
                    fault = f"is annotated differently at {texts[text][0]}"
                    self._report("conflicting-repeat", doc, fault)
                elif text in texts:
                    self._report("repeated-text", doc, f"repeats {texts[text][0]}")
                texts.setdefault(text, (doc.place(), marks))
            yield doc
        for text, (place, _) in texts.items():
            self._earlier_texts.setdefault(text, place)

    def inconsistent_labels(self) -> Iterator[Problem]:
        """Placed at the rarest use. The most lopsided come first, as the likeliest slips."""
        mixed = [(text, uses.most_common()) for text, uses in self._uses.items() if len(uses) > 1]
        for text, uses in sorted(mixed, key=lambda item: item[1][-1][1] / item[1][0][1]):
            ways = "; ".join(
                f"{' + '.join(labels)} {_times(count)} ({self._places[text, labels]})"
                for labels, count in uses
            )
            place = self._places[text, uses[-1][0]]
            yield Problem("inconsistent-labels", f"{quote(text)} is {ways}.", place)

    def _check_entities(self, path: str, doc: Doc) -> None:
        by_span: dict[tuple[Span, ...], dict[str, str]] = defaultdict(dict)
        for entity in doc.entities:
            place, labels = doc.place(entity), by_span[entity.spans]
            name = f"The {entity.label} entity {quote(entity.text)}"
            if entity.label in labels:
                self._on_problem(Problem("repeated-entity", f"{name} is marked twice.", place))
            elif any(doc.text[s].isspace() or doc.text[e - 1].isspace() for s, e in entity.spans):
                message = f"{name} starts or ends with white space."
                self._on_problem(Problem("white-space-at-edge", message, place))
            labels[entity.label] = place
            self.first_use.setdefault((path, entity.label), place)
        # A word has different parts of speech as a matter of course.
        if len(doc.entities) > 1 and has_plain_tags(doc):
            return
        for spans, labels in by_span.items():
            text, way = " ".join(doc.text[s:e] for s, e in spans), tuple(sorted(labels))
            self._uses[text][way] += 1
            self._places.setdefault((text, way), labels[way[0]])

    def _report(self, kind: str, doc: Doc, fault: str) -> None:
        self._on_problem(Problem(kind, f"The text {quote(doc.text)} {fault}.", doc.place()))


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
