"""spaCy's `ner` in a blank pipeline, with its defaults."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import filter_spans

from benchmarks.peers import Found, Tagger, Unit
from benchmarks.peers.selection import Budget, Curve, keep_best
from benchmarks.peers.sequences import f1
from benchmarks.peers.spacy_pipeline import blank, gold_spans, tokenised, updates
from onoma import Doc


def train(
    docs: Sequence[Doc], dev: Sequence[Doc], unit: Unit, budget: Budget, folder: Path
) -> Curve:
    nlp = blank(unit)
    nlp.add_pipe("ner")
    examples = []
    for doc in docs:
        reference = tokenised(nlp, doc)
        reference.set_ents(filter_spans(gold_spans(reference, doc)))
        examples.append(Example(tokenised(nlp, doc), reference))
    return keep_best(
        updates(nlp, examples), lambda: f1(dev, _tag(nlp, dev)), lambda: nlp.to_disk(folder), budget
    )


def load(folder: Path, unit: Unit) -> Tagger:
    return partial(_tag, spacy.load(folder))


def _tag(nlp: Language, docs: Sequence[Doc]) -> list[list[Found]]:
    return [
        [(span.start_char, span.end_char, span.label_) for span in tagged.ents]
        for tagged in nlp.pipe((tokenised(nlp, doc) for doc in docs), batch_size=256)
    ]
