"""The JSON that goes in and out. The OpenAPI description is derived from these types."""

import json
import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from fastapi import HTTPException
from msgspec import Meta

from onoma.doc import Doc, Entity
from onoma.formats.native import encode_row, native_row
from onoma.server.limits import Limits

_Message = TypeVar("_Message")


class OneText(msgspec.Struct, forbid_unknown_fields=True):
    """Is answered with one document."""

    text: Annotated[str, Meta(examples=["张伟住在北京。"])]


class ManyTexts(msgspec.Struct, forbid_unknown_fields=True):
    """Is answered with a list of documents, in order."""

    texts: list[str]


class Document(msgspec.Struct):
    """Offsets count the code points of `text`, and `end` is exclusive."""

    text: str
    entities: list[Entity]


class Health(msgspec.Struct):
    status: Literal["ok"]


class Info(msgspec.Struct):
    model: str
    onoma: Annotated[str, Meta(description="The version that is serving.")]
    labels: tuple[str, ...]
    dev_f1: Annotated[float | None, Meta(description="From 0 to 1, if it was measured.")]
    rules: int
    kb_entries: int
    limits: Limits


class Refusal(msgspec.Struct):
    detail: Annotated[str, Meta(description="What is wrong, and what to do about it.")]


def parse(body: bytes | bytearray) -> Any:
    """msgspec would refuse a byte-order mark, and the half of an emoji that JavaScript can send."""
    try:
        return json.loads(body, parse_float=_finite, parse_constant=_finite)
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8, at byte {error.start}.") from None
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON. {error}.") from None


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise HTTPException(422, f"{number:.40} is not a finite number. Send null in its place.")
    return value


def checked(value: Any, kind: type[_Message], remedy: str = "", *, strict: bool = True) -> _Message:
    try:
        return msgspec.convert(value, kind, strict=strict)
    except (ValueError, msgspec.ValidationError) as error:
        raise HTTPException(422, f"{error!s:.300}. {remedy}".rstrip()) from None


def to_tag(body: bytes | bytearray) -> OneText | ManyTexts:
    value = parse(body)
    remedy = 'Send {"text": "..."} or {"texts": ["...", "..."]}.'
    if isinstance(value, dict) and "texts" in value and "text" not in value:
        return checked(value, ManyTexts, remedy)
    return checked(value, OneText, remedy)


def as_json(doc: Doc) -> bytes:
    return encode_row(native_row(doc), doc)


def as_json_list(docs: Iterable[Doc]) -> bytes:
    return b"[%b]" % b",".join(map(as_json, docs))
