"""What a built-in extractor for one domain consists of."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from onoma.doc import Doc

Validator = Callable[[str], object]
"""From an entity's text, in ordinary width with single spaces, to its value; None if invalid."""


class Pack(NamedTuple):
    name: str
    description: str
    rules: Path
    model: Path | None
    validators: Mapping[str, Validator] = {}
    """These join the built-in ones, for the pack's rules and the user's."""
    mend: Callable[[Doc], Doc] | None = None
    """Runs on each document after merging, and before short forms and contexts."""
