"""China's unified social credit code (GB 32100-2015)."""

_ALPHABET = "0123456789ABCDEFGHJKLMNPQRTUWXY"
_LENGTH = 18


def credit_code(text: str) -> str | None:
    """The code in capitals and without spaces; None if its check character is wrong."""
    code = text.replace(" ", "").upper()
    if len(code) != _LENGTH or not set(code) <= set(_ALPHABET):
        return None
    total = sum(_ALPHABET.index(sign) * 3**place for place, sign in enumerate(code[:-1]))
    return code if _ALPHABET[-total % len(_ALPHABET)] == code[-1] else None
