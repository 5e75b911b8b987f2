"""The processes that train one model together, when torchrun or accelerate started several."""

import atexit
import os
from collections.abc import Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, distributed

from onoma.errors import OnomaError
from onoma.nn.devices import choose_device

_Item = TypeVar("_Item")


def is_leader() -> bool:
    """Whether this process is the one that reports and writes."""
    return _size() == 1 or os.environ["RANK"] == "0"


class Team:
    """Each member takes a share of every batch, so the steps are those that one would take."""

    def __init__(self, device_name: str, *, heavy: bool) -> None:
        self.size = _size()
        self.device = device = choose_device(device_name, heavy=heavy, shared=self.size > 1)
        self.rank = int(os.environ["RANK"]) if self.size > 1 else 0
        if device.type == "cuda":
            torch.cuda.set_device(device)
        if self.size > 1 and not distributed.is_initialized():
            distributed.init_process_group(
                "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo"
            )
            atexit.register(distributed.destroy_process_group)

    def agree_on(self, run: str) -> None:
        """Members with different batches would wait for each other for ever."""
        if len(set(self.gather(run))) > 1:
            raise OnomaError(
                "The processes differ in their data, settings or starting weights. Give each "
                "machine the same files and the same command."
            )

    def add_up(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its sum over the team."""
        if self.size > 1:
            for work in [distributed.all_reduce(tensor, async_op=True) for tensor in tensors]:
                work.wait()

    def follow(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor by the leader's."""
        for tensor in tensors if self.size > 1 else ():
            distributed.broadcast(tensor, 0)

    def gather(self, own: _Item) -> list[_Item]:
        """What each member has, the leader's first."""
        everyone = [own] * self.size
        if self.size > 1:
            distributed.all_gather_object(everyone, own)
        return everyone


def _size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1
