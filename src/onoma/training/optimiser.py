"""AdamW for the dense weights, and Adagrad for just the table rows that a batch used."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from onoma.arrays import Arrays, Floats, Ints, compiled
from onoma.config import Training
from onoma.features.tables import tables_among
from onoma.nn.embedders import Inputs
from onoma.nn.network import Network
from onoma.runtime.session import LANGUAGE_MODEL
from onoma.training.continuing import Inheritance
from onoma.training.team import Team

# Adagrad's sums start here, so that a row which is nearly right already moves only a little.
_FIRST_SUM = 1e-6
# The usual clipping norms are for the loss of one sentence, of about this many tokens.
_SENTENCE = 32


class _Group(NamedTuple):
    """Weights with one learning rate, and AdamW's state for each."""

    weights: list[Tensor]
    means: list[Tensor]
    squares: list[Tensor]
    steps: list[Tensor]


class AdamW:
    """Uses the functional form: `torch.optim.AdamW` spends two seconds on imports."""

    def __init__(self, groups: Sequence[list[Tensor]], settings: Training, team: Team) -> None:
        self._settings, self._team = settings, team
        self._weights = [weight for group in groups for weight in group]
        self._groups = [
            _Group(
                weights,
                [torch.zeros_like(weight) for weight in weights],
                [torch.zeros_like(weight) for weight in weights],
                [weight.new_zeros(()) for weight in weights],
            )
            for weights in groups
        ]

    @torch.no_grad()
    def step(self, rates: Sequence[float]) -> None:
        """Use up the gradients, with a learning rate for each group."""
        for weight in self._weights:
            if weight.grad is None:
                weight.grad = torch.zeros_like(weight)
        self._team.add_up([cast(Tensor, weight.grad) for weight in self._weights])
        if self._weights:  # A linear model with a softmax has only its table.
            torch.nn.utils.clip_grad_norm_(self._weights, self._settings.clip)
        for (weights, means, squares, steps), rate in zip(self._groups, rates, strict=True):
            adamw(
                weights,
                [cast(Tensor, weight.grad) for weight in weights],
                means,
                squares,
                [],
                steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=rate,
                weight_decay=self._settings.weight_decay,
                eps=1e-8,
                maximize=False,
            )
        for weight in self._weights:
            weight.grad = None

    def state(self) -> list[Tensor]:
        return [tensor for _, *lists in self._groups for own in lists for tensor in own]


class Optimiser:
    def __init__(
        self, network: Network, settings: Training, inherited: Inheritance | None, team: Team
    ) -> None:
        self._settings, self._team = settings, team
        named = {name: w for name, w in network.named_parameters() if w.requires_grad}
        groups: list[list[Tensor]] = [[], []]
        for name, weight in named.items():
            groups[name.startswith(f"{LANGUAGE_MODEL}.model.")].append(weight)
        self._dense = AdamW(groups, settings, team)
        self._tables = network.tables
        self._row_paces = {n: np.ones(len(t), np.float32) for n, t in self._tables.items()}
        self._brakes: list[tuple[Tensor, Tensor]] = []
        self._plasticity = 1.0
        if inherited:
            masks, self._plasticity, _ = inherited
            for number, mask in tables_among(masks).items():
                self._row_paces[number][mask.all(axis=1)] = self._plasticity
            self._brakes = [
                (weight, torch.from_numpy(masks[name]).to(weight) * (1 - self._plasticity))
                for name, weight in named.items()
                if not name.startswith(f"{LANGUAGE_MODEL}.model.")
            ]
        self._sums = {n: np.full(len(t), _FIRST_SUM, np.float32) for n, t in self._tables.items()}
        self._places = {n: np.zeros(len(t), np.int32) for n, t in self._tables.items()}
        self._row_gradients: list[tuple[str, Ints, Floats]] = []

    def watch(self, inputs: Inputs) -> Inputs:
        """Have the next backward pass reach the sums of the tables' rows."""
        self._watched = {n: inputs[f"{n}.sums"].requires_grad_() for n in self._tables}
        return inputs

    def add(self, loss: Tensor, features: Arrays, n_tokens: int) -> None:
        """Add the gradient of one part of a step, whose parts have about `n_tokens` in all."""
        (loss * (_SENTENCE / n_tokens)).backward()
        for number, watched in self._watched.items():
            gradient = cast(Tensor, watched.grad).cpu().contiguous().numpy()
            self._row_gradients.append((number, features[f"{number}.rows"], gradient))

    def step(self, pace: float, dense_share: float) -> None:
        """`pace` scales all learning rates, and `dense_share` that of new dense weights again."""
        settings = self._settings
        with torch.no_grad():
            before = [weight.clone() for weight, _ in self._brakes]
            pretrained = self._plasticity * settings.language_model_learning_rate
            self._dense.step([pace * dense_share * settings.learning_rate, pace * pretrained])
            for (weight, brake), earlier in zip(self._brakes, before, strict=True):
                weight.lerp_(earlier, brake)
        parts = [part for own in self._team.gather(self._row_gradients) for part in own]
        self._row_gradients = []
        for number, table in self._tables.items():
            own = [part[1:] for part in parts if part[0] == number]
            rows, gradient = own[0] if len(own) == 1 else map(np.vstack, zip(*own, strict=True))
            totals = np.empty((rows.size + 1, gradient.shape[1]), np.float32)
            rate = pace * settings.lookup_learning_rate
            sums, places = self._sums[number], self._places[number]
            _adagrad(table, sums, rows, gradient, rate, self._row_paces[number], places, totals)

    def state(self) -> dict[str, Tensor]:
        """Sharing its memory."""
        tensors = [*self._dense.state(), *map(torch.from_numpy, self._sums.values())]
        return {str(number): tensor for number, tensor in enumerate(tensors)}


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
