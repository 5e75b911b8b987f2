"""From a rules file to a `Book`. Whatever is wrong is refused here, with its line."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from onoma.doc import MODEL, SHORT_FORM
from onoma.errors import OnomaError
from onoma.formats.sheets import trimmed
from onoma.formats.source import excerpt
from onoma.paths import StrPath
from onoma.rules.book import ANY, Book, Entries, Group, Options, Rule
from onoma.rules.contexts import Context, Contexts
from onoma.rules.entries import entry_fault, read_entries
from onoma.rules.pack import Pack
from onoma.rules.patterns import MAX_SIZE, compile_pattern
from onoma.rules.tables import Table, choices, read_table
from onoma.rules.values import validators

_Label = Annotated[str, Meta(pattern=r"^\S(.*\S)?$")]
_Labels = _Label | Annotated[list[_Label], Meta(min_length=1)]
_LABELS = "a label in quotes, or a list of them"
_TERM = re.compile(r"\{\{([^\W\d][\w-]*)\}\}")
_REFERENCE = re.compile(r"\\[g\d]|\(\?(?:P[=>]|[&(\d])")

_MATCHING = ("ignore_case", "ignore_width", "ignore_spaces", "whole_words")
_MERGING = ("certain", "priority", "validator", "keep_invalid")
_KEYS = {
    "dictionary": ("name", "label", "entries", "file", *_MATCHING, *_MERGING),
    "pattern": ("name", "label", "regex", "group", "groups", "timeout", *_MATCHING, *_MERGING),
    "block": ("name", "label", "entries", "file", "regex", "group", "timeout", *_MATCHING),
}
_OPTIONS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys((*_MATCHING, "certain", "keep_invalid"), (bool, "")),
    "priority": (Annotated[int, Meta(ge=-(10**6), le=10**6)], "a whole number up to a million"),
    "validator": (str, ""),
    "timeout": (Annotated[float, Meta(gt=0, le=3600)], "a number of seconds, at most 3600"),
}


def read_book(path: StrPath, pack: Pack | None = None) -> Book:
    """With a `pack`, the file may name that pack's validators."""
    top = read_table(Path(path))
    top.allow((*_KEYS, "context", "defaults", "terms", "layers", "values", "short_forms"))
    if not top.items:
        raise top.error("", "The file has no rules. Add a [[dictionary]] or a [[pattern]].")
    reader = _Reader(top, validators(pack))
    tables = [(table, kind) for kind in _KEYS for table in top.tables(kind)]
    tables.sort(key=lambda pair: pair[0].line())
    values = top.table("values")
    short = top.get("short_forms", bool | list[_Label], False, "true, or a list of labels")
    return Book(
        tuple(reader.rule(table, kind) for table, kind in tables),
        tuple(map(reader.context, top.tables("context"))),
        _layers(top.table("layers")),
        {label: reader.validator(values, label) for label in values.items},
        (ANY,) if short is True else tuple(short or ()),
        pack.name if pack else None,
    )


class _Reader:
    def __init__(self, top: Table, validators: Collection[str]) -> None:
        self._validators = validators
        defaults, terms = top.table("defaults"), top.table("terms")
        defaults.allow(_OPTIONS)
        self._defaults = self._options(defaults, Options())
        self._terms: dict[str, str] = {}
        for name in terms.items:
            self._terms[name] = self._term(terms, name)

    def rule(self, table: Table, kind: str) -> Rule:
        table.allow(_KEYS[kind])
        place, blocks = f"{table.path}:{table.line()}", kind == "block"
        name = _name(table)
        options = self._options(table, self._defaults)
        labels = _labels(table, "label") or (ANY,) * blocks
        rule = Rule(name, place, replace(options, validator=None) if blocks else options, blocks)
        if "regex" in table.items:
            rule = self._with_regex(rule, table, labels)
        rule = replace(rule, entries=tuple(_entries(table, labels)))
        if not (rule.regex or rule.entries):
            needed = " or ".join(key for key in ("entries", "file", "regex") if key in _KEYS[kind])
            raise table.error("", f"This [[{kind}]] has nothing to match. Give it {needed}.")
        return rule

    def context(self, table: Table) -> Context:
        table.allow(("name", "label", "regex", "header"))
        if "label" not in table.items or "regex" not in table.items:
            raise table.error("", "A [[context]] needs a label and a regex.")
        sources = {k: self._expanded(table, k) for k in ("regex", "header") if k in table.items}
        for key, source in sources.items():
            _compiled(source, Options(), table, key)
        context = Context(_name(table), table.get("label", _Label, wanted="one label"), **sources)
        try:
            Contexts([context])
        except OnomaError as error:
            raise table.error("regex", str(error)) from None
        return context

    def validator(self, table: Table, key: str) -> str:
        name: str = table.get(key, str)
        if name not in self._validators:
            raise table.error(
                key, f"There is no validator {name!r}. {choices(name, self._validators)}"
            )
        return name

    def _options(self, table: Table, defaults: Options) -> Options:
        if "validator" in table.items:
            self.validator(table, "validator")
        given = {
            key: table.get(key, kind, wanted=wanted)
            for key, (kind, wanted) in _OPTIONS.items()
            if key in table.items
        }
        return replace(defaults, **given)

    def _with_regex(self, rule: Rule, table: Table, labels: tuple[str, ...]) -> Rule:
        source = self._expanded(table, "regex")
        pattern = _compiled(source, rule.options, table, "regex")
        key = "groups" if "groups" in table.items else "group"
        if key == "groups" and (labels or "group" in table.items):
            raise table.error(key, "groups takes the place of label and group. Remove those.")
        if key == "groups":
            groups = table.table(key)
            wanted = {name: _labels(groups, name) for name in groups.items}
        else:
            wanted = {str(table.get(key, int | str, 0, "a group's number or name")): labels}
        if not (wanted and all(wanted.values())):
            raise table.error("", 'The pattern has no label. Add one, as in label = "DATE".')
        numbers = {str(number): number for number in range(pattern.groups + 1)} | pattern.groupindex
        for name in wanted:
            if name not in numbers:
                raise table.error(key, f"The regex has no group {name!r}. {choices(name, numbers)}")
        chosen = tuple(Group(labels, numbers[name]) for name, labels in wanted.items())
        return replace(rule, regex=source, groups=chosen)

    def _term(self, terms: Table, name: str) -> str:
        value = terms.get(name, str | list[str] | dict, None, "a regex, a list, or { file = ... }")
        if isinstance(value, str):
            source = self._expanded(terms, name)
            if not _REFERENCE.search(source):  # That may be to a group of the rule's.
                _compiled(source, Options(), terms, name)
            return source
        if isinstance(value, dict):
            terms.table(name).allow(["file"])
            value = [text for part in _entries(terms.table(name), (ANY,)) for text in part.texts]
        if not (value and all(map(str.strip, value))):
            raise terms.error(name, f"The term {name!r} is empty, or has an empty entry.")
        ranked = sorted(value, key=len, reverse=True)
        return "|".join(r"\s*".join(map(re.escape, text.split())) for text in ranked)

    def _expanded(self, table: Table, key: str) -> str:
        source: str = table.get(key, str)
        names = _TERM.findall(source)
        for name in names:
            if name not in self._terms:
                message = f"There is no term {name!r} above this. {choices(name, self._terms)}"
                raise table.error(key, message)
        if len(source) + sum(len(self._terms[name]) for name in names) > MAX_SIZE:
            message = f"With its terms, the regex exceeds the limit of {MAX_SIZE:,} characters."
            raise table.error(key, f"{message} Use a dictionary for long lists.")
        return _TERM.sub(lambda found: f"(?:{self._terms[found[1]]})", source)


def _compiled(source: str, options: Options, table: Table, key: str) -> Any:
    try:
        return compile_pattern(source, options)
    except ValueError as error:
        shown = excerpt(table.items[key]).replace("\\\\", "\\")
        raise table.error(key, f"The regex {shown} cannot be used: {error}. Correct it.") from None


def _name(table: Table) -> str:
    name: str = table.get("name", str) or f"{table.path.name}:{table.line()}"
    if name in (MODEL, SHORT_FORM):
        raise table.error("name", f"Onoma uses {name!r} as a source. Choose another name.")
    return name


def _labels(table: Table, key: str) -> tuple[str, ...]:
    labels = table.get(key, _Labels, [], _LABELS)
    return (labels,) if isinstance(labels, str) else tuple(dict.fromkeys(labels))


def _layers(table: Table) -> dict[str, str]:
    layers: dict[str, str] = {}
    for name in table.items:
        for label in _labels(table, name):
            if layers.setdefault(label, name) != name:
                message = f"{label} is in the layer {layers[label]!r} too. Keep it in one."
                raise table.error(name, message)
    return layers


def _entries(table: Table, labels: tuple[str, ...]) -> list[Entries]:
    found = []
    wanted = 'a list of strings, or a table such as { NYC = "New York" }'
    if given := table.get("entries", list[str] | dict[str, str | bool | int | float], None, wanted):
        if not labels:
            raise table.error("", 'The dictionary has no label. Add one, as in label = "ORG".')
        pairs = given if isinstance(given, dict) else dict.fromkeys(given)
        texts = list(map(trimmed, pairs))
        for text in texts:
            if fault := entry_fault(text):
                raise table.error("entries", f"The list, at {excerpt(text)}, {fault}. Remove it.")
        found.append(Entries(labels, texts, list(given.values()) if pairs is given else []))
    names = table.get("file", str | list[str], [], "a path in quotes, or a list of them")
    for name in [names] if isinstance(names, str) else names:
        path = table.path.parent / name.replace("\\", "/")
        if not path.is_file():
            message = f"There is no file {str(path)!r}. A path starts from the rules file's folder."
            raise table.error("file", message)
        try:
            found += read_entries(path, labels)
        except OnomaError as error:
            raise OnomaError(f"{error} ({table.path}:{table.line('file')} names it.)") from None
    return found
