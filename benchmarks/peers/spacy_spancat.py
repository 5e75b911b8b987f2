"""spaCy's `spancat` in a blank pipeline, with its threshold chosen on development data.

It is offered every n-gram up to the length that covers 99% of the training entities.
"""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example

from benchmarks.peers import Found, Tagger, Unit
from benchmarks.peers.selection import Budget, Curve, keep_best
from benchmarks.peers.sequences import f1
from benchmarks.peers.spacy_pipeline import blank, gold_spans, tokenised, updates
from onoma import Doc

_KEY = "sc"
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
_Scored = list[list[tuple[Found, float]]]


def train(
    docs: Sequence[Doc], dev: Sequence[Doc], unit: Unit, budget: Budget, folder: Path
) -> Curve:
    nlp = blank(unit)
    examples = []
    for doc in docs:
        reference = tokenised(nlp, doc)
        reference.spans[_KEY] = gold_spans(reference, doc)
        examples.append(Example(tokenised(nlp, doc), reference))
    lengths = sorted(len(span) for example in examples for span in example.reference.spans[_KEY])
    sizes = list(range(1, lengths[int(0.99 * len(lengths))] + 1))
    suggester = {"@misc": "spacy.ngram_suggester.v1", "sizes": sizes}
    nlp.add_pipe("spancat", config={"suggester": suggester, "threshold": min(_THRESHOLDS)})

    def dev_f1() -> float:
        scored = _scored(nlp, dev)
        best, nlp.meta["threshold"] = max((f1(dev, _above(scored, t)), t) for t in _THRESHOLDS)
        return best

    return keep_best(updates(nlp, examples), dev_f1, lambda: nlp.to_disk(folder), budget)


def load(folder: Path, unit: Unit) -> Tagger:
    nlp = spacy.load(folder)
    return lambda docs: _above(_scored(nlp, docs), nlp.meta["threshold"])


def _scored(nlp: Language, docs: Sequence[Doc]) -> _Scored:
    # Every candidate's token vectors are copied, so large batches only leave the cache.
    tagged = nlp.pipe((tokenised(nlp, doc) for doc in docs), batch_size=4)
    return [
        [
            ((span.start_char, span.end_char, span.label_), float(score))
            for span, score in zip(group, group.attrs.get("scores", ()), strict=True)
        ]
        for group in (doc.spans[_KEY] for doc in tagged)
    ]


def _above(scored: _Scored, threshold: float) -> list[list[Found]]:
    return [[found for found, score in row if score >= threshold] for row in scored]
