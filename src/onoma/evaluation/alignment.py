"""Pairs gold documents with their predictions, or says where the two part ways."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest

from msgspec.structs import replace

from onoma.doc import Doc
from onoma.errors import OnomaError

_REMEDY = "Gold and predicted data must hold the same texts in the same order."


def line_up(gold_docs: Iterable[Doc], predicted_docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
    """Pairs with one text. Only spacing may differ, as columns do not record it.

    Blank documents are passed over for the same reason.
    """
    predictions = filter(_has_content, predicted_docs)
    number = 0
    for number, gold in enumerate(filter(_has_content, gold_docs), 1):
        predicted = next(predictions, None)
        if predicted is None:
            raise _surplus(gold, number, "gold", "predicted")
        yield gold, predicted if predicted.text == gold.text else _moved(predicted, gold, number)
    if (extra := next(predictions, None)) is not None:
        raise _surplus(extra, number + 1, "predicted", "gold")


def without_spaces(text: str) -> str:
    return "".join(text.split())


def _has_content(doc: Doc) -> bool:
    return bool(doc.entities or doc.text.strip())


def _moved(predicted: Doc, gold: Doc, number: int) -> Doc:
    """The prediction with its offsets carried over to the gold text."""
    gold_text, predicted_text = without_spaces(gold.text), without_spaces(predicted.text)
    if gold_text != predicted_text:
        pairs = enumerate(zip_longest(gold_text, predicted_text))
        start = max(0, next(index for index, (a, b) in pairs if a != b) - 10)
        raise OnomaError(
            f"{_prefix(predicted)}Predicted document {number} has "
            f"{predicted_text[start : start + 30]!r} where the gold one"
            f"{f' at {gold.place()}' if gold.origin else ''} has "
            f"{gold_text[start : start + 30]!r} (spaces left out). {_REMEDY}"
        )
    ranks = [0, *accumulate(not character.isspace() for character in predicted.text)]
    offsets = [offset for offset, character in enumerate(gold.text) if not character.isspace()]
    entities = []
    for entity in predicted.entities:
        spans = tuple(
            (offsets[ranks[start]], offsets[ranks[end] - 1] + 1)
            for start, end in entity.spans
            if ranks[start] < ranks[end]
        )
        if not spans:
            place = predicted.place(entity)
            raise OnomaError(
                f"{place + ': ' if place else ''}The predicted {entity.label!r} entity is only "
                "white space, and the gold text is spaced differently. Remove the entity."
            )
        start, end = spans[0][0], spans[-1][1]
        entities.append(replace(entity, start=start, end=end, fragments=spans, text=""))
    return Doc(gold.text, entities, id=predicted.id, origin=predicted.origin)


def _surplus(doc: Doc, number: int, side: str, other_side: str) -> OnomaError:
    return OnomaError(
        f"{_prefix(doc)}The {other_side} data ends after {number - 1:,} documents, but the "
        f"{side} data goes on with {doc.text[:30]!r}. {_REMEDY}"
    )


def _prefix(doc: Doc) -> str:
    return f"{doc.place()}: " if doc.origin else ""
