"""What spaCy's `ner` and `spancat` share: tokens, and the default optimiser and batches."""

import random
from collections.abc import Iterator, Sequence
from itertools import count

import spacy
from spacy.language import Language
from spacy.tokens import Doc as SpacyDoc
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import get_words_and_spaces, registry
from thinc.api import NumpyOps, fix_random_seed, set_current_ops

from benchmarks.peers import Unit
from onoma import Doc

_MOST_STEPS_BETWEEN_CHECKS = 600


def blank(unit: Unit) -> Language:
    """A pipeline to train. Tagging is timed in another process, with spaCy as it is installed."""
    fix_random_seed(0)
    # NumPy multiplies matrices faster than the default BLIS, so the time limit buys more epochs.
    set_current_ops(NumpyOps(use_blis=False))
    return spacy.blank("zh" if unit == "character" else "en")


def tokenised(nlp: Language, doc: Doc) -> SpacyDoc:
    """With the corpus's own words where it has them; otherwise as spaCy cuts the text."""
    if nlp.lang == "zh" or not doc.tokens:
        return nlp.make_doc(doc.text)
    words, spaces = get_words_and_spaces([doc.text[a:b] for a, b in doc.tokens], doc.text)
    return SpacyDoc(nlp.vocab, words=words, spaces=spaces)


def gold_spans(tokens: SpacyDoc, doc: Doc) -> list[Span]:
    """The continuous entities that lie on token edges: spaCy can express no others."""
    spans = (tokens.char_span(e.start, e.end, e.label) for e in doc.entities if not e.fragments)
    return [span for span in spans if span is not None]


def updates(nlp: Language, examples: Sequence[Example]) -> Iterator[float]:
    """Trains as `spacy train` does by default, pausing after each epoch and within long ones."""
    settings = nlp.config.interpolate()["training"]
    parts = registry.resolve({key: settings[key] for key in ("optimizer", "batcher")})
    nlp.initialize(lambda: examples, sgd=parts["optimizer"])
    for epoch in count():
        done = 0
        for step, batch in enumerate(parts["batcher"](random.sample(examples, len(examples))), 1):
            nlp.update(batch, drop=settings["dropout"], sgd=parts["optimizer"])
            done += len(batch)
            if step % _MOST_STEPS_BETWEEN_CHECKS == 0 and done < 0.8 * len(examples):
                yield epoch + done / len(examples)
        yield epoch + 1
