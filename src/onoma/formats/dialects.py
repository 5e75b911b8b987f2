"""The JSON that each annotation tool and corpus writes, recognised row by row."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from onoma.doc import Doc, Entity, Span
from onoma.errors import OnomaError
from onoma.formats import tokens
from onoma.formats.conventions import CONVENTIONS
from onoma.formats.json_rows import check_nesting, json_rows
from onoma.formats.mentions import Row, take_mentions
from onoma.formats.offsets import Mention, Record, resolve
from onoma.formats.problems import SKIPPED_ROW
from onoma.formats.source import Source, excerpt
from onoma.formats.token_rows import TokenRows

TEXT_KEYS = ("text", "context", "originalText", "content", "sentence", "data")
_BOOKKEEPING = {"_input_hash", "_task_hash", "_session_id", "_view_id"}


class _Native(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    entities: list[Entity]
    id: str | int | None = None
    tokens: tuple[Span, ...] | None = None
    meta: Row | None = None


def read_json(source: Source) -> Iterator[Doc]:
    if source.options.text_key is not None:
        return source.docs(partial(_text_under_key, source), json_rows(source))
    return resolve(_records(source), source.options, source.on_problem)


def _text_under_key(source: Source, numbered: tuple[int, Any]) -> Doc:
    (line, row), key = numbered, source.options.text_key
    if not (isinstance(row, dict) and isinstance(row.get(key), str)):
        raise source.error(line, f"The row has no text under {key!r}. Check --column.")
    check_nesting(row, source, line)
    return Doc(row.pop(key), id=_take_id(row), meta=_meta(row), origin=source.origin(line))


def _take_id(row: Row) -> str | int | None:
    identifier = row.pop("id") if type(row.get("id")) in (str, int) else None
    return None if identifier == "" else identifier


def _records(source: Source) -> Iterator[Record]:
    token_rows = TokenRows(source)
    textless, found = [], False
    for line, row in json_rows(source):
        try:
            record = _native(row, source, line) or _record(
                _as_object(row), source, line, token_rows
            )
            if record and record.doc.meta:
                check_nesting(record.doc.meta, source, line)
        except (msgspec.ValidationError, UnicodeEncodeError) as error:
            source.refuse(source.error(line, f"{error}. Correct the row or remove it."))
            continue
        except OnomaError as error:
            source.refuse(error)
            continue
        if record is None:
            textless.append((line, list(row)))
        elif not source.options.keep_unfinished and (reason := _why_unfinished(row)):
            source.report(SKIPPED_ROW, line, f"{reason}, so it was left out.")
        else:
            found = True
            yield record
        # One row with no text is a flaw, but a file of them is in a layout that is not known.
        if found:
            for number, _ in textless:
                source.report(SKIPPED_ROW, number, "The row has no text, so it was left out.")
            textless.clear()
        elif len(textless) > 100:
            break
    if textless:
        line, keys = textless[0]
        message = f'The row has the keys {excerpt(keys)}, but no text. Put it under "text".'
        raise source.error(line, message)


def _native(row: Any, source: Source, line: int) -> Record | None:
    """A short cut for a flawless row as Onoma writes it, whose quotes leave nothing to work out."""
    if source.options.offsets or source.options.tag_column:
        return None
    try:
        got = msgspec.convert(row, _Native)
        for entity in got.entities:
            label = entity.label
            if not (entity.text and label and label == label.strip() and entity.value is None):
                return None
        _check_tokens(got.tokens or (), got.text)
        origin = source.origin(line)
        doc = Doc(got.text, got.entities, got.id, got.tokens, got.meta or None, None, origin)
    except (msgspec.ValidationError, UnicodeEncodeError, OnomaError):
        return None
    return Record(doc, verified=bool(got.entities))


def _why_unfinished(row: Any) -> str | None:
    """Prodigy and Label Studio export what was rejected, skipped or never reached, too."""
    if not isinstance(row, dict):
        return None
    if ("spans" in row or "_task_hash" in row) and row.get("answer") in ("reject", "ignore"):
        return f"The row's answer is {row['answer']!r}"
    if _is_task(row) and _finished_annotations(row) == []:
        return f"Task {row.get('id')} has no finished annotation"
    return None


def _is_task(row: Row) -> bool:
    return isinstance(row.get("data"), dict) and not isinstance(row.get("text"), str)


def _finished_annotations(task: Row) -> list[Row] | None:
    """None if the task has not been through Label Studio, and so has no list of them."""
    if "annotations" not in task and "completions" not in task:
        return None
    given = msgspec.convert(task.get("annotations") or task.get("completions") or [], list[Row])
    return [each for each in given if not each.get("was_cancelled")]


def _as_object(row: Any) -> Row:
    match row:
        case dict():
            return row
        case [str(text), dict(annotations)]:  # spaCy's training pairs.
            return {**annotations, "text": text}
    raise msgspec.ValidationError(f'A row must be an object with "text", not {excerpt(row)}')


def _record(row: Row, source: Source, line: int, token_rows: TokenRows) -> Record | None:
    if is_task := _is_task(row):
        row = _flatten_task(row, source, line)
    rest = dict(row)
    read = token_rows.read(rest, line)
    spans: tuple[Span, ...] | None
    mentions: list[Mention] = []
    expected: Sequence[str] = ("exclusive",)
    if read is not None:
        text, spans, entities = read
    else:
        key = next((key for key in TEXT_KEYS if isinstance(row.get(key), str)), None)
        if key is None and row.get("text") is not None:
            raise msgspec.ValidationError(f"The text must be a string, not {excerpt(row['text'])}")
        if key is None:
            return None
        text, entities = rest.pop(key), []
        spans = _token_spans(rest, text)
        mentions, expected = take_mentions(rest)
        if is_task:
            expected = ("exclusive", "utf-16")  # Label Studio has counted in both.
    if source.options.tag_column == "words":
        if spans is None:
            raise source.error(line, "The row has no tokens for --tag-column words to use.")
        entities, mentions = tokens.word_entities(text, spans), []
    for mention in mentions:
        if "value" in mention.details:
            check_nesting(mention.details["value"], source, line)
    columns = _columns(rest, spans)
    identifier = _take_id(rest)
    declared = rest.pop("offsets") if rest.get("offsets") in list(CONVENTIONS) else None
    doc = Doc(text, entities, identifier, spans, _meta(rest), columns, source.origin(line))
    return Record(doc, mentions, expected, declared)


def _meta(rest: Row) -> Row | None:
    """All that is left of a row, but for the tools' own bookkeeping."""
    meta = dict(rest.pop("meta")) if isinstance(rest.get("meta"), dict) else {}
    for key, value in rest.items():
        if key not in _BOOKKEEPING and (key, value) not in (("answer", "accept"), ("Comments", [])):
            meta[key] = value
    return meta or None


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
    _check_tokens(spans, text)
    return spans


def _check_tokens(spans: Sequence[Span], text: str) -> None:
    reached, size = 0, len(text)
    for start, end in spans:
        if not reached <= start < end <= size:
            message = f"The token [{start}, {end}) is empty, out of order or outside the text"
            raise msgspec.ValidationError(message)
        reached = end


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
    done = _finished_annotations(task)
    if done and len(done) > 1:
        message = f"Task {task.get('id')} has {len(done)} annotations, and only one was read: "
        source.report("several-annotations", line, message + "the ground truth, or else the last.")
    chosen = [each for each in done or () if each.get("ground_truth")] or done
    if done is None and isinstance(task.get("predictions"), list):
        chosen = [each for each in task["predictions"] if isinstance(each, dict)]
        if chosen:
            message = f"Task {task.get('id')} has no annotation, so its prediction was read."
            source.report("unannotated-row", line, message)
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
    numbered = {"id": task["id"]} if task.get("id") is not None else {}
    return {**numbered, **data, "entities": entities}
