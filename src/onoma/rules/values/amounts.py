"""Amounts of money as numbers."""

import re
from decimal import Decimal

from onoma.text.numerals import number

CURRENCIES = (
    *("美元", "美金", "欧元", "日元", "港元", "港币", "英镑", "韩元", "澳元", "加元", "新元"),
    *("新加坡元", "澳门元", "新台币", "台币", "瑞士法郎", "法郎", "卢布", "泰铢", "越南盾"),
)

_DIGIT = "[0-9一二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
_AMOUNT = re.compile(
    r"(?:人民币|RMB|CNY|[¥$€£])?(?P<whole>.*?)"
    f"(?:{'|'.join(CURRENCIES)}|[元圆]|块钱?)?"
    f"(?:零?(?P<tenths>{_DIGIT})[角毛])?(?:零?(?P<hundredths>{_DIGIT})分)?[整正]?"
)
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_ROUGH = str.maketrans("", "", " 余多")
_LONGEST = 80


def amount(text: str) -> int | float | None:
    """In whole units of its currency: 17.4万元 is 174000. 95万余元 gives its floor, 950000."""
    match = len(text) <= _LONGEST and _AMOUNT.fullmatch(_THOUSANDS.sub("", text.translate(_ROUGH)))
    if not match or not any(match.groups()):
        return None
    total = Decimal(0)
    for digits, places in zip(match.groups(), range(3), strict=True):
        if (part := number(digits or "0")) is None:
            return None
        total += part.scaleb(-places)
    return int(total) if total == total.to_integral_value() else float(total)
