"""Writing files that the annotation tools doccano and Label Studio import."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from onoma.doc import Doc, Entity
from onoma.formats.conventions import to_utf16
from onoma.formats.native import encode_row
from onoma.formats.output import open_output
from onoma.formats.target import Target


def write_doccano(docs: Iterable[Doc], target: Target) -> None:
    """doccano fails on a key that only some rows have, and exports those that it does not know."""
    with open_output(target.path, binary=True) as file:
        for doc in docs:
            # Among numbers, null would become NaN too.
            row: dict[str, Any] = {"id": "" if doc.id is None else doc.id, "text": doc.text}
            entities = target.continuous(doc, "doccano")
            units = to_utf16(doc.text, [(entity.start, entity.end) for entity in entities])
            row["label"] = [[*span, e.label] for span, e in zip(units, entities, strict=True)]
            # doccano counts as a browser does. Its rows quote nothing, so say so for readers.
            row |= {"offsets": "utf-16", "meta": doc.meta or {}}
            file.write(encode_row(row, doc) + b"\n")


def write_label_studio(docs: Iterable[Doc], target: Target) -> None:
    """Tasks for a project that has the interface `label_studio_config`."""
    with open_output(target.path, binary=True) as file:
        before = b"[\n"
        for number, (doc, predicted) in enumerate(_with_kinds(docs), 1):
            entities = enumerate(target.continuous(doc, "Label Studio"), 1)
            results = [_result(entity, f"{number}-{rank}") for rank, entity in entities]
            data: dict[str, Any] = {"text": doc.text}
            data |= {name: v for name, v in (("id", doc.id), ("meta", doc.meta)) if v is not None}
            task: dict[str, Any] = {"data": data}
            if predicted:  # A project chooses the predictions to start from by their version.
                task["predictions"] = [{"model_version": "onoma", "result": results}]
            else:
                task["annotations"] = [{"result": results}]
            file.write(before + encode_row(task, doc))
            before = b",\n"
        file.write(b"[]\n" if before == b"[\n" else b"\n]\n")


def label_studio_config(labels: Iterable[str]) -> str:
    """The labelling interface that the tasks are written for."""
    choices = "".join(f'    <Label value="{escape(label)}"/>\n' for label in labels)
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{choices}  </Labels>\n'
        '  <Text name="text" value="$text"/>\n</View>'
    )


def _result(entity: Entity, name: str) -> dict[str, Any]:
    span = {"start": entity.start, "end": entity.end, "text": entity.text}
    result: dict[str, Any] = {"id": name, "from_name": "label", "to_name": "text", "type": "labels"}
    result["value"] = span | {"labels": [entity.label]}
    return result if entity.score is None else result | {"score": entity.score}


def _with_kinds(docs: Iterable[Doc]) -> Iterator[tuple[Doc, bool]]:
    """Whether each has predictions to review: entities from a model or a rule.

    A document with none goes with its neighbours. If they have none either, it is left to review,
    because an annotation would mark its task as done.
    """
    predicted, waiting = None, []
    for doc in docs:
        if doc.entities:
            predicted = doc.entities[0].score is not None or doc.entities[0].source is not None
        waiting.append(doc)
        if predicted is not None or len(waiting) > 1000:
            yield from ((each, predicted is not False) for each in waiting)
            waiting.clear()
    yield from ((each, True) for each in waiting)
