"""AdamW for the dense weights, and Adagrad for just the table rows that a batch used."""

import numpy as np
import torch
from torch.optim.adamw import adamw

from onoma.arrays import Arrays, Floats, Ints, compiled
from onoma.config import Training
from onoma.features.tables import tables_among
from onoma.nn.embedders import Inputs
from onoma.nn.network import Network
from onoma.training.continuing import Inheritance

# Adagrad's sums start here, so that a row which is nearly right already moves only a little.
_FIRST_SUM = 1e-6
# The usual clipping norms are for the loss of one sentence, of about this many tokens.
_SENTENCE = 32


class Optimiser:
    """Uses AdamW's functional form: `torch.optim.AdamW` spends two seconds on imports."""

    def __init__(self, network: Network, settings: Training, inherited: Inheritance | None) -> None:
        self._settings = settings
        self._weights: list[torch.Tensor] = list(network.parameters())
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._steps = [torch.zeros(()) for _ in self._weights]
        self._tables = network.tables
        self._row_paces = {n: np.ones(len(t), np.float32) for n, t in self._tables.items()}
        self._brakes: list[torch.Tensor] = []
        if inherited:
            masks, plasticity = inherited
            for number, mask in tables_among(masks).items():
                self._row_paces[number][mask.all(axis=1)] = plasticity
            names = [name for name, _ in network.named_parameters()]
            self._brakes = [torch.from_numpy(masks[name]) * (1 - plasticity) for name in names]
        self._sums = {n: np.full(len(t), _FIRST_SUM, np.float32) for n, t in self._tables.items()}
        self._places = {n: np.zeros(len(t), np.int32) for n, t in self._tables.items()}

    def watch(self, inputs: Inputs) -> Inputs:
        """Have the next backward pass reach the sums of the tables' rows."""
        self._watched = {n: inputs[f"{n}.sums"].requires_grad_() for n in self._tables}
        return inputs

    def step(
        self, loss: torch.Tensor, features: Arrays, n_tokens: int, pace: float, dense_share: float
    ) -> None:
        """`pace` scales both learning rates, and `dense_share` that of the dense weights again."""
        (loss * (_SENTENCE / n_tokens)).backward()
        settings = self._settings
        if self._weights:  # A linear model with a softmax has only its table.
            torch.nn.utils.clip_grad_norm_(self._weights, settings.clip, foreach=True)
        gradients = [w.grad if w.grad is not None else torch.zeros_like(w) for w in self._weights]
        with torch.no_grad():
            before = [weight.clone() for weight in self._weights] if self._brakes else []
            adamw(
                self._weights,
                gradients,
                self._means,
                self._squares,
                [],
                self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=pace * dense_share * settings.learning_rate,
                weight_decay=settings.weight_decay,
                eps=1e-8,
                maximize=False,
            )
            for weight, earlier, brake in zip(self._weights, before, self._brakes, strict=False):
                weight.lerp_(earlier, brake)
        for weight in self._weights:
            weight.grad = None
        for number, watched in self._watched.items():
            assert watched.grad is not None
            rows, gradient = features[f"{number}.rows"], watched.grad.contiguous().numpy()
            totals = np.empty((rows.size + 1, gradient.shape[1]), np.float32)
            rate = pace * settings.lookup_learning_rate
            table, sums, places = self._tables[number], self._sums[number], self._places[number]
            _adagrad(table, sums, rows, gradient, rate, self._row_paces[number], places, totals)

    def arrays(self) -> Arrays:
        """The optimiser's state, sharing its memory."""
        dense = [tensor.numpy() for tensor in (*self._means, *self._squares, *self._steps)]
        return {str(n): array for n, array in enumerate([*dense, *self._sums.values()])}


@compiled
def _adagrad(
    table: Floats,
    sums: Floats,
    rows: Ints,
    gradient: Floats,
    rate: float,
    paces: Floats,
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
                size = np.float32(rate * paces[row] / np.sqrt(sums[row]))
                for column in range(width):
                    table[row, column] -= size * totals[place, column]
