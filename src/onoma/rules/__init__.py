"""Dictionaries, patterns and block lists, alone or beside a model. See docs/rules.md."""

from onoma.rules.engine import Rules, read_rules
from onoma.rules.pack import Pack

__all__ = ["Pack", "Rules", "read_rules"]
