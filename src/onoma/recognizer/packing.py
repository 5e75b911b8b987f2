"""Documents' entities as one line of JSON, for another process or a later run."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from onoma.doc import Doc, Entity

_decode = msgspec.json.Decoder(list[tuple[Entity, ...]]).decode


def pack(docs: Sequence[Doc]) -> bytes:
    try:
        return msgspec.json.encode([doc.entities for doc in docs])
    except UnicodeEncodeError:  # Half of a surrogate pair. A document fills in the texts again.
        return msgspec.json.encode([[replace(e, text="") for e in doc.entities] for doc in docs])


def unpack(docs: Sequence[Doc], packed: bytes) -> list[Doc]:
    """The same documents as were packed, with those entities in place of their own."""
    return [replace(doc, entities=own) for doc, own in zip(docs, _decode(packed), strict=True)]
