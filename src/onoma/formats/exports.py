"""Writing files that the annotation tools doccano and Label Studio import."""

from collections.abc import Iterable, Iterator
from typing import Any

from onoma.doc import Doc
from onoma.formats.conventions import to_utf16
from onoma.formats.native import encode_row
from onoma.formats.output import open_output
from onoma.formats.target import Target


def write_doccano(docs: Iterable[Doc], target: Target) -> None:
    with open_output(target.path, binary=True) as file:
        for doc in docs:
            row: dict[str, Any] = {} if doc.id is None else {"id": doc.id}
            row["text"] = doc.text
            entities = target.continuous(doc, "doccano")
            spans = [(entity.start, entity.end) for entity in entities]
            units = to_utf16(doc.text, spans)
            row["label"] = [[*span, e.label] for span, e in zip(units, entities, strict=True)]
            if units != spans:
                # doccano counts as a browser does. Its rows quote nothing, so say so for readers.
                row["offsets"] = "utf-16"
            if doc.meta:
                row["meta"] = doc.meta
            file.write(encode_row(row, doc) + b"\n")


def write_label_studio(docs: Iterable[Doc], target: Target) -> None:
    """Tasks for a project with `<Labels name="label" toName="text">` and `<Text name="text">`."""
    with open_output(target.path, binary=True) as file:
        before = b"[\n"
        for doc, key in _with_kinds(docs):
            results = [
                {
                    "from_name": "label",
                    "to_name": "text",
                    "type": "labels",
                    "value": {"start": e.start, "end": e.end, "text": e.text, "labels": [e.label]},
                    **({} if e.score is None else {"score": e.score}),
                }
                for e in target.continuous(doc, "Label Studio")
            ]
            data: dict[str, Any] = {"text": doc.text}
            data |= {name: v for name, v in (("id", doc.id), ("meta", doc.meta)) if v is not None}
            file.write(before + encode_row({"data": data, key: [{"result": results}]}, doc))
            before = b",\n"
        file.write(b"[]\n" if before == b"[\n" else b"\n]\n")


def _with_kinds(docs: Iterable[Doc]) -> Iterator[tuple[Doc, str]]:
    """Scored entities are predictions to review. A document with none goes with its neighbours."""
    key, waiting = "", []
    for doc in docs:
        if doc.entities:
            key = "annotations" if doc.entities[0].score is None else "predictions"
        waiting.append(doc)
        if key or len(waiting) > 1000:
            yield from ((each, key or "annotations") for each in waiting)
            waiting.clear()
    yield from ((each, "annotations") for each in waiting)
