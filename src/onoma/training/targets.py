"""Choosing a head that can express the data, and writing the entities as its targets."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onoma.arrays import Floats, Ints
from onoma.config import Head
from onoma.decoding.plan import ANY_LABEL, HeadPlan, Kind, Layer
from onoma.errors import OnProblem, log
from onoma.text.tokens import END, START
from onoma.training.alignment import Aligned, Mention

MOST_LAYERS = 8
"""Of contiguous entities, and again of discontinuous ones."""
# `layers` is a little more accurate than `span`, but its cost grows with the number of labels,
# counted once for each layer that they occur in.
_MOST_LABELLED_LAYERS = 60


class Gold(NamedTuple):
    """A whole corpus's targets. All are by token, so that any tokens can be taken as a batch."""

    tags: Ints
    """[layers, tokens]."""
    lengths: Ints
    """[layers, tokens]: at an entity's first token, how many it spans; elsewhere 0."""
    kinds: Ints
    """[layers, tokens]: at an entity's first token, its row in `types`."""
    types: Floats
    """[kinds, labels]: each set of labels that occurs on one span."""


class _Unit(NamedTuple):
    """What takes a place in a layer: an entity; for the span head, all those on one span."""

    mention: Mention
    labels: tuple[int, ...]


def plan_head(
    head: Head, aligned: Aligned, earlier: HeadPlan | None, on_problem: OnProblem
) -> tuple[HeadPlan, Gold]:
    """The plan keeps all that an `earlier` one could express."""
    known = earlier.labels if earlier else ()
    labels = (*known, *sorted({mention.label for mention in aligned.mentions} - set(known)))
    stacks = _stacks(_units(aligned.mentions, labels, by_span=False))
    kind = _choose_kind(stacks, earlier) if head.kind == "auto" else head.kind
    units = _units(aligned.mentions, labels, by_span=kind == "span")
    stacks = _stacks(units) if kind == "span" else stacks
    flat = kind in ("crf", "softmax")
    for stack, room in zip(stacks, (1, 0) if flat else (MOST_LAYERS, MOST_LAYERS), strict=True):
        for unit in (unit for layer in stack[room:] for unit in layer):
            fault = f"overlaps another or has fragments, so the flat head `{kind}` cannot learn it"
            if not flat:
                fault = f"lies more than {MOST_LAYERS} entities deep, and cannot be learned"
            on_problem(unit.mention.problem("unlearnable", fault))
        del stack[room:]
    layers, contents = _layers(stacks, earlier, by_span=kind == "span")
    table = aligned.tokens.table
    covered = sum(unit.mention.end - unit.mention.start for unit in contents[0])
    has_spaces = (table[:, START] > table[:, END]).any()
    # A list of names is covered too, but by one entity a text.
    divided = len(contents[0]) >= 2 * (len(aligned.tokens.text_starts) - 1)
    covers_text = len(layers) == 1 and covered >= 0.999 * len(table) and divided and not has_spaces
    covers_text = covers_text and (earlier is None or earlier.covers_text)
    if covers_text:
        log.info("The entities cover the text, so the model will leave no token out.")
    labels_tokens = aligned.reading.given_tokens == "label"
    plan = HeadPlan(
        kind=kind,
        scheme=head.scheme,
        viterbi=head.decoding == "viterbi" or covers_text or labels_tokens,
        labels=labels,
        layers=layers,
        max_types=max(earlier.max_types if earlier else 1, *(len(u.labels) for u in units)),
        covers_text=covers_text,
        labels_tokens=labels_tokens,
    )
    return plan, _gold(plan, contents, len(table))


def _units(mentions: Sequence[Mention], labels: Sequence[str], *, by_span: bool) -> list[_Unit]:
    """Outer before inner; on one span, the commoner label first."""
    numbers = {label: number for number, label in enumerate(labels)}
    counts = Counter(mention.label for mention in mentions)
    units: dict[object, _Unit] = {}
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end, -counts[m.label], m.label)):
        key = mention.pieces if by_span else (mention.pieces, mention.label)
        before = units[key].labels if key in units else ()
        units[key] = _Unit(mention, (*before, numbers[mention.label]))
    return list(units.values())


def _stacks(units: Sequence[_Unit]) -> list[list[list[_Unit]]]:
    """The layers of contiguous entities, and those of discontinuous ones."""
    return [_stack([u for u in units if (len(u.mention.pieces) > 1) == gaps]) for gaps in (0, 1)]


def _stack(units: Sequence[_Unit]) -> list[list[_Unit]]:
    """Put each in the first layer that has room."""
    layers: list[list[_Unit]] = []
    for unit in units:
        for layer in layers[:MOST_LAYERS]:
            if layer[-1].mention.end <= unit.mention.start:
                layer.append(unit)
                break
        else:
            layers.append([unit])
    return layers


def _choose_kind(stacks: Sequence[list[list[_Unit]]], earlier: HeadPlan | None) -> Kind:
    n_overlapping = sum(map(len, stacks[0][1:]))
    n_discontinuous = sum(map(len, stacks[1]))
    if earlier and (earlier.kind != "crf" or not n_overlapping + n_discontinuous):
        return earlier.kind
    if not n_overlapping + n_discontinuous:
        log.info("Head: crf, because no entities overlap and none is discontinuous.")
        return "crf"
    layers = [layer for stack in stacks for layer in stack]
    n_pairs = sum(len({unit.labels for unit in layer}) for layer in layers)
    by_span = n_pairs > _MOST_LABELLED_LAYERS and not earlier
    log.info(
        "Head: %s, because %d entities lie inside or across another or share its span, and %d are "
        "discontinuous%s.",
        "span" if by_span else "layers",
        n_overlapping,
        n_discontinuous,
        "; with so many labels, typing spans in a second stage is faster" * by_span,
    )
    return "span" if by_span else "layers"


def _layers(
    stacks: Sequence[list[list[_Unit]]], earlier: HeadPlan | None, *, by_span: bool
) -> tuple[tuple[Layer, ...], list[list[_Unit]]]:
    layers, contents = [], []
    for has_gaps, stack in enumerate(stacks):
        old = (
            [layer for layer in earlier.layers if bool(layer.max_gaps) == has_gaps]
            if earlier
            else []
        )
        for depth in range(max(len(stack), len(old), not has_gaps)):
            units = stack[depth] if depth < len(stack) else []
            base = old[depth] if depth < len(old) else Layer(())
            labels = {ANY_LABEL if by_span else unit.labels[0] for unit in units}
            max_gaps = max([base.max_gaps, *(len(unit.mention.pieces) - 1 for unit in units)])
            layers.append(Layer(tuple(sorted(labels.union(base.labels))), max_gaps))
            contents.append(units)
    return tuple(layers), contents


def _gold(plan: HeadPlan, contents: Sequence[list[_Unit]], n_tokens: int) -> Gold:
    tags, lengths, kinds = np.zeros((3, len(contents), n_tokens), np.int32)
    rows: dict[tuple[int, ...], int] = {}
    for depth, ((tag_set, _), units) in enumerate(zip(plan.tag_sets(), contents, strict=True)):
        tags[depth] = tag_set.outside
        for mention, labels in units:
            label = ANY_LABEL if plan.kind == "span" else labels[0]
            tag_set.mark(tags[depth], mention.pieces, label)
            lengths[depth, mention.start] = mention.end - mention.start
            kinds[depth, mention.start] = rows.setdefault(labels, len(rows))
    types = np.zeros((len(rows), len(plan.labels)), np.float32)
    for labels, row in rows.items():
        types[row, list(labels)] = 1
    return Gold(tags, lengths, kinds, types)
