"""The kinds of problem that commands act on, and errors that reading can go on past."""

import re
from typing import NoReturn

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError, OnProblem, Problem

BAD_OFFSETS = "bad-offsets"
GOLD_AND_PREDICTED = "gold-and-predicted-columns"
ILL_FORMED_TAGS = "ill-formed-tags"
SKIPPED_ROW = "skipped-row"
UNREADABLE_ROW = "unreadable-row"


def stop(problem: Problem) -> NoReturn:
    """The default way to handle an error in a row."""
    raise OnomaError(str(problem)) from None


def as_problem(error: OnomaError, kind: str = UNREADABLE_ROW) -> Problem:
    """An error's `file:line` apart from its message."""
    placed = re.fullmatch(r"(.*?:\d+): (?s:(.*))", str(error))
    return Problem(kind, placed[2], placed[1]) if placed else Problem(kind, str(error))


def with_entities(doc: Doc, entities: list[Entity], on_error: OnProblem) -> Doc:
    """The document with those entities that fit its text. Each of the others is an error."""

    def fits(entity: Entity) -> bool:
        try:
            Doc(doc.text, [entity], origin=doc.origin)
        except OnomaError as error:
            on_error(as_problem(error, BAD_OFFSETS))
            return False
        return True

    def filled(entities: list[Entity]) -> Doc:
        return Doc(doc.text, entities, doc.id, doc.tokens, doc.meta, doc.columns, doc.origin)

    try:
        return filled(entities)
    except OnomaError:
        return filled(list(filter(fits, entities)))
