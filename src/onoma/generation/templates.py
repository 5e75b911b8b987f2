"""Filling marked-up sentences with values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from random import Random
from typing import TypeVar

import msgspec

from onoma.doc import Doc, Entity, Span
from onoma.errors import OnomaError, OnProblem, Problem, warn
from onoma.formats.splits import plain_text
from onoma.generation.fillers import Filler, Stock, suggestion, take_stock
from onoma.generation.replacing import replace_spans
from onoma.generation.slots import Slot, slot_of
from onoma.generation.splitting import TRAIN, quota, split_templates, split_values

MAX_COUNT = 1_000_000
"""Training sentences in one run."""

_TRIES = 50
_Card = TypeVar("_Card")


class _Blank(msgspec.Struct, frozen=True):
    span: Span
    slot: Slot
    example: str


class _Template(msgspec.Struct, frozen=True):
    doc: Doc
    blanks: Sequence[_Blank]


def generate(
    templates: Iterable[Doc],
    fillers: Sequence[Filler] = (),
    *,
    count: int = 1000,
    held_out: Sequence[str] = (),
    share: float = 0.15,
    seed: int = 0,
    on_problem: OnProblem = warn,
    on_progress: Callable[[int], None] = lambda done: None,
) -> dict[str, list[Doc]]:
    """`count` documents under "train", and `share` as many under each name in `held_out`.

    The innermost entities of a template are its slots. Without fillers, each takes the values
    marked with its label in any template. No two splits share a template or a value.
    """
    if not 1 <= count <= MAX_COUNT:
        raise OnomaError(f"The count is {count:,}. It must be from 1 to {MAX_COUNT:,}.")
    if held_out and not 0 < share * len(held_out) <= 0.8:
        raise OnomaError(
            f"The share to hold out is {share}. It must be above 0 and at most "
            f"{0.8 / len(held_out):.2g}, which leaves a fifth for training."
        )
    rng = Random(seed)
    filled = {filler.label for filler in fillers}
    parsed = [_parse(doc, filled) for doc in templates if doc.text.strip()]
    _check_labels(parsed, fillers, on_problem)
    marked: dict[Slot, list[str]] = defaultdict(list)
    for template in parsed:
        for blank in template.blanks:
            marked[blank.slot].append(blank.example)
    stock = take_stock(marked, fillers, 2 * count, rng)

    shares = _share_out(parsed, held_out, share, rng, on_problem)
    owners = split_values([v for lists in stock.values() for v in lists], held_out, share, rng)
    writers = {split: _Writer(split, own, stock, owners, rng) for split, own in shares.items()}
    splits: dict[str, list[Doc]] = {split: [] for split in writers}
    for split, writer in writers.items():
        for done in range(count if split == TRAIN else quota(count, share)):
            splits[split].append(writer.write())
            if done % 1000 == 0:
                on_progress(len(splits[TRAIN]))
    return splits


def _parse(doc: Doc, filled: set[str]) -> _Template:
    doc = Doc(doc.text, doc.entities, origin=doc.origin)
    groups = [list(same) for _, same in groupby(doc.entities, lambda e: (e.start, e.end))]
    blanks, open_ends = [], [len(doc.text)]
    for same, following in pairwise([*groups, [Entity(len(doc.text), 0, "")]]):
        # Of two labels on one span, the one that has a filler fills it.
        entity = next((entity for entity in same if entity.label in filled), same[0])
        while open_ends[-1] <= entity.start:
            open_ends.pop()
        if entity.end > open_ends[-1] or any(entity.fragments for entity in same):
            raise OnomaError(
                f"{_place(doc)}The entity {entity.text!r} has fragments or crosses another, so it "
                "cannot be a slot. To make more of a corpus, swap its entities (--swap)."
            )
        open_ends.append(entity.end)
        if following[0].start >= entity.end:
            blanks.append(_Blank((entity.start, entity.end), slot_of(entity, doc), entity.text))
    return _Template(doc, blanks)


def _check_labels(
    templates: Sequence[_Template], fillers: Sequence[Filler], on_problem: OnProblem
) -> None:
    slots = {blank.slot.label for template in templates for blank in template.blanks}
    if not slots:
        raise OnomaError(
            f"{_place(templates[0].doc) if templates else ''}No template has a slot. Mark one as "
            "[Mira](NAME), or give a pair of brackets a label with --brackets."
        )
    labels = {entity.label for template in templates for entity in template.doc.entities}
    filled = {filler.label for filler in fillers}
    for template in templates if fillers else ():
        for blank in template.blanks:
            if (label := blank.slot.label) not in filled:
                raise OnomaError(
                    f"{_place(template.doc)}The slot {label} ({blank.example!r}) has no filler. "
                    f"{suggestion(label, filled)} If {label} is right, give it a filler; "
                    f"{label}=examples uses the values marked in the templates."
                )
    for filler in fillers:
        if filler.label not in labels:
            raise OnomaError(
                f"{filler.place or filler.label}: No template has the slot {filler.label}. "
                f"{suggestion(filler.label, slots)}"
            )
        if filler.label not in slots:
            message = f"The filler of {filler.label} is not used: only innermost slots are filled."
            on_problem(Problem("unused-filler", message, filler.place))


def _share_out(
    templates: Sequence[_Template],
    held_out: Sequence[str],
    share: float,
    rng: Random,
    on_problem: OnProblem,
) -> dict[str, list[_Template]]:
    # Two sentences that differ only in their slots or their punctuation are one template.
    alike: dict[str, list[_Template]] = defaultdict(list)
    for template in templates:
        bare = replace_spans(template.doc, [(b.span, Doc("\0")) for b in template.blanks])
        alike["".join(c for c in plain_text(bare.text) if c.isalnum() or c == "\0")].append(
            template
        )
    groups = list(alike.values())
    slots = [{slot_of(e, t.doc) for t in group for e in t.doc.entities} for group in groups]
    shares: dict[str, list[_Template]] = {split: [] for split in (TRAIN, *held_out)}
    for group, split in zip(groups, split_templates(slots, held_out, share, rng), strict=True):
        shares[split] += group
    for split in held_out:
        own = _labels(shares[split])
        if not own:
            raise OnomaError(
                f"{_place(templates[0].doc)}Too few templates: of {len(groups)} with different "
                f"wording, training can spare none for {split}. Splits share no template, so write "
                f"at least {len(shares)} with each label, or do without {split}."
            )
        if lacking := sorted(_labels(templates) - own):
            message = (
                f"The {split} split has no {', '.join(lacking)}, for want of templates that "
                f"training can spare. Write at least {len(shares)} with each label."
            )
            on_problem(Problem("label-not-held-out", message))
    return shares


class _Writer:
    """Writes the documents of one split, using its templates and values evenly."""

    def __init__(
        self,
        split: str,
        templates: Sequence[_Template],
        stock: Stock,
        owners: dict[str, str],
        rng: Random,
    ) -> None:
        self._split, self._owners = split, owners
        self._templates = _deal(templates, rng)
        self._values: dict[Slot, Iterator[Iterator[str]]] = {}
        for template in templates:
            for slot in (b.slot for b in template.blanks if b.slot not in self._values):
                lists = [[v for v in vs if owners[plain_text(v)] == split] for vs in stock[slot]]
                if not any(lists):
                    raise _too_few_values(template, slot, stock, split)
                self._values[slot] = _deal([_deal(values, rng) for values in lists if values], rng)

    def write(self) -> Doc:
        for _ in range(_TRIES):
            template = next(self._templates)
            values = self._choose(template.blanks)
            doc = replace_spans(
                template.doc, [(b.span, Doc(values[b.slot, b.example])) for b in template.blanks]
            )
            # An outer entity is a new string, which another split may have as a value.
            keys = [plain_text(entity.text) for entity in doc.entities]
            if all(self._owners.setdefault(key, self._split) == self._split for key in keys):
                return doc
        raise OnomaError(
            f"{_place(doc)}Too few values: every nested entity that {self._split} can make, such "
            f"as {doc.entities[0].text!r}, is in another split. Give its slots more values."
        )

    def _choose(self, blanks: Sequence[_Blank]) -> Mapping[tuple[Slot, str], str]:
        """The same value where the template repeats an example, and different ones elsewhere."""
        values: dict[tuple[Slot, str], str] = {}
        taken = set()
        for slot, example in dict.fromkeys((blank.slot, blank.example) for blank in blanks):
            for _ in range(_TRIES):
                if (value := next(next(self._values[slot]))) not in taken:
                    break
            values[slot, example] = value
            taken.add(value)
        return values


def _deal(cards: Sequence[_Card], rng: Random) -> Iterator[_Card]:
    """Endless, and each card comes once before any comes again."""
    while True:
        yield from rng.sample(cards, len(cards))


def _too_few_values(template: _Template, slot: Slot, stock: Stock, split: str) -> OnomaError:
    size = len({plain_text(value) for values in stock[slot] for value in values})
    return OnomaError(
        f"{_place(template.doc)}Too few values: {slot.label} has {size} for {slot.language} "
        f"slots, and none is left for {split}. Splits share no value, so give {slot.label} a "
        "filler with more, or hold less out."
    )


def _labels(templates: Iterable[_Template]) -> set[str]:
    return {entity.label for template in templates for entity in template.doc.entities}


def _place(doc: Doc) -> str:
    return f"{doc.place()}: " if doc.origin else ""
