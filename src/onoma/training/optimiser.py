"""AdamW for the dense weights, and Adagrad for just the table rows that a batch used."""

import numpy as np
import torch
from torch.optim.adamw import adamw

from onoma.arrays import Arrays, Floats, Ints, compiled
from onoma.config import Training
from onoma.nn.embedders import Rows
from onoma.nn.network import Network
import os

# Adagrad's sums start here, so that a row which is nearly right already moves only a little.
_FIRST_SUM = 1e-6
# The usual clipping norms are for the loss of one sentence, of about this many tokens.
_SENTENCE = 32


class Optimiser:
    """Uses AdamW's functional form: `torch.optim.AdamW` spends two seconds on imports."""

    def __init__(self, network: Network, settings: Training) -> None:
        self._settings = settings
        self._weights = list(network.parameters())
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._steps = [torch.zeros(()) for _ in self._weights]
        self._tables = [
            (part, np.full(len(part.table), float(os.environ.get("FS", 1e-6)), np.float32), np.zeros(len(part.table), np.int32))
            for part in network.modules()
            if isinstance(part, Rows)
        ]

    def step(self, loss: torch.Tensor, n_tokens: int, pace: float) -> None:
        """`pace` scales the learning rates."""
        (loss * (_SENTENCE / n_tokens)).backward()
        settings = self._settings
        torch.nn.utils.clip_grad_norm_(self._weights, settings.clip, foreach=True)
        gradients = [w.grad if w.grad is not None else torch.zeros_like(w) for w in self._weights]
        with torch.no_grad():
            adamw(
                *(self._weights, gradients, self._means, self._squares, [], self._steps),
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=pace * settings.learning_rate,
                weight_decay=settings.weight_decay,
                eps=1e-8,
                maximize=False,
            )
        for weight in self._weights:
            weight.grad = None
        for part, sums, places in self._tables:
            assert part.last is not None and part.last[1].grad is not None
            rows, gradient = part.last[0].numpy(), part.last[1].grad.contiguous().numpy()
            totals = np.empty((rows.size + 1, gradient.shape[1]), np.float32)
            rate = pace * settings.lookup_learning_rate
            _adagrad(part.table.numpy(), sums, rows, gradient, rate, places, totals)

    def arrays(self) -> Arrays:
        """The optimiser's state, sharing its memory."""
        dense = [tensor.numpy() for tensor in (*self._means, *self._squares, *self._steps)]
        return {str(n): array for n, array in enumerate([*dense, *(t[1] for t in self._tables)])}


@compiled
def _adagrad(
    table: Floats,
    sums: Floats,
    rows: Ints,
    gradient: Floats,
    rate: float,
    places: Ints,
    totals: Floats,
) -> None:
    # `places` says where in `totals` each row's gradient is gathered; it is all 0 between calls.
    width, count = table.shape[1], 0
    for token in range(rows.shape[0]):
        for slot in range(rows.shape[1]):
            row = rows[token, slot]
            if row and places[row]:
                place = places[row]
                for column in range(width):
                    totals[place, column] += gradient[token, column]
            elif row:
                places[row] = count = count + 1
                for column in range(width):
                    totals[count, column] = gradient[token, column]
    for token in range(rows.shape[0]):
        for slot in range(rows.shape[1]):
            row = rows[token, slot]
            place = places[row]
            if place:
                places[row] = 0
                square = np.float32(0)
                for column in range(width):
                    square += totals[place, column] * totals[place, column]
                sums[row] += square / width
                size = np.float32(rate / np.sqrt(sums[row]))
                for column in range(width):
                    table[row, column] -= size * totals[place, column]
