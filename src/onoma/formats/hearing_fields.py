"""Which entities of a court document say something about its hearing, and which do not."""

import re
from typing import NamedTuple

from onoma.doc import SHORT_FORM, Doc, Entity

ROLES = {
    "JUDGE": "judges",
    "PLAINTIFF": "plaintiffs",
    "DEFENDANT": "defendants",
    "APPELLANT": "appellants",
    "APPELLEE": "appellees",
    "APPLICANT": "applicants",
    "RESPONDENT": "respondents",
    "THIRD_PARTY": "third_parties",
    "PROSECUTOR": "prosecutors",
}
OTHERS = "other_parties"
DAY = "day"
"""A date by itself, which may be a heading above hearings that give only their hours."""

_COLUMNS = {"COURT": "court", "CASE_NO": "case_no", "CAUSE": "cause", "VENUE": "venue", **ROLES}
_AROUND, _NEAR = 40, 200
_GAP = re.compile(r"(?<=[^\x00-\x7f])\s+|\s+(?=[^\x00-\x7f])")

# These are searched for in the text before an entity, or matched against the text after it.
_EARLIER = re.compile(
    r"(?:不服|[原一]审(?:法院|案号|为|由|[:：])|原判|执行依据|法律效力的|上诉[于至])"
    r"(?:(?!一案)[^，,。；;])*$"
)
_SERVED = re.compile("送达[^，,。]*$")
_NO_PARTY = re.compile(
    r"(?:书记员|陪审员|助理|代[理表]人|辩护人|经营者|负责人|联系人|管理人|检察员|被害人|证人|曾用名|又名|"
    r"原名称?|简称|作者|来源|供稿|编辑|审核|发布[人单]位?)[:：为】]?$"
)
_SET_FOR = re.compile(
    r"(?:[定将拟]于|(?:开庭|庭审|应到|排期)(?:时间|日期)?|[改延]期?[至到为]|变更为)\W{0,3}$"
)
_KEYED = re.compile(r"(?:时间|日期)\W{0,3}$")
_NOT_SET = re.compile(r"(?:发布|公告|立案|更新|出生|刊登|生于)(?:时间|日期)?\W{0,3}$")
_NOT_SET_AFTER = re.compile(
    r"许|左右|以?前|起|出?生|作者|来源|[，,]?(?:依法)?(?:向本院|作出|立案|受理|裁定|签订|提起)"
)
_HEARD = re.compile(r"[^。；;]{0,16}?(?:开庭|庭审|宣判|听证)(?!公告)")
_FORMER = re.compile(r"原定(?:[^。]{0,400}?)(?=[改延]期?[至到为在于]|变更[为至]|现定于)")
_SAME_ROW = re.compile("[^\n。]*")


class Field(NamedTuple):
    column: str
    start: int
    end: int
    text: str
    """Without the line breaks and spaces of its layout."""
    value: object = None


def fields(doc: Doc, *, judgment: bool) -> list[Field]:
    """In reading order. A judgment tells a whole story, so less of it is taken."""
    text = doc.text
    cast = {(entity.start, entity.end) for entity in doc.entities if entity.label in ROLES}
    full_names = {(e.start, e.end): str(e.value) for e in doc.entities if e.source == SHORT_FORM}
    former = bytearray(len(text))
    for match in _FORMER.finditer(text):
        former[match.start() : match.end()] = b"\1" * len(match[0])
    found, reached, numbered = [], -_NEAR, -_NEAR
    for entity in doc.entities:
        start, end, column = entity.start, entity.end, _COLUMNS.get(entity.label)
        before = "".join(text[max(start - _AROUND, 0) : start].split())
        if entity.label == "TIME" and not former[start]:
            column = _time_column(entity, text, before, judgment)
        elif entity.label in ("PERSON", "ORG") and (start, end) not in cast and not judgment:
            # The later names of a list go the way of its first.
            if start - reached <= 1 or _NO_PARTY.search(before):
                reached = end
            else:
                column = OTHERS
        elif column in ("court", "case_no") and not judgment and _EARLIER.search(before):
            column = None
        elif column == "case_no":
            # The paper that a notice serves may have another number than the case just named.
            column = None if _SERVED.search(before) and start - numbered < _NEAR else column
            numbered = end
        if column:
            name = full_names.get((start, end), entity.text)
            found.append(Field(column, start, end, plain_text(name), entity.value))
    return found


def plain_text(text: str) -> str:
    return " ".join(_GAP.sub("", text).split())


def _time_column(entity: Entity, text: str, before: str, judgment: bool) -> str | None:
    after = "".join(text[entity.end : entity.end + _AROUND].split())
    if _NOT_SET.search(before) or _NOT_SET_AFTER.match(after):
        return None
    if judgment:
        return "time" if _HEARD.match(after) and before.endswith("于") else None
    if re.search("[:：时点]", entity.text) or _SET_FOR.search(before) or _KEYED.search(before):
        return "time"
    rest = _SAME_ROW.match(text, entity.end, entity.end + _AROUND)
    in_table = re.search("[\t|｜]", text[max(entity.start - 2, 0) : entity.end + 2])
    if in_table or (rest and (_HEARD.match(rest[0]) or "庭" in rest[0])):
        return "time"
    starts_line = entity.start < 4 or "\n" in text[entity.start - 4 : entity.start]
    return DAY if starts_line and entity.text[0].isdecimal() else None
