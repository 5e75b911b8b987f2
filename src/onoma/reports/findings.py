"""What `check` found, as text and as data for JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from onoma.doc import Entity
from onoma.errors import Problem
from onoma.evaluation.audit import quote
from onoma.evaluation.summary import Summary
from onoma.evaluation.suspects import Suspect
from onoma.formats.highlight import printable
from onoma.reports.tables import Table
from onoma.reports.terminal import table_lines

SHOWN = 5
"""Problems of one kind, unless all are asked for."""
SHOWN_SUSPECTS = 20
_CONTEXT = 12


class Findings(msgspec.Struct, frozen=True):
    files: list[Summary]
    problems: list[Problem]
    suspects: list[Suspect] | None

    def as_dict(self) -> dict[str, Any]:
        groups = _by_kind(self.problems)
        data = {
            "files": self.files,
            "counts": {kind: len(problems) for kind, problems in groups.items()},
            "problems": self.problems,
        }
        if self.suspects is not None:
            data["suspects"] = [_suspect_dict(suspect) for suspect in self.suspects]
        return dict(msgspec.to_builtins(data))

    def lines(self, everything: bool) -> Iterator[str]:
        for summary in self.files:
            yield from _summary_lines(summary)
            yield ""
        for kind, problems in _by_kind(self.problems).items():
            shown = problems if everything else problems[:SHOWN]
            yield from _section(kind, shown, len(problems))
        if self.suspects:
            likeliest = self.suspects if everything else self.suspects[:SHOWN_SUSPECTS]
            described = [_describe(suspect) for suspect in likeliest]
            yield from _section("Likeliest annotation errors", described, len(self.suspects))
        total = len(self.problems)
        yield f"{total or 'No'} problem{'' if total == 1 else 's'} found."


def _by_kind(problems: list[Problem]) -> dict[str, list[Problem]]:
    groups = defaultdict(list)
    for problem in problems:
        groups[problem.kind].append(problem)
    return groups


def _section(title: str, shown: Sequence[Problem], total: int) -> Iterator[str]:
    yield f"{title} ({total:,})"
    for problem in shown:
        yield f"  {printable(str(problem))}"
    if total > len(shown):
        yield f"  … and {total - len(shown):,} more; --all lists them."
    yield ""


def _summary_lines(summary: Summary) -> Iterator[str]:
    texts = summary.document_lengths
    structures = [f"{n:,} {name.replace('_', '-')}" for name, n in summary.structures.items() if n]
    yield printable(
        f"{summary.path}: {summary.documents:,} documents, {summary.characters:,} characters, "
        f"{summary.entities:,} entities" + (f" ({', '.join(structures)})" if structures else "")
    )
    rows = [
        [
            name,
            *(f"{number:,}" for number in (row.count, row.median, row.longest)),
            row.longest_at.replace(f"{summary.path}:", "line "),
        ]
        for name, row in [*summary.entity_lengths.items(), ("(documents)", texts)]
    ]
    header = ["Label", "Count", "Median length", "Longest", "At"]
    for line in table_lines(Table(header, rows), left=(0, 4)):
        yield f"  {line}"


def _describe(suspect: Suspect) -> Problem:
    mistake = suspect.mistake
    first, text = mistake.entities[0], mistake.doc.text
    context = text[max(0, first.start - _CONTEXT) : first.start + 2 * _CONTEXT]
    message = (
        f"Annotated {_name(mistake.gold)}, but the model has {_name(mistake.predicted)} "
        f"({suspect.confidence:.2f}), in {context!r}."
    )
    return Problem(mistake.kind, message, mistake.doc.place(first))


def _name(entity: Entity | None) -> str:
    return "nothing" if entity is None else f"{entity.label} {quote(entity.text)}"


def _suspect_dict(suspect: Suspect) -> dict[str, Any]:
    problem, mistake = _describe(suspect), suspect.mistake
    return {
        "place": problem.place,
        "message": problem.message,
        "confidence": suspect.confidence,
        "annotated": mistake.gold,
        "suggested": mistake.predicted,
    }
