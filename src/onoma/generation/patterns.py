"""Values that are made up: Faker's providers, ranges of numbers, and patterns of both."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import Decimal
from difflib import get_close_matches
from functools import partial
from inspect import signature
from random import Random
from string import ascii_uppercase, digits
from typing import TYPE_CHECKING, Any

from onoma.errors import OnomaError
from onoma.generation.slots import Language, language_of

if TYPE_CHECKING:
    from faker import Faker

Maker = Callable[[], str]

RANGE = re.compile(r"([0-9]{1,18})\s*\.\.\s*([0-9]{1,18})")

_LOCALES = {"Chinese": "zh_CN", "English": "en_US"}
_PLACEHOLDERS = {"#": digits, "%": digits[1:], "?": ascii_uppercase}
_PIECE = re.compile(r"\{\{(?P<field>[^{}]*)\}\}|\\(?P<escaped>\W)|(?P<stray>[\\{}])|.", re.DOTALL)
_PATTERN_HELP = (
    "In a pattern, # is a digit, % a digit from 1 to 9, ? a capital letter, {{city}} a Faker "
    "provider and {{1..12}} a number; a backslash makes one of these signs literal."
)
# Faker's dates end at the present moment by default, which no seed repeats.
_LAST_DATE = datetime(2030, 1, 1, tzinfo=UTC)


def range_maker(text: str, rng: Random) -> Maker:
    """Whole numbers from a range such as `18..90`, ends included. `01..12` pads with zeros."""
    first, last = (part.strip() for part in text.split(".."))
    low, high = int(first), int(last)
    if low > high:
        raise OnomaError(f"The range {text} is empty. Write {last}..{first}.")
    return lambda: str(rng.randint(low, high)).zfill(len(first))


def pattern_maker(pattern: str, language: Language, rng: Random) -> Maker:
    """Values of a pattern. Its own words, if it has any, decide the language of its providers."""
    pieces = list(_PIECE.finditer(pattern))
    words = "".join(piece[0] for piece in pieces if piece["field"] is None)
    language = language_of(words) or language
    parts: list[str | Maker] = []
    for piece in pieces:
        if piece["stray"]:
            fault = f"The pattern '{pattern}' has a stray {piece[0]} at character {piece.end()}"
            raise OnomaError(f"{fault}. {_PATTERN_HELP}")
        if piece["field"] is None:
            choices = _PLACEHOLDERS.get(piece[0])
            parts.append(partial(rng.choice, choices) if choices else piece["escaped"] or piece[0])
        elif RANGE.fullmatch(field := piece["field"].strip()):
            parts.append(range_maker(field, rng))
        else:
            parts.append(provider_maker(field, language, rng))
    if not any(map(callable, parts)):
        raise OnomaError(f"Nothing varies in the pattern '{pattern}'. {_PATTERN_HELP}")
    return lambda: "".join([part if isinstance(part, str) else part() for part in parts]).strip()


def provider_maker(field: str, language: Language, rng: Random) -> Maker:
    """Values of a Faker provider, named as `city` or with a locale, as `city:zh_TW`."""
    name, _, locale = (part.strip() for part in field.partition(":"))
    locale = locale.replace("-", "_") or _LOCALES[language]
    faker = _faker(locale)
    faker.seed_instance(rng.getrandbits(64))
    providers = _providers(faker)
    if name not in providers:
        raise OnomaError(f"Faker has no provider {name!r} for {locale}. {_hint(name, providers)}")
    provider = providers[name]
    if "end_datetime" in signature(provider).parameters:
        provider = partial(provider, end_datetime=_LAST_DATE)

    def make() -> str:
        try:
            value = provider()
        except Exception as error:  # Providers that need arguments or packages fail in many ways.
            raise OnomaError(
                f"Faker's provider {name!r} does not work as a filler ({error}). Choose another."
            ) from None
        if not isinstance(value, str | int | float | Decimal | date):
            raise OnomaError(
                f"Faker's provider {name!r} gives a {type(value).__name__}, not text. "
                "Choose another."
            )
        return " ".join(str(value).split())

    return make


def _faker(locale: str) -> "Faker":
    from faker import Faker
    from faker.config import AVAILABLE_LOCALES

    if locale not in AVAILABLE_LOCALES:
        raise OnomaError(f"Faker has no locale {locale!r}. Try zh_CN, zh_TW, en_US or en_GB.")
    return Faker(locale)


def _providers(faker: "Faker") -> dict[str, Callable[..., Any]]:
    names = {name for provider in faker.providers for name in dir(provider) if name[0] != "_"}
    methods = {name: getattr(faker.factories[0], name, None) for name in sorted(names)}
    return {name: method for name, method in methods.items() if callable(method)}


def _hint(name: str, providers: dict[str, Callable[..., Any]]) -> str:
    for locale in _LOCALES.values():
        if name in _providers(_faker(locale)):
            return f"It has one for {locale}: write {name}:{locale}."
    if close := get_close_matches(name, providers, n=1):
        return f"Did you mean {close[0]!r}?"
    return "Common ones are name, first_name, company, city, address, phone_number and date."
