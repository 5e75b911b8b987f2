"""The head: scores for each token, and their loss. `onoma.decoding` reads the same scores."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from onoma.arrays import Floats, Ints
from onoma.decoding.decoder import pooling
from onoma.decoding.partial import Unknown
from onoma.decoding.plan import HeadPlan
from onoma.nn.likelihood import crf_loss, partial_loss


class Targets(NamedTuple):
    tags: Ints
    """[layers, tokens]."""
    offsets: Ints
    spans: Ints | None = None
    """For the span head: the start and end of each gold span."""
    types: Floats | None = None
    """[spans, labels]: 1 for each label that a span has."""
    unknown: Sequence[Unknown] = ()
    """For each layer, if the batch has raw text."""


class Head(nn.Module):
    def __init__(self, *, plan: HeadPlan, input_width: int | None) -> None:
        """With no `input_width`, the input is the scores already."""
        super().__init__()
        self.tag_sets = list(plan.tag_sets())
        self.n_tags = plan.n_tags
        self.output = nn.Linear(input_width, plan.n_scores) if input_width else nn.Identity()
        self.transitions = nn.ParameterList(
            torch.zeros(tags.legal.shape) for tags, _ in self.tag_sets if plan.kind != "softmax"
        )

    def forward(self, states: Tensor) -> Tensor:
        scores: Tensor = self.output(states)
        return scores

    def loss(self, scores: Tensor, targets: Targets) -> Tensor:
        """Summed over the batch."""
        if not self.transitions and not targets.unknown:
            gold = torch.from_numpy(targets.tags[0]).long().to(scores.device)
            return functional.cross_entropy(scores, gold, reduction="sum")
        losses = [self._layer_loss(scores, targets, layer) for layer in range(len(self.tag_sets))]
        if targets.spans is not None:
            arrays = targets.types, *pooling(targets.spans)
            kinds = torch.float, torch.long, torch.long, torch.float
            types, cells, owners, shares = (
                torch.from_numpy(array).to(scores.device, kind)
                for array, kind in zip(arrays, kinds, strict=True)
            )
            evidence = scores[:, self.n_tags :].reshape(-1, types.shape[1]).index_select(0, cells)
            logits = torch.zeros_like(types).index_add(0, owners, evidence * shares)
            losses.append(
                functional.binary_cross_entropy_with_logits(logits, types, reduction="sum")
            )
        return sum(losses[1:], losses[0])

    def _layer_loss(self, scores: Tensor, targets: Targets, layer: int) -> Tensor:
        (tag_set, columns), tags = self.tag_sets[layer], targets.tags[layer]
        weights = self.transitions[layer] if self.transitions else torch.zeros(tag_set.legal.shape)
        given = scores[:, columns], weights, tag_set, tags, targets.offsets
        return partial_loss(*given, targets.unknown[layer]) if targets.unknown else crf_loss(*given)
