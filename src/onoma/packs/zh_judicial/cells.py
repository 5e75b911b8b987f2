"""The model reads a table's row as one text, and may run a name on from the cell before."""

import re

from msgspec.structs import replace

from onoma.doc import MODEL, Doc, Entity

_WALL = re.compile(r"[\t|｜]")
_CELL = re.compile(r"[^\s|｜](?:[^\t|｜]*[^\s|｜])?")


def within_cells(doc: Doc) -> Doc:
    if not _WALL.search(doc.text):
        return doc
    return replace(doc, entities=[piece for entity in doc.entities for piece in _pieces(entity)])


def _pieces(entity: Entity) -> list[Entity]:
    """Each cell of a person is one. Other names say what they are at their end, so that stays."""
    if entity.source != MODEL or not _WALL.search(entity.text):
        return [entity]
    pieces = [
        replace(entity, start=entity.start + at.start(), end=entity.start + at.end(), text=at[0])
        for at in _CELL.finditer(entity.text)
    ]
    return pieces if entity.label == "PERSON" else pieces[-1:]
