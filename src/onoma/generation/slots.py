"""What a marked span asks of the value that takes its place."""

import re
from typing import Literal, NamedTuple

from onoma.doc import Doc, Entity

Language = Literal["Chinese", "English"]

HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HAN = re.compile(f"[{HAN}]")
_LETTER = re.compile(r"[^\W\d_]")


class Slot(NamedTuple):
    """Spans that draw on the same values. A Chinese name should not replace an English one."""

    label: str
    language: Language


def slot_of(entity: Entity, doc: Doc) -> Slot:
    """An entity without letters, such as a telephone number, has its sentence's language."""
    return Slot(entity.label, language_of(entity.text) or language_of(doc.text) or "English")


def language_of(text: str) -> Language | None:
    """Any script but Han counts as English. Text without letters suits both languages."""
    if _HAN.search(text):
        return "Chinese"
    return "English" if _LETTER.search(text) else None
