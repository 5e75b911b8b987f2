"""A user's dictionary as a feature."""

import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from onoma.config import Config, Lookup
from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.features.dictionary import FEATURES
from onoma.paths import StrPath

Listed = dict[str, list[str]]
"""The entries of each label."""

_OWN_WIDTH = 32
_MOST_LISTED = 0.5
_FEWEST_TO_MEASURE = 30


def read_dictionaries(paths: Sequence[StrPath]) -> Listed:
    """A file without labels counts as a label of its own."""
    found: Listed = {}
    for path in map(Path, paths):
        from onoma.rules.entries import read_entries
        from onoma.rules.reading import read_book

        if path.suffix.lower() != ".toml":
            lists = read_entries(path, (path.stem,))
        elif not (lists := [e for r in read_book(path).rules if not r.blocks for e in r.entries]):
            raise OnomaError(f"{path}: The file has no [[dictionary]] to use as a feature.")
        for entries in lists:
            found.setdefault(entries.labels[0], []).extend(entries.texts)
    return found


def with_dictionary_features(recipe: Config, *, given: bool, continued: bool) -> Config:
    """They join the first lookup, or else make one, unless the recipe names any itself."""
    lookups = [part for part in recipe.embedders if isinstance(part, Lookup)]
    named = any(feature.startswith(FEATURES) for part in lookups for feature in part.features)
    if named and not (given or continued):
        raise OnomaError("The configuration has `entry-` features, which need --dictionary.")
    if named or not given:
        return recipe
    if continued and not (lookups and lookups[0].features):
        raise OnomaError("This model has no features for --dictionary to join. Train it afresh.")
    if not lookups:
        return replace(
            recipe, embedders=(*recipe.embedders, Lookup(features=FEATURES, width=_OWN_WIDTH))
        )
    first = replace(lookups[0], features=(*lookups[0].features, *FEATURES))
    return replace(
        recipe, embedders=tuple(first if p is lookups[0] else p for p in recipe.embedders)
    )


def for_training(entries: Listed, docs: Sequence[Doc], dev: Sequence[Doc]) -> Listed:
    """Less some entities that the data has only once, which stand in for those of new text.

    A dictionary often holds the very entities of the data. The model would learn to find no others.
    """
    listed = {text.casefold() for own in entries.values() for text in own}
    counts = Counter(entity.text.casefold() for doc in docs for entity in doc.entities)
    rare = [text in listed for text, count in counts.items() if count == 1]
    new = [t in listed for d in dev for e in d.entities if (t := e.text.casefold()) not in counts]
    wanted = min(sum(new) / len(new) if len(new) >= _FEWEST_TO_MEASURE else 1, _MOST_LISTED)
    kept = wanted * len(rare) / max(sum(rare), 1)
    log.info(
        "The dictionary has %s entries, and lists %s of the %s distinct training entities.",
        *(f"{n:,}" for n in (len(listed), len(listed & counts.keys()), len(counts))),
    )
    return {
        label: [
            text
            for text in own
            if counts[text.casefold()] != 1 or zlib.crc32(text.casefold().encode()) < kept * 2**32
        ]
        for label, own in entries.items()
    }
