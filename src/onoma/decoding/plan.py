"""How a head divides entities among layers of tags, so that no two in a layer overlap."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from onoma.decoding.tagset import TagSet

Kind = Literal["crf", "softmax", "layers", "span"]

ANY_LABEL = 0
"""The one label of the span head's layers, which find boundaries only."""


class Layer(msgspec.Struct, frozen=True, omit_defaults=True):
    labels: tuple[int, ...]
    max_gaps: int = 0
    """Above 0 in a layer of discontinuous entities."""


class HeadPlan(msgspec.Struct, frozen=True, omit_defaults=True):
    """What training made of the `head` section, having seen the data."""

    kind: Kind
    scheme: Literal["BIOES", "BIO"]
    viterbi: bool
    labels: tuple[str, ...]
    layers: tuple[Layer, ...]
    max_types: int = 1
    """The most labels that the span head gives one span."""
    covers_text: bool = False
    """Every token lies in an entity, as in segmentation."""
    labels_tokens: bool = False
    """Each of the data's own tokens is one entity, as in part-of-speech tagging."""

    def tag_sets(self) -> Iterator[tuple[TagSet, slice]]:
        """Each layer's tags, and their columns among the network's scores."""
        start = 0
        for layer in self.layers:
            tags = TagSet(layer.labels, self.scheme, gaps=layer.max_gaps > 0)
            yield tags, slice(start, start + len(tags))
            start += len(tags)

    @property
    def n_tags(self) -> int:
        return sum(len(tags) for tags, _ in self.tag_sets())

    @property
    def n_scores(self) -> int:
        """The tags; then the span head's scores for each label as first, last and any token."""
        return self.n_tags + (3 * len(self.labels) if self.kind == "span" else 0)
