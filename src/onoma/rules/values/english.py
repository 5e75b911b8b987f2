"""Dates and amounts in English, rewritten in digits for the readers of those."""

import re
from decimal import Decimal

from onoma.rules.values import amounts
from onoma.text.times import iso_time

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DAY = r"(?P<{}>\d\d?)(?:st|nd|rd|th)?"
_WORDED = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?:the )?"
    rf"(?:{_DAY.format('before')}(?: of |[ -])?)?(?P<month>[a-z]{{3,9}})\.?"
    rf"(?: {_DAY.format('after')})?(?:,?[ -](?P<year>\d{{4}}))?",
    re.ASCII,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", re.ASCII)
_CLOCK = re.compile(
    r",?(?: at)? (\d\d?)(?=:| ?[ap])((?::\d\d){0,2})(?: ?([ap])\.?m\.?)?$", re.ASCII
)
_CURRENCY = r"(?:(?:us|hk|[acs])?\$|[€£¥]|usd|eur|gbp|jpy|cny|rmb|dollars?|euros?|pounds?|yuan|yen)"
_SCALES = {"thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "bn": 9, "trillion": 12}
_AMOUNT = re.compile(
    rf"{_CURRENCY}? ?(\d{{1,3}}(?:,\d{{3}}){{1,9}}|\d{{1,30}})(\.\d{{1,30}})?"
    rf" ?({'|'.join(_SCALES)})? ?{_CURRENCY}?",
    re.ASCII,
)


def date(text: str) -> str | None:
    """In either language. 01/02/2024 could be two dates, so it has no value."""
    day, clock = text.lower(), ""
    if found := _CLOCK.search(day):
        hour = int(found[1])
        if found[3]:
            hour = hour % 12 + 12 * (found[3] == "p") if 1 <= hour <= 12 else 99
        day, clock = day[: found.start()], f" {hour}{found[2] or ':00'}"
    if found := _YEAR_LAST.fullmatch(day):
        small, large = sorted((int(found[1]), int(found[3])))
        return (
            iso_time(f"{found[4]}-{small}-{large}{clock}") if large > 12 or small == large else None
        )
    if (found := _WORDED.fullmatch(day)) and not (found["before"] and found["after"]):
        months = [n for n, name in enumerate(_MONTHS, 1) if name.startswith(found["month"])]
        year, number = found["year"], found["before"] or found["after"]
        if not (months and (year or number)):
            return None
        return iso_time(
            f"{year}年" * bool(year) + f"{months[0]}月" + f"{number}日" * bool(number) + clock
        )
    return iso_time(day + clock) if clock else iso_time(text)


def amount(text: str) -> int | float | None:
    """In either language."""
    found = _AMOUNT.fullmatch(text.lower())
    if not found:
        return amounts.amount(text)
    total = Decimal(found[1].replace(",", "") + (found[2] or "")).scaleb(_SCALES.get(found[3], 0))
    return int(total) if total == total.to_integral_value() else float(total)
