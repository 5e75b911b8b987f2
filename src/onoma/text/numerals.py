"""Numbers in Arabic digits, in Chinese numerals, or in a mixture such as 3万5千."""

import re
from decimal import Decimal

DIGITS = "〇○零Ο◯Oo一二三四五六七八九"
"""Those that spell a year or a decimal part. People type many circles for zero."""

_AS_ARABIC = str.maketrans(DIGITS + "壹贰叁肆伍陆柒捌玖", "0000000123456789123456789")
_VARIANTS = str.maketrans(
    {"〇": "零", "○": "零", "貳": "贰", "參": "叁", "陸": "陆", "萬": "万", "億": "亿"}
    | {"廿": "二十", "卅": "三十"}
)
_SCALED = re.compile(r"([0-9]+(?:\.[0-9]+)?)([十百千]?万?亿?)")
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DECIMAL = re.compile(f"(.+)点([{DIGITS}]+)(万?亿?)")
_LONGEST = 40


def digit_by_digit(text: str) -> str:
    """二〇二三 as 2023."""
    return text.translate(_AS_ARABIC)


def number(text: str) -> Decimal | None:
    """None for what is not one number, such as 三四万."""
    if len(text) > _LONGEST:
        return None
    text = text.translate(_VARIANTS)
    if (match := _DECIMAL.fullmatch(text)) and (whole := number(match[1])) is not None:
        text = f"{whole}.{digit_by_digit(match[2])}{match[3]}"
    if match := _SCALED.fullmatch(text):
        value = Decimal(match[1])
        for scale in match[2]:
            value *= _SCALES[scale]
        return value
    # Two digits in a row give a rough range, which cn2an would read as one number.
    if not text or re.search("[一二两三四五六七八九]{2}", text):
        return None
    from cn2an import cn2an  # It takes 0.1 s to import.

    try:
        return Decimal(str(cn2an(text, "smart")))
    except (ValueError, KeyError):
        return None
