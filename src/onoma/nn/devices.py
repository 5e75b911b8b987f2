"""Where a network is trained, and in what precision."""

import os
from functools import cache

import torch

from onoma.errors import OnomaError

CPU = torch.device("cpu")


def choose_device(name: str, *, heavy: bool, shared: bool = False) -> torch.device:
    """`auto` takes an accelerator for `heavy` work. A small network would only wait for it.

    Processes cannot share their work on an Apple GPU.
    """
    present = ["cpu", *["mps"] * (torch.backends.mps.is_available() and not shared)]
    present += [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name == "auto":
        name = present[-1].partition(":")[0] if heavy else "cpu"
    # Under torchrun, each process on a machine has a card of its own.
    chosen = f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name
    if chosen not in present:
        raise OnomaError(
            f"There is no device {chosen!r} that PyTorch can use here. "
            f"Choose from auto, {', '.join(present)}."
        )
    return torch.device(chosen)


def mixed_precision(device: torch.device) -> torch.autocast:
    """Products in bfloat16, where the hardware has it. Its range needs no scaling of the loss."""
    enabled = _has_bfloat16(device.type)
    return torch.autocast(device.type if enabled else "cpu", torch.bfloat16, enabled=enabled)


@cache
def _has_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if kind == "mps":
        return torch.backends.mps.is_macos_or_newer(14, 0)
    return kind == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
