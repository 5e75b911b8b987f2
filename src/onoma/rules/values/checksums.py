"""Identifiers with a check digit. Each gives the identifier without separators, or None."""

import re

from onoma.text.times import iso_time


def resident_id(text: str) -> str | None:
    """China's 18-character citizen number (GB 11643), which holds a date of birth."""
    code = _compact(text, r"[1-9]\d{16}[\dX]")
    if not (code and iso_time(f"{code[6:10]}-{code[10:12]}-{code[12:14]}")):
        return None
    total = sum(value * 2**place for place, value in enumerate(reversed(_values(code))))
    return code if total % 11 == 1 else None


def luhn(text: str) -> str | None:
    """Bank cards and IMEIs."""
    code = _compact(text, r"\d{2,40}")
    values = _values(code)
    total = sum(values[-1::-2]) + sum(sum(divmod(2 * value, 10)) for value in values[-2::-2])
    return code if code and total % 10 == 0 else None


def iban(text: str) -> str | None:
    code = _compact(text, r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
    digits = "".join(str(int(sign, 36)) for sign in code[4:] + code[:4])
    return code if code and int(digits) % 97 == 1 else None


def isbn(text: str) -> str | None:
    code = _compact(text, r"97[89]\d{10}|\d{9}[\dX]")
    weights, modulus = ([1, 3] * 7, 10) if len(code) == 13 else (list(range(10, 0, -1)), 11)
    total = sum(weight * value for weight, value in zip(weights, _values(code), strict=False))
    return code if code and total % modulus == 0 else None


def _compact(text: str, shape: str) -> str:
    code = text.replace(" ", "").replace("-", "").upper()
    return code if re.fullmatch(shape, code, re.ASCII) else ""


def _values(code: str) -> list[int]:
    return [10 if sign == "X" else int(sign) for sign in code]
