"""Rules as plain data: what a rules file comes to once it is read, and what a model stores."""

from typing import Any

import msgspec
from msgspec.structs import replace

from onoma.rules.contexts import Context

ANY = "*"
"""In place of a label: every label."""


class Options(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    ignore_case: bool = False
    ignore_width: bool = False
    ignore_spaces: bool = False
    whole_words: bool | None = None
    """By default, entries match whole words only and a regex matches anywhere."""
    certain: bool = False
    priority: int = 0
    validator: str | None = None
    keep_invalid: bool = False
    timeout: float = 1.0


class Entries(msgspec.Struct, frozen=True, omit_defaults=True):
    """The strings that give the same labels."""

    labels: tuple[str, ...]
    texts: list[str]
    values: list[Any] = []
    """Empty, or one for each text."""


class Group(msgspec.Struct, frozen=True):
    """A group of a regex, whose captures become entities."""

    labels: tuple[str, ...]
    number: int


class Rule(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    place: str
    options: Options
    blocks: bool = False
    entries: tuple[Entries, ...] = ()
    regex: str = ""
    groups: tuple[Group, ...] = ()


class Book(msgspec.Struct, frozen=True, omit_defaults=True):
    rules: tuple[Rule, ...] = ()
    contexts: tuple[Context, ...] = ()
    layers: dict[str, str] = {}
    """The layer of each label that has one."""
    values: dict[str, str] = {}
    """The validator of each label that has one."""
    short_forms: tuple[str, ...] = ()
    pack: str | None = None

    def over(self, other: "Book") -> "Book":
        """Both books. This one comes first, and wins where they differ."""
        # A model that stores some rules may be given the same file again.
        own = [replace(rule, place="") for rule in self.rules]
        others = [rule for rule in other.rules if replace(rule, place="") not in own]
        return Book(
            (*self.rules, *others),
            tuple(dict.fromkeys(self.contexts + other.contexts)),
            other.layers | self.layers,
            other.values | self.values,
            tuple(dict.fromkeys(self.short_forms + other.short_forms)),
            self.pack or other.pack,
        )
