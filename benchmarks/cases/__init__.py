"""What the suite `features` times: each feature, beside another way to do the same work."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

import onoma
from onoma import Doc

Work = Callable[[], object]
Prepare = Callable[["Sample"], Work]
"""Does what is not to be timed, and gives the rest."""


class Case(NamedTuple):
    name: str
    ours: Prepare
    other_name: str = ""
    other: Prepare | None = None
    is_limit: bool = False
    """Whether the other does only a part of the work that nothing could skip, unlike a peer."""


class Sample:
    """Annotated documents in one language, and a folder for the files that are made of them."""

    def __init__(self, docs: Sequence[Doc], language: str, folder: Path) -> None:
        self.docs, self.language, self.folder = docs, language, folder
        self.texts = [doc.text for doc in docs]
        self.size = sum(map(len, self.texts))
        folder.mkdir()

    def file(self, format: str, name: str = "") -> Path:
        path = self.folder / (name or f"data.{format}")
        if not path.exists():
            onoma.write(self.docs, path, format=format, on_problem=ignore)
        return path

    def lines(self, name: str, lines: Iterable[str]) -> Path:
        path = self.folder / name
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return path

    @cached_property
    def predicted(self) -> list[Doc]:
        """In every fifth entity, the label is wrong."""
        return [
            replace(
                doc,
                entities=[
                    replace(entity, label="ORG" if entity.start % 5 else "PER", score=0.5)
                    if (number + entity.end) % 5 == 0
                    else entity
                    for entity in doc.entities
                ],
            )
            for number, doc in enumerate(self.docs)
        ]

    @cached_property
    def for_spacy(self) -> list[Any]:
        from benchmarks.peers.spacy_pipeline import gold_spans, tokenised

        pipeline = blank_spacy(self.language)
        docs = [tokenised(pipeline, doc) for doc in self.docs]
        for tokens, doc in zip(docs, self.docs, strict=True):
            tokens.ents = gold_spans(tokens, doc)
        return docs


def as_one(docs: Sequence[Doc]) -> Doc:
    """Time that grows too fast shows in one long document, and not in many short ones."""
    starts = accumulate((len(doc.text) + 1 for doc in docs), initial=0)
    placed = list(zip(starts, docs, strict=False))
    return Doc(
        " ".join(doc.text for doc in docs),
        [replace(e, start=at + e.start, end=at + e.end) for at, d in placed for e in d.entities],
        tokens=[(at + start, at + end) for at, d in placed for start, end in d.tokens or ()],
    )


def blank_spacy(language: str) -> Any:
    import spacy

    return spacy.blank(language)


def ignore(problem: object) -> None:
    pass
