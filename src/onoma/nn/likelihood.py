"""A CRF's loss: compiled on a CPU, and as a few large products on an accelerator."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from onoma.arrays import Floats, Ints
from onoma.decoding.crf import negative_log_likelihood
from onoma.decoding.partial import Unknown, partial_likelihood
from onoma.decoding.tagset import Chain, TagSet


def crf_loss(
    scores: Tensor, transitions: Tensor, tag_set: TagSet, tags: Ints, offsets: Ints
) -> Tensor:
    """The negative log likelihood of `tags` among the legal sequences."""
    if not scores.is_cpu:
        return loss_on_device(scores, transitions, tag_set, tags, offsets)

    def likelihood(scores: Floats, chain: Chain) -> tuple[float, Floats, Floats]:
        return negative_log_likelihood(scores, tags, offsets, chain)

    return _compiled(scores, transitions, tag_set, likelihood)


def partial_loss(
    scores: Tensor,
    transitions: Tensor,
    tag_set: TagSet,
    tags: Ints,
    offsets: Ints,
    unknown: Unknown,
) -> Tensor:
    """The same where some tags are unknown. It is a search, so it runs on the CPU in any case."""

    def likelihood(scores: Floats, chain: Chain) -> tuple[float, Floats, Floats]:
        return partial_likelihood(scores, tags, unknown, offsets, chain)

    return _compiled(scores.cpu(), transitions.cpu(), tag_set, likelihood).to(scores.device)


class _Compiled(torch.autograd.Function):
    """The compiled forward-backward pass gives the gradients along with the loss."""

    @staticmethod
    def forward(
        context: Any,
        scores: Tensor,
        transitions: Tensor,
        tag_set: TagSet,
        likelihood: Callable[[Floats, Chain], tuple[float, Floats, Floats]],
    ) -> Tensor:
        chain = tag_set.chain(transitions.detach().numpy())
        loss, *gradients = likelihood(scores.detach().numpy(), chain)
        context.gradients = [torch.from_numpy(gradient).float() for gradient in gradients]
        return torch.tensor(loss)

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(outer * gradient for gradient in context.gradients), None, None


_compiled: Callable[..., Tensor] = _Compiled.apply


def loss_on_device(
    scores: Tensor, transitions: Tensor, tag_set: TagSet, tags: Ints, offsets: Ints
) -> Tensor:
    """The same loss, with nothing read back from the device.

    The batch is one chain, in which the edge of a text is a tag of its own. Each step is a matrix,
    and multiplying them in pairs takes log(tokens) calls where a loop would take one a token.
    """
    edge, device = len(tag_set), scores.device
    path = torch.from_numpy(np.insert(tags, offsets, edge)).long().to(device)
    rows = torch.from_numpy(np.insert(np.arange(len(tags)), offsets[1:], len(tags))).to(device)
    # Held within a range that float32 can multiply. Each row's best is 0, so the gold path's loss
    # is unchanged unless the network is hopelessly wrong.
    relative = scores - scores.detach().amax(dim=1, keepdim=True)
    relative = relative + (relative.clamp(min=-30) - relative).detach()
    at_edge = torch.cat([torch.zeros_like(relative[:1]), relative.new_ones(1, 1)], dim=1)
    potentials = torch.cat([torch.nn.functional.pad(relative.exp(), (0, 1)), at_edge])[rows]
    weights = transitions.exp() * torch.from_numpy(tag_set.legal).to(device)
    steps, partition = weights * potentials[:, None, :], scores.new_zeros(())
    while len(steps) > 1:
        paired = len(steps) // 2 * 2
        steps = torch.cat([steps[:paired:2] @ steps[1:paired:2], steps[paired:]])
        peaks = steps.detach().amax(dim=(1, 2), keepdim=True)
        steps, partition = steps / peaks, partition + peaks.log().sum()
    gold = potentials.gather(1, path[1:, None]).log().sum() + transitions[path[:-1], path[1:]].sum()
    return partition + steps[0, edge, edge].log() - gold
