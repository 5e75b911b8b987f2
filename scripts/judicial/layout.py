"""The ways in which a text's layout varies: the separators of tables, wrapping and widths."""

from bisect import bisect_left, bisect_right
from random import Random

from onoma import Doc, Entity
from onoma.generation.replacing import replace_spans

_CELL = "¦"
_SEPARATORS = [*"\t\t\t\t\t   |｜,,，\n\n；", "  ", " | ", " | ", " / ", " —— ", "</td><td>"]
_NARROW = str.maketrans("，：；（）", ",:;()")


def laid_out(doc: Doc, rng: Random, wrapped: float) -> Doc:
    """`wrapped` is the chance that its lines are broken as in a PDF."""
    separator = Doc(rng.choice(_SEPARATORS))
    cells = [((at, at + 1), separator) for at, sign in enumerate(doc.text) if sign == _CELL]
    doc = replace_spans(doc, cells)
    chance = rng.random()
    if chance < wrapped:
        doc = _broken(doc, "\n", rng.randint(28, 44), rng)
    elif chance < wrapped + 0.07:
        doc = _broken(doc, "\n", rng.randint(12, 30), rng)
    elif chance < wrapped + 0.11:
        doc = _broken(doc, " ", rng.randint(15, 45), rng)
    return _moved(doc, doc.text.translate(_NARROW), []) if rng.random() < 0.1 else doc


def _broken(doc: Doc, mark: str, width: int, rng: Random) -> Doc:
    cuts, column = [], rng.randrange(width) * (rng.random() < 0.3)
    for at, sign in enumerate(doc.text):
        if column >= width and not (sign.isdigit() or doc.text[at - 1 : at + 1].isascii()):
            cuts.append(at)
            column = 0
        column = 0 if sign == "\n" else column + 1
    pieces = [doc.text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return _moved(doc, mark.join(pieces), cuts)


def _moved(doc: Doc, text: str, cuts: list[int]) -> Doc:
    """The document with a new text, which has one more character before each of `cuts`."""
    spans = [
        (e.start + bisect_right(cuts, e.start), e.end + bisect_left(cuts, e.end), e.label)
        for e in doc.entities
    ]
    return Doc(text, [Entity(*span) for span in spans])
