"""A language model's linear layers in int8, with a scale for each token.

ONNX Runtime's own dynamic int8 takes one scale from the whole batch, so batch-mates would matter.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from onoma.arrays import Arrays

_TINY = 1e-12


@contextmanager
def in_int8(model: nn.Module, rehearse: Callable[[], object]) -> Iterator[None]:
    """Swap the layers, for export. `rehearse` runs some typical text through the model."""
    layers = {name: part for name, part in model.named_modules() if isinstance(part, nn.Linear)}
    peaks = {name: torch.zeros(layer.in_features) for name, layer in layers.items()}
    hooks = [layers[name].register_forward_pre_hook(partial(_note, peaks[name])) for name in layers]
    rehearse()
    for hook in hooks:
        hook.remove()
    try:
        for name, layer in layers.items():
            model.set_submodule(name, _Int8Linear(layer, peaks[name]))
        yield
    finally:
        for name, layer in layers.items():
            model.set_submodule(name, layer)


def restored(weights: Arrays) -> Arrays:
    """Stored weights with each int8 layer as a matrix of floats again."""
    plain = dict(weights)
    for name, values in weights.items():
        if values.dtype == np.int8:
            layer = name.removesuffix("weight")
            scaled = values * plain.pop(f"{layer}scales")
            plain[name] = scaled.T * plain.pop(f"{layer}smoothing")
    return plain


def _note(peaks: Tensor, layer: nn.Module, inputs: tuple[Tensor]) -> None:
    torch.maximum(peaks, inputs[0].detach().abs().flatten(0, -2).amax(dim=0).float(), out=peaks)


class _Int8Linear(nn.Module):
    """A few channels of a transformer are far larger than the rest, and would take all the range.

    So, as in SmoothQuant (Xiao et al. 2023), half of each channel's scale moves into the weights.
    """

    weight: Tensor
    scales: Tensor
    smoothing: Tensor

    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach()
        peaks = peaks.clamp(min=float(peaks.median()) + _TINY)
        smoothing = (weight.abs().amax(dim=0).clamp(min=1e-4) / peaks).sqrt()
        weight = (weight / smoothing).T
        scales = weight.abs().amax(dim=0) / 127 + _TINY
        self.register_buffer("weight", (weight / scales).round().to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("smoothing", smoothing)
        self.bias = layer.bias

    def forward(self, values: Tensor) -> Tensor:
        values = values * self.smoothing
        peaks = values.abs().amax(dim=-1, keepdim=True) + _TINY
        product: Tensor = _Product.apply(values / peaks, self.weight, self.scales) * peaks  # type: ignore[no-untyped-call]
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    """Of values between -1 and 1, and an int8 matrix. It is only traced, never run."""

    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, scales: Tensor) -> Tensor:
        return values.new_zeros(*values.shape[:-1], len(scales))

    @staticmethod
    def symbolic(graph: Any, values: Any, weight: Any, scales: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / 127))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", values, step, zero)
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", rounded, weight, step, scales, zero
        )
        return product.setType(values.type().with_sizes([None] * values.type().dim()))
