"""Dates with or without a clock time, written in Chinese or in digits, as ISO 8601."""

import re
from datetime import date

from onoma.text.numerals import DIGITS, digit_by_digit

_SMALL = f"(?:[0-9]{{1,2}}|[{DIGITS}十廿卅两]{{1,3}})"
_CHINESE_DATE = re.compile(
    f"(?:(?P<year>[0-9{DIGITS}]{{4}})年)?(?P<month>{_SMALL}|元)月份?(?:(?P<day>{_SMALL})[日号])?"
)
_NUMERIC_DATE = re.compile(
    r"(?P<year>[0-9]{4}) ?([-/.]) ?(?P<month>[0-9](?: ?[0-9])?)"
    r"(?: ?\2 ?(?P<day>[0-9](?:[0-9]| [0-9](?![:∶时点]))?)(?![0-9]))?"
)
_COMPACT = re.compile("^([0-9]{4})([0-9]{2})([0-9]{2})(?![0-9])")
_CLOCK = re.compile(
    r"[日T,]?(?:\(?[本下]?(?:星期|周|礼拜)[一二三四五六日天]\)?,?)?"
    r"(?P<period>凌晨|清晨|早晨|早上?|上午|中午|下午|傍晚|晚上|晚间?|深夜|夜间?|夜里)?"
    f"(?:(?P<hour>{_SMALL})(?:[时点]钟?|[:∶](?=[0-9]))"
    f"(?:(?P<part>半|一刻|三刻)|(?P<minute>{_SMALL})分?(?::?(?P<second>{_SMALL})秒?)?)?整?(?P<pm>PM)?(?P<am>AM)?)?"
)
CLOCK = re.compile(
    f"(?:[上中下]午|晚上)? ?(?:(?<![0-9])[0-9]{{1,2}}:[0-9]{{2}}|{_SMALL} ?[时点](?![间期])"
    f"(?: ?{_SMALL} ?分|半|[0-5][05](?![0-9号]))?)"
)
"""Finds an hour in running text."""
_PARTS = {"半": 30, "一刻": 15, "三刻": 45}
_LEAP_YEAR = 2000


def iso_time(text: str) -> str | None:
    """`2019-10`, `2019-10-15` or `2019-10-15T15:00`; `--10-15` where the year is not given.

    None for a date or a time that does not exist.
    """
    text = _COMPACT.sub(r"\1-\2-\3", text.strip())
    if not (match := _NUMERIC_DATE.match(text)):
        text = text.replace(" ", "")
        match = _CHINESE_DATE.match(text)
    if not match:
        return None
    year = int(digit_by_digit(match["year"])) if match["year"] else None
    month, day = _small(match["month"]), _small(match["day"] or "1")
    try:
        date(_LEAP_YEAR if year is None else year, month, day)
    except ValueError:
        return None
    stamp = f"{year:04}-{month:02}" if year else f"--{month:02}"
    rest = text[match.end() :]
    if not match["day"]:
        return None if rest else stamp
    clock = iso_clock(rest)
    return None if clock is None else f"{stamp}-{day:02}{clock and 'T'}{clock}"


def iso_clock(text: str) -> str | None:
    """下午三时半 as `15:30`. Empty if the text gives no hour, and None if it is not a time."""
    match = _CLOCK.fullmatch(text.replace(" ", ""))
    if not match:
        return None
    if not match["hour"]:
        return ""
    period = "下午" if match["pm"] else "凌晨" if match["am"] else match["period"] or ""
    hour = _in_24_hours(_small(match["hour"]), period)
    minute = _PARTS.get(match["part"]) or _small(match["minute"] or "0")
    second = _small(match["second"] or "0")
    if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60):
        return "24:00" if (hour, minute, second) == (24, 0, 0) else None
    return f"{hour:02}:{minute:02}" + (f":{second:02}" if second else "")


def _in_24_hours(hour: int, period: str) -> int:
    if "晚" in period or "夜" in period:
        return hour + 12 if 5 <= hour <= 12 else hour
    if period == "下午":
        return hour + 12 if 1 <= hour < 12 else hour
    if period == "中午":
        return hour + 12 if 1 <= hour <= 3 else hour
    if period == "凌晨" and hour == 12:
        return 0
    return -1 if period and hour > 12 else hour


def _small(text: str) -> int:
    """A number below 100, or -1."""
    text = text.replace(" ", "")
    text = text.replace("元", "一").replace("两", "二").replace("廿", "二十").replace("卅", "三十")
    tens, ten, units = digit_by_digit(text).partition("十")
    if not ten:
        return int(tens)
    if len(tens) > 1 or len(units) > 1 or units == "十":
        return -1
    return 10 * int(tens or 1) + int(units or 0)
