"""Sorting the entities of a court document into its hearings.

A new hearing begins where a field that a hearing has only once comes again.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from onoma.doc import Doc
from onoma.formats.hearing_fields import DAY, OTHERS, ROLES, Field, fields, plain_text
from onoma.text.times import CLOCK, iso_clock

Row = dict[str, str | list[str] | None]

NAMES = (*ROLES.values(), OTHERS)
COLUMNS = ("court", "case_no", "cause", "time", "venue", *NAMES, "change", "passage")

_PARTIES = NAMES[1:]
_ONCE = ("court", "case_no", "time", "venue", DAY)
_BRINGING = ("plaintiffs", "appellants", "applicants", "prosecutors")
_PASSAGE = 500

_JUDGMENT = re.compile(
    r"[判裁]\s*[决定]\s*如\s*下|本\s*院\s*认\s*为|审\s*理\s*(?:查\s*明|终\s*结)|裁判理由"
)
_NOTICE = re.compile(
    r"(?<![约规确认指商])定于[^。]{0,60}开庭|现(?:依法)?(?:向你.{0,2})?公告送达|开庭公告"
)
_UNIT_END = re.compile(r"(?<![:：])(?<![:：]\r)\n|[。；;]|案[，,、]")
_INTRODUCTION = re.compile("下列|以下|如下")
_UNSET = re.compile("期满|届满|另行通知|待定")
_CANCELLED = re.compile("取消(?:开庭|庭审|本次|该次)|(?:开庭|庭审|现|故)予?以?取消|不再开庭")
_MOVED = re.compile("(?<!顺)[改延]期|推迟|原定[^。]*(?:改[为至到在]|变更)")


class _Group:
    """Some fields in a row, and the last one in each column."""

    def __init__(self, own: Sequence[Field] = ()) -> None:
        self.fields = list(own)
        self.last = {field.column: field for field in own}

    def add(self, field: Field) -> None:
        self.fields.append(field)
        self.last[field.column] = field

    def texts(self, *columns: str) -> list[str]:
        return list(dict.fromkeys(f.text for f in self.fields if f.column in columns))

    def first(self, column: str) -> Field | None:
        return next((field for field in self.fields if field.column == column), None)

    def has(self, *columns: str) -> bool:
        return any(column in self.last for column in columns)

    @property
    def is_hearing(self) -> bool:
        placed = self.has("venue") + self.has("time") + self.has(OTHERS)
        return placed > 1 or self.has("case_no", "cause", *_PARTIES[:-1])


def hearings(doc: Doc) -> list[Row]:
    """A row for each hearing; one for a judgment; none for a text that names no case."""
    text = doc.text
    if _JUDGMENT.search(text) and not _NOTICE.search(text):
        group = _Group(fields(doc, judgment=True))
        return [_judgment(group, text)] if group.is_hearing else []
    edges = [0, *(match.end() for match in _UNIT_END.finditer(text))]
    groups = _joined(_split(fields(doc, judgment=False), text, edges))
    # A passage starts with its line or sentence, unless the hearing before is in that too.
    starts = [0]
    for before, group in pairwise(groups):
        edge = edges[bisect_right(edges, group.fields[0].start) - 1]
        starts.append(edge if edge >= before.fields[-1].end else group.fields[0].start)
    return _rows(groups, [text[a:b] for a, b in pairwise([*starts, len(text)])])


def _split(found: Sequence[Field], text: str, edges: Sequence[int]) -> Iterator[_Group]:
    group = _Group()
    for field in found:
        if _comes_again(field, group, text):
            own, edge = group.fields, edges[bisect_right(edges, field.start) - 1]
            cut = bisect_right(own, edge - 1, key=lambda field: field.start)
            if cut == 0 or group.last.get(field.column, own[0]).start >= edge:
                cut = len(own)
                while (
                    field.column == "cause"
                    and own[0].column != "cause"
                    and own[cut - 1].column in _PARTIES
                ):
                    cut -= 1
            yield _Group(own[:cut])
            group = _Group(own[cut:])
        group.add(field)
    if group.fields:
        yield group


def _comes_again(field: Field, group: _Group, text: str) -> bool:
    if field.column == DAY:
        return bool(group.fields)
    if not (earlier := group.last.get(field.column)):
        return False
    if field.column == "cause":
        between = text[earlier.end : field.start]
        listed = len(between) <= 3 or field.text.endswith("罪")
        return not listed or bool(re.search("[案\n\t。]", between))
    if field.column in _BRINGING:
        return group.fields[-1].column not in (field.column, OTHERS)
    joined = field.column == "case_no" and text[earlier.end : field.start].strip() in tuple(
        "、及和"
    )
    return field.column in _ONCE and not joined


def _joined(groups: Iterator[_Group]) -> list[_Group]:
    """A title, or a later sentence, often names the same case again."""
    joined: list[_Group] = []
    known: dict[str, set[object]] = {}
    for group in groups:
        facts = _facts(group)
        if not joined or (group.has(DAY) and group.is_hearing) or _differ(known, facts):
            joined.append(group)
            known = facts
            continue
        for field in group.fields:
            if field.column != DAY:  # With no hearing below it, that is the signature's date.
                joined[-1].add(field)
        for name, values in facts.items():
            known[name] |= values
    return joined


def _facts(group: _Group) -> dict[str, set[object]]:
    facts: dict[str, set[object]] = {c: {*group.texts(c)} for c in ("cause", "venue")}
    for column in ("case_no", "time"):
        facts[column] = {str(f.value or f.text) for f in group.fields if f.column == column}
    return facts | {"parties": {*group.texts(*_PARTIES)}}


def _differ(old: dict[str, set[object]], new: dict[str, set[object]]) -> bool:
    clashes = {name for name in old if not (old[name] <= new[name] or new[name] <= old[name])}
    if clashes == {"parties"} and old["parties"] & new["parties"]:
        return any(old[name] and new[name] for name in ("cause", "time", "venue"))
    return bool(clashes)


def _rows(groups: Sequence[_Group], passages: Sequence[str]) -> list[Row]:
    """What a hearing does not give, it shares with those before it or in its sentence."""
    courts = {court for group in groups for court in group.texts("court")}
    court, shared = courts.pop() if len(courts) == 1 else None, dict[str, Field]()
    rows: list[Row] = []
    waiting: list[Row] = []
    for group, passage in zip(groups, passages, strict=False):
        named = next(iter(group.texts("court")), None)
        if named and passage.lstrip().startswith(named):  # A heading.
            court = named
        if _UNSET.search(passage) or "定于" in passage:
            shared = {}
        own = {c: field for c in (DAY, "time", "venue") if (field := group.first(c))}
        shared = {c: f for c, f in shared.items() if c == "venue" or DAY not in own} | own
        introduces = _INTRODUCTION.search(passage) and not group.has("case_no", "cause", *_PARTIES)
        if introduces or not group.is_hearing:
            continue
        row = _row(group, passage) | {"court": named or court}
        row["time"] = _time(shared, passage, inherited="time" not in own)
        row["venue"] = shared["venue"].text if "venue" in shared else None
        if row["time"] or row["venue"] or "。" in passage or passage.rstrip(" ").endswith("\n"):
            for earlier in waiting:
                earlier |= {"time": row["time"], "venue": row["venue"]}
            waiting.clear()
        else:
            waiting.append(row)
        rows.append(row)
    return rows


def _time(shared: dict[str, Field], passage: str, inherited: bool) -> str | None:
    """The hour may stand apart from its date: under another key, or in a row below it."""
    field = shared.get("time") or shared.get(DAY)
    if not field or not isinstance(field.value, str):
        return None
    day, _, hour = field.value.partition("T")
    if (inherited or not hour) and not _UNSET.search(passage) and re.search(r"-\d\d-\d\d$", day):
        apart = CLOCK.search(passage.replace("：", ":"))
        hour = (iso_clock(apart[0]) or "") if apart else hour
    if not hour and field.column == DAY:
        return None
    return f"{day}T{hour}" if hour else day


def _row(group: _Group, passage: str) -> Row:
    row: Row = dict.fromkeys(COLUMNS)
    for column in ("case_no", "cause"):
        row[column] = "；".join(group.texts(column)) or None
    cast = set(group.texts(*ROLES.values()))
    for column in NAMES:
        row[column] = [n for n in group.texts(column) if column != OTHERS or n not in cast]
    words = plain_text(passage)
    row["change"] = (
        "cancelled" if _CANCELLED.search(words) else "moved" if _MOVED.search(words) else None
    )
    shown = " ".join(passage.split())
    row["passage"] = shown if len(shown) <= _PASSAGE else shown[:_PASSAGE] + "…"
    return row


def _judgment(group: _Group, text: str) -> Row:
    """It cites other cases and discusses other charges, so the first of each field counts."""
    row = _row(group, text) | {"change": None}
    for column in ("court", "case_no", "cause", "venue"):
        row[column] = field.text if (field := group.first(column)) else None
    charges = [f.text for f in group.fields if f.column == "cause" and text[f.start - 1] == "犯"]
    row["cause"] = "；".join(dict.fromkeys(charges)) or row["cause"]
    time = group.first("time")
    row["time"] = time.value if time and isinstance(time.value, str) else None
    return row
