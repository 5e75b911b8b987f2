"""What every writer is given: where to write, the user's options, and what to do about loss."""

import msgspec

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.formats.source import excerpt


class Target(msgspec.Struct, frozen=True, kw_only=True):
    path: str | None
    on_problem: OnProblem
    allow_loss: bool = False
    scheme: str | None = None
    characters: bool = False
    """Whether columns have a character on each line, whatever the language."""
    keep_text: bool = False
    """Whether columns have each sentence's exact text in a comment above it."""

    def lose(self, doc: Doc, entity: Entity, reason: str, remedy: str = "--to jsonl") -> None:
        """Stops, unless the user has allowed `entity` to be lost."""
        what = f"the {entity.label} entity {excerpt(entity.text)} at [{entity.start}, {entity.end})"
        place = doc.place(entity) or f"In {excerpt(doc.text, 30)}"
        if not self.allow_loss:
            raise OnomaError(
                f"{place}: {reason}, so {what} would be lost. "
                f"Keep it with {remedy}, or accept such losses with --allow-loss."
            )
        self.on_problem(Problem("lost-entity", f"{reason}, so {what} was lost.", place))

    def continuous(self, doc: Doc, holder: str) -> list[Entity]:
        """The entities that are in one piece; the others are lost."""
        for entity in doc.entities:
            if entity.fragments:
                reason = f"{holder} cannot hold a discontinuous entity"
                self.lose(doc, entity, reason, "--to jsonl or --to brat")
        return [entity for entity in doc.entities if not entity.fragments]
