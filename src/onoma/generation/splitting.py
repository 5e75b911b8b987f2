"""Sharing out templates and values so that what is held out is new to the model."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from random import Random

from onoma.formats.splits import plain_text
from onoma.generation.slots import Slot

TRAIN = "train"


def quota(total: int, share: float) -> int:
    """How many of `total` things a held-out split gets."""
    return max(1, round(total * share))


def split_templates(
    slots: Sequence[Set[Slot]], held_out: Sequence[str], share: float, rng: Random
) -> list[str]:
    """The split of each template, given the slots that it has.

    Training keeps every slot. A held-out split first takes templates with the slots that it lacks,
    rarest first, and then any; it gets none if training cannot spare one.
    """
    owners = [TRAIN] * len(slots)
    left = Counter(slot for own in slots for slot in sorted(own))
    order = rng.sample(range(len(slots)), len(slots))

    def take(split: str, wanted: Iterable[int]) -> int | None:
        for index in wanted:
            if owners[index] == TRAIN and all(left[slot] > 1 for slot in slots[index]):
                owners[index] = split
                left.subtract(slots[index])
                return index
        return None

    for split in held_out:
        covered: set[Slot] = set()
        for slot in sorted(left, key=left.__getitem__):
            if slot not in covered:
                index = take(split, (index for index in order if slot in slots[index]))
                covered |= set() if index is None else slots[index]
    for split in held_out:
        remaining = iter(order)
        for _ in range(quota(len(slots), share) - owners.count(split)):
            take(split, remaining)
    return owners


def split_values(
    lists: Iterable[Sequence[str]], held_out: Sequence[str], share: float, rng: Random
) -> dict[str, str]:
    """The split of each value, by its `plain_text`: one, whichever lists and labels have it."""
    owners: dict[str, str] = {}
    # Short lists go first, because a long one can make up for the values that they have taken.
    for values in sorted(lists, key=len):
        keys = list(dict.fromkeys(map(plain_text, values)))
        has = Counter(owners[key] for key in keys if key in owners)
        free = [key for key in keys if key not in owners]
        rng.shuffle(free)
        firsts = [split for split in (TRAIN, *held_out) if not has[split]]
        has.update(firsts)
        more = [split for split in held_out for _ in range(quota(len(keys), share) - has[split])]
        owners.update(zip(free, firsts + more + [TRAIN] * len(free), strict=False))
    return owners
