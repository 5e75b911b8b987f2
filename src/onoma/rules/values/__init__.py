"""The built-in validators, which turn an entity's text into its `value`."""

from onoma.rules.pack import Pack, Validator
from onoma.rules.values import checksums, english
from onoma.rules.values.codes import credit_code

_BUILT_IN: dict[str, Validator] = {
    "date": english.date,
    "amount": english.amount,
    "credit_code": credit_code,
    "resident_id": checksums.resident_id,
    "luhn": checksums.luhn,
    "iban": checksums.iban,
    "isbn": checksums.isbn,
}


def validators(pack: Pack | None = None) -> dict[str, Validator]:
    return {**_BUILT_IN, **(pack.validators if pack else {})}
