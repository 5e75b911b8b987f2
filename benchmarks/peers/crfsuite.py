"""python-crfsuite with window features, BIOES, c1 = c2 = 0.1 and 100 iterations of L-BFGS."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import pycrfsuite

from benchmarks.peers import Found, Tagger, Unit
from benchmarks.peers.selection import Budget, Curve
from benchmarks.peers.sequences import from_tags, to_tags, token_spans
from onoma import Doc
from onoma.doc import Span

_MODEL = "model.crfsuite"


def train(
    docs: Sequence[Doc], dev: Sequence[Doc], unit: Unit, budget: Budget, folder: Path
) -> Curve:
    trainer = pycrfsuite.Trainer(verbose=False)
    for doc in docs:
        spans = token_spans(doc, unit)
        trainer.append(_features(doc, spans, unit), to_tags(doc, spans))
    trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": budget.epochs})
    trainer.train(str(folder / _MODEL))
    return Curve()


def load(folder: Path, unit: Unit) -> Tagger:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder / _MODEL))

    def tag(doc: Doc) -> list[Found]:
        spans = token_spans(doc, unit)
        return from_tags(tagger.tag(_features(doc, spans, unit)), spans)

    return lambda docs: [tag(doc) for doc in docs]


def _features(doc: Doc, spans: Sequence[Span], unit: Unit) -> list[list[str]]:
    if unit == "character":
        return _window(doc.text)
    words = [doc.text[start:end] for start, end in spans]
    rows = _window([word.lower() + "|" for word in words])
    edge: tuple[list[str], list[str], list[str]] = ([], [], [])
    forms = [edge, *map(_form, words), edge]
    for index, row in enumerate(rows):
        row += forms[index][1] + forms[index + 1][0] + forms[index + 2][2]
    for number, column in enumerate(doc.columns or ()):
        for row, extra in zip(rows, _window([value + "|" for value in column]), strict=True):
            row += [f"c{number}{feature}" for feature in extra]
    return rows


def _window(tokens: Sequence[str]) -> list[list[str]]:
    """Unigrams and bigrams in a window of five."""
    row = ["^", "^", *tokens, "$", "$"]
    return [
        [
            f"0{a}",
            f"1{b}",
            f"2{c}",
            f"3{d}",
            f"4{e}",
            f"5{a}{b}",
            f"6{b}{c}",
            f"7{c}{d}",
            f"8{d}{e}",
        ]
        for a, b, c, d, e in zip(row, row[1:], row[2:], row[3:], row[4:], strict=False)
    ]


@lru_cache(maxsize=100_000)
def _form(word: str) -> tuple[list[str], list[str], list[str]]:
    """What a word's spelling says of itself, of the next word and of the previous word."""
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    lower = word.lower()
    near = ["shape=" + re.sub(r"(.)\1+", r"\1", shape), "end=" + lower[-3:]]
    near += ["title"] * word.istitle() + ["upper"] * word.isupper() + ["digit"] * word.isdigit()
    own = ["bias", "word=" + word, "long=" + shape[:6], *near]
    own += [f"prefix{size}={lower[:size]}" for size in (1, 2, 3, 4)]
    own += [f"suffix{size}={lower[-size:]}" for size in (1, 2, 4)]
    return own, ["-" + feature for feature in near], ["+" + feature for feature in near]
