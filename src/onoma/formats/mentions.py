"""The shapes that entities with offsets take in JSON. A faulty one raises `ValidationError`."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec

from onoma.doc import Span
from onoma.formats.offsets import Mention
from onoma.formats.source import excerpt

_ENTITY_KEYS = (
    "entities",
    "spans",
    "ents",
    "label",
    "labels",
    "entity_list",
    "annotations",
    "ner",
    "mentions",
    "span_list",
)
_OFFSET_KEYS = {
    ("start", "end"): ("exclusive",),
    ("start_offset", "end_offset"): ("exclusive", "utf-16"),  # doccano counts in the browser.
    ("start_idx", "end_idx"): ("inclusive", "exclusive"),  # CMeEE changed in its second version.
    ("start_pos", "end_pos"): ("exclusive",),
    ("start_char", "end_char"): ("exclusive",),
    ("begin", "end"): ("exclusive",),
}
_LABEL_KEYS = ("label", "labels", "type", "label_type", "entity_group", "entity_type", "tag")
_QUOTE_KEYS = ("text", "entity", "mention")
_DETAILS = {"score": float, "source": str, "value": Any, "kb_id": str}
_DETAILS |= {"boundary_score": float, "type_score": float}

Row = dict[str, Any]


def take_mentions(row: Row) -> tuple[list[Mention], Sequence[str]]:
    """Takes the entities out of a row. A `label` that is the class of the whole text stays."""
    mentions: list[Mention] = []
    expected: Sequence[str] = ("exclusive",)
    for key in _ENTITY_KEYS:
        value = row.get(key)
        if key in ("label", "labels") and isinstance(value, dict):
            if any(map(_is_scalar, value.values())):
                continue
            mentions += _cluener(value)
            expected = ("inclusive",)
        elif isinstance(value, dict) and key == "spans":  # spaCy's span groups.
            for item in chain.from_iterable(msgspec.convert(value, dict[str, list[Any]]).values()):
                mentions += _spelled_out(item)[0] if isinstance(item, dict) else [_triple(item)]
        elif isinstance(value, list) and (key == "entities" or not _are_classes(value)):
            for item in value:
                if isinstance(item, dict):
                    found, expected = _spelled_out(item)
                    mentions += found
                else:
                    mentions.append(_triple(item))
                    expected = ("exclusive", "utf-16") if key != "entities" else expected
        elif key == "entities" and value is not None:
            raise msgspec.ValidationError(f'"entities" must be a list, not {excerpt(value)}')
        elif value is not None:
            continue
        row.pop(key, None)
    return mentions, expected


def _are_classes(values: list[Any]) -> bool:
    return bool(values) and all(map(_is_scalar, values))


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _cluener(labels: Row) -> list[Mention]:
    checked = msgspec.convert(labels, dict[str, dict[str, list[Span]]])
    return [
        Mention([span], _label(label), quote)
        for label, quotes in checked.items()
        for quote, spans in quotes.items()
        for span in spans
    ]


def _triple(item: Any) -> Mention:
    match item:
        case [start, end, label]:
            return Mention([_span(start, end)], _label(label))
        case [start, end, label, str(quote)]:
            return Mention([_span(start, end)], _label(label), quote)
    raise msgspec.ValidationError(f"An entity must be [start, end, label], not {excerpt(item)}")


def _spelled_out(item: Row) -> tuple[list[Mention], Sequence[str]]:
    """An entity given as an object, which may stand for several, and how it counts."""
    label = next((item[key] for key in _LABEL_KEYS if key in item), None)
    labels = [_label(each) for each in (label if isinstance(label, list) and label else [label])]
    if isinstance(item.get("span"), list):  # CAIL: one label, and many a "start;end".
        pairs = [text.partition(";") for text in msgspec.convert(item["span"], list[str])]
        return [Mention([_span(start, end)], labels[0]) for start, _, end in pairs], ("exclusive",)
    keys = next((keys for keys in _OFFSET_KEYS if keys[0] in item and keys[1] in item), None)
    spans = msgspec.convert(item["fragments"], list[Span]) if item.get("fragments") else []
    if keys is None and not spans:
        raise msgspec.ValidationError(f'The entity {excerpt(item)} has no "start" and "end"')
    if keys is not None:
        span = _span(item[keys[0]], item[keys[1]])
        if spans and span != (spans[0][0], spans[-1][1]):
            raise msgspec.ValidationError(f"The span {list(span)} is not that of {spans}")
        spans = spans or [span]
    quote = next((item[key] for key in _QUOTE_KEYS if isinstance(item.get(key), str)), None)
    details: Row = {
        key: msgspec.convert(item[key], kind)
        for key, kind in _DETAILS.items()
        if item.get(key) is not None and (kind is not str or item[key])
    }
    expected = _OFFSET_KEYS[keys or ("start", "end")]
    return [Mention(spans, label, quote or None, details) for label in labels], expected


def _span(start: Any, end: Any) -> Span:
    if type(start) is type(end) is int:
        return start, end
    try:
        return msgspec.convert(start, int, strict=False), msgspec.convert(end, int, strict=False)
    except msgspec.ValidationError:
        message = f"Offsets must be whole numbers, not {excerpt(start)} and {excerpt(end)}"
        raise msgspec.ValidationError(message) from None


def _label(label: Any) -> str:
    if not isinstance(label, str) or not label.strip():
        raise msgspec.ValidationError(f"An entity's label must be a name, not {excerpt(label)}")
    return label.strip()
