"""The JSON that each annotation tool and corpus writes, recognised row by row."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from onoma.doc import Doc, Span
from onoma.formats import tokens
from onoma.formats.json_rows import check_nesting, json_rows
from onoma.formats.offsets import Mention, Record, resolve
from onoma.formats.source import Source, excerpt
from onoma.formats.token_rows import TokenRows

TEXT_KEYS = ("text", "context", "originalText", "content", "sentence", "data")
_ENTITY_KEYS = ("entities", "spans", "ents", "label", "labels", "entity_list", "annotations", "ner")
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
_BOOKKEEPING = {"_input_hash", "_task_hash", "_session_id", "_view_id", "answer", "offsets"}

Row = dict[str, Any]


def read_json(source: Source) -> Iterator[Doc]:
    return resolve(_records(source), source.options.offsets, source.on_problem)


def _records(source: Source) -> Iterator[Record]:
    token_rows = TokenRows(source)
    textless, found = [], False
    for line, row in json_rows(source):
        try:
            record = _record(_as_object(row), source, line, token_rows)
        except msgspec.ValidationError as error:
            raise source.error(line, f"{error}. Correct the row or remove it.") from None
        if record is None:
            textless.append((line, list(row)))
        elif isinstance(row, dict) and row.get("answer") in ("reject", "ignore"):
            message = f"The row's answer is {row['answer']!r}, so it was left out."
            source.report("skipped row", line, message)
        else:
            found = True
            if record.doc.meta:
                check_nesting(record.doc.meta, source, line)
            yield record
        # One row with no text is a flaw, but a file of them is in a layout that is not known.
        if found:
            for number, _ in textless:
                source.report("skipped row", number, "The row has no text, so it was left out.")
            textless.clear()
        elif len(textless) > 100:
            break
    if textless:
        line, keys = textless[0]
        message = f'The row has the keys {excerpt(keys)}, but no text. Put it under "text".'
        raise source.error(line, message)


def _as_object(row: Any) -> Row:
    match row:
        case dict():
            return row
        case [str(text), dict(annotations)]:  # spaCy's training pairs.
            return {**annotations, "text": text}
    raise msgspec.ValidationError(f'A row must be an object with "text", not {excerpt(row)}')


def _record(row: Row, source: Source, line: int, token_rows: TokenRows) -> Record | None:
    if isinstance(row.get("data"), dict):
        row = _flatten_task(row, source, line)
    rest = dict(row)
    read = token_rows.read(rest, line)
    mentions: list[Mention] = []
    expected: Sequence[str] = ("exclusive",)
    if read is not None:
        text, spans, entities = read
    else:
        key = next((key for key in TEXT_KEYS if isinstance(row.get(key), str)), None)
        if key is None:
            return None
        text, entities = rest.pop(key), []
        spans = _token_spans(rest, text)
        mentions, expected = _mentions(rest)
        if row.get("offsets") == "exclusive":
            expected = ("exclusive",)
    if source.options.tag_column == "words":
        if spans is None:
            raise source.error(line, "The row has no tokens for --tag-column words to use.")
        entities, mentions = tokens.word_entities(text, spans), []
    for mention in mentions:
        if "value" in mention.details:
            check_nesting(mention.details["value"], source, line)
    columns = _columns(rest, spans)
    identifier = rest.pop("id") if type(rest.get("id")) in (str, int) else None
    meta = rest.pop("meta") if isinstance(rest.get("meta"), dict) else {}
    meta |= {key: value for key, value in rest.items() if key not in _BOOKKEEPING}
    if meta.get("Comments") == []:
        del meta["Comments"]
    doc = Doc(text, entities, identifier, spans, meta or None, columns, source.origin(line))
    return Record(doc, mentions, expected)


def _mentions(row: Row) -> tuple[list[Mention], Sequence[str]]:
    """Takes the entities out of a row. A `label` that is the class of the whole text stays."""
    mentions: list[Mention] = []
    expected: Sequence[str] = ("exclusive",)
    for key in _ENTITY_KEYS:
        value = row.get(key)
        if isinstance(value, dict) and key in ("label", "labels"):
            mentions += _cluener(value)
            expected = ("inclusive",)
        elif isinstance(value, dict) and key == "spans":  # spaCy's span groups.
            groups = msgspec.convert(value, dict[str, list[Row]])
            mentions += [m for group in groups.values() for s in group for m in _spelled_out(s)[0]]
        elif isinstance(value, list) and (key == "entities" or not all(map(_is_scalar, value))):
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
    details = {
        key: msgspec.convert(item[key], kind)
        for key, kind in _DETAILS.items()
        if item.get(key) is not None and (kind is not str or item[key])
    }
    expected = _OFFSET_KEYS[keys or ("start", "end")]
    return [Mention(spans, label, quote or None, details) for label in labels], expected


def _span(start: Any, end: Any) -> Span:
    try:
        return msgspec.convert((start, end), Span, strict=False)
    except msgspec.ValidationError:
        message = f"Offsets must be whole numbers, not {excerpt(start)} and {excerpt(end)}"
        raise msgspec.ValidationError(message) from None


def _label(label: Any) -> str:
    if not isinstance(label, str) or not label.strip():
        raise msgspec.ValidationError(f"An entity's label must be a name, not {excerpt(label)}")
    return label.strip()


def _token_spans(row: Row, text: str) -> tuple[Span, ...] | None:
    """Tokens as pairs of offsets, as Prodigy's and spaCy's objects, or as words."""
    given = row.get("tokens")
    if not isinstance(given, list):
        return None
    if given and all(isinstance(token, str) and token for token in given):
        aligned = tokens.align_words(given, text)
        if aligned is None:
            return None
        given = aligned[1]
    del row["tokens"]
    pairs = [(t.get("start"), t.get("end")) if isinstance(t, dict) else t for t in given]
    spans = msgspec.convert(pairs, tuple[Span, ...])
    reached = 0
    for start, end in spans:
        if not reached <= start < end <= len(text):
            message = f"The token [{start}, {end}) is empty, out of order or outside the text"
            raise msgspec.ValidationError(message)
        reached = end
    return spans


def _columns(row: Row, spans: Sequence[Span] | None) -> tuple[tuple[str, ...], ...] | None:
    if spans is None or row.get("columns") is None:
        return None
    columns = msgspec.convert(row.pop("columns"), tuple[tuple[str, ...], ...])
    if any(len(column) != len(spans) for column in columns):
        raise msgspec.ValidationError(f'Each of "columns" needs {len(spans)} values, one a token')
    return columns


def _flatten_task(task: Row, source: Source, line: int) -> Row:
    """A Label Studio task as a row with text and entities."""
    data = dict(task["data"])
    done = msgspec.convert(task.get("annotations") or task.get("completions") or [], list[Row])
    done = [each for each in done if not each.get("was_cancelled")]
    if len(done) > 1:
        message = f"Task {task.get('id')} has {len(done)} annotations, and only one was read: "
        source.report("several annotations", line, message + "the ground truth, or else the last.")
    chosen = [each for each in done if each.get("ground_truth")] or done
    if not chosen and task.get("predictions"):
        chosen = [each for each in task["predictions"] if isinstance(each, dict)]
        if chosen:
            message = f"Task {task.get('id')} has no annotation, so its prediction was read."
            source.report("unannotated row", line, message)
    results = msgspec.convert(chosen[-1].get("result") or [], list[Row]) if chosen else []
    entities = [
        {"score": result.get("score"), **result["value"]}
        for result in results
        if isinstance(result.get("value"), dict) and "labels" in result["value"]
    ]
    if not isinstance(data.get("text"), str):
        strings = [key for key, value in data.items() if isinstance(value, str)]
        named = [key for key in strings if any(key == each.get("to_name") for each in results)]
        if len(named or strings) == 1:
            data["text"] = data.pop((named or strings)[0])
    return {"id": task.get("id"), **data, "entities": entities}
