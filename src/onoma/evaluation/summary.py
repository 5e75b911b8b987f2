"""What a file of annotations holds: sizes, lengths and labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median_low

import msgspec

from onoma.doc import Doc
from onoma.evaluation.structures import STRUCTURES, is_flat
from onoma.evaluation.token_accuracy import has_plain_tags


class Lengths(msgspec.Struct, frozen=True):
    """In characters."""

    count: int
    median: int
    longest: int
    longest_at: str


class Summary(msgspec.Struct, frozen=True):
    path: str
    documents: int
    characters: int
    entities: int
    labels: dict[str, int]
    structures: dict[str, int]
    plain_tags: bool
    document_lengths: Lengths
    entity_lengths: dict[str, Lengths]


class _Ruler:
    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.longest, self.longest_at = 0, ""

    def lengths(self) -> Lengths:
        return Lengths(
            len(self.sizes), median_low(self.sizes or [0]), self.longest, self.longest_at
        )

    def add(self, size: int, place: str) -> None:
        self.sizes.append(size)
        if size > self.longest:
            self.longest, self.longest_at = size, place


def summarise(path: str, docs: Iterable[Doc]) -> Summary:
    """A repeated entity counts once, as it does in scores."""
    texts = _Ruler()
    by_label: dict[str, _Ruler] = defaultdict(_Ruler)
    structures = Counter(dict.fromkeys(STRUCTURES, 0))
    plain_tags = True
    for doc in docs:
        texts.add(len(doc.text), doc.place())
        entities = list({entity.key: entity for entity in doc.entities}.values())
        for entity in entities:
            size = sum(end - start for start, end in entity.spans)
            by_label[entity.label].add(size, doc.place(entity))
        if not is_flat(entities):
            structures.update({name: len(select(entities)) for name, select in STRUCTURES.items()})
        plain_tags = plain_tags and has_plain_tags(doc)
    lengths = {label: by_label[label].lengths() for label in sorted(by_label)}
    labels = {label: row.count for label, row in lengths.items()}
    return Summary(
        path=path,
        documents=len(texts.sizes),
        characters=sum(texts.sizes),
        entities=sum(labels.values()),
        labels=labels,
        structures=dict(structures),
        plain_tags=plain_tags and bool(labels),
        document_lengths=texts.lengths(),
        entity_lengths=lengths,
    )
