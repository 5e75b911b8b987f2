"""The parts of a case number, in the national form of 2016 and in the courts' older ones."""

import re

from onoma.text.numerals import digit_by_digit, number

_PROVINCES = "京津冀晋内辽吉黑沪苏浙皖闽赣鲁豫鄂湘粤桂琼渝川黔云藏陕甘青宁新兵军"
_OUTLINE = re.compile(
    r"\W?(?P<year>\w{4})\W?年?度?(?P<middle>.+?)(?P<older>字第?|第)?"
    r"(?P<serial>[0-9]+)(?P<more>(?:[-—、~至][0-9]+)*)号(?:之(?P<part>\w+))?"
)
_NATIONAL = re.compile(
    f"(?P<court>最高法|[{_PROVINCES}](?:[0-9]{{4}}|[0-9]{{2}})?)(?P<type>[\u4e00-\u9fff]{{1,5}})"
)
# The court's abbreviation ends where the kind of case begins.
_OLDER = re.compile(r"(?P<court>.*?)(?P<type>(?:[民刑行执商知破赔仲]|委赔|[初终再]$).*)")
# A page of a PDF may end just before the serial, and the two numbers cannot be told apart.
_PAGE_NUMBER = re.compile(" [0-9]+ [0-9]+ 号")


def case_number(text: str) -> dict[str, str | int] | None:
    """`year`, `court`, `type` and `serial`, and `part` for 之一. None if it has no such parts."""
    if _PAGE_NUMBER.search(text):
        return None
    outline = _OUTLINE.fullmatch(text.replace(" ", ""))
    if not outline or not (year := digit_by_digit(outline["year"])).isdecimal():
        return None
    middle = outline["middle"]
    national = None if "字" in (outline["older"] or "") else _NATIONAL.fullmatch(middle)
    if not (parts := national or (not re.search("[0-9]", middle) and _OLDER.fullmatch(middle))):
        return None
    value: dict[str, str | int] = {"year": int(year), "court": parts["court"]}
    value |= {"type": parts["type"], "serial": int(outline["serial"])}
    if outline["more"]:
        value["serials"] = outline["serial"] + outline["more"]
    if part := number(outline["part"] or ""):
        value["part"] = int(part)
    return value
