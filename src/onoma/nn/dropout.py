"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn

_POOL = 1 << 20


class Dropout(nn.Module):
    """Takes each mask from a random place in one long row of draws.

    Drawing a fresh mask would take longer than the layer that it follows.
    """

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share
        self._draws = torch.zeros(0)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.share):
            return values
        size = values.numel()
        if len(self._draws) < _POOL + size:
            # A generator of its own, so that a resumed run has the same draws.
            draws = torch.rand(_POOL + 2 * size, generator=torch.Generator().manual_seed(0))
            self._draws = ((draws >= self.share) / (1 - self.share)).to(values.device)
        start = int(torch.randint(_POOL, ()))
        return values * self._draws[start : start + size].view(values.shape)
