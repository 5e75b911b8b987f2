"""Writing Onoma's own JSONL, a document a line."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec

from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.formats.output import open_output
from onoma.formats.target import Target

_encode = msgspec.json.Encoder().encode


def native_row(doc: Doc) -> dict[str, Any]:
    """A document as the object that stands on its line. The entities are left as they are."""
    row: dict[str, Any] = {} if doc.id is None else {"id": doc.id}
    row["text"] = doc.text
    row["entities"] = doc.entities
    if doc.tokens is not None:
        row["tokens"] = doc.tokens
    if doc.columns is not None:
        row["columns"] = doc.columns
    if doc.meta is not None:
        row["meta"] = doc.meta
    return row


def encode_row(row: dict[str, Any], doc: Doc) -> bytes:
    try:
        try:
            return _encode(row)
        except UnicodeEncodeError:
            # Half of a surrogate pair has no UTF-8, but JSON can escape it.
            return json.dumps(msgspec.to_builtins(row), separators=(",", ":")).encode()
    except (TypeError, RecursionError) as error:
        place = doc.place() or f"The document that starts {doc.text[:20]!r}"
        raise OnomaError(f"{place}: A value cannot be written as JSON. {error}.") from None


def write_jsonl(docs: Iterable[Doc], target: Target) -> None:
    with open_output(target.path, binary=True) as file:
        for doc in docs:
            file.writelines((encode_row(native_row(doc), doc), b"\n"))
