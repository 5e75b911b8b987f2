"""Encoders: [tokens, width] to [tokens, their own `width`], for sequences laid end to end.

`onoma.features.layout` makes the indexes that they take.
"""

import torch
from torch import Tensor, nn

from onoma.nn.dropout import Dropout
from onoma.nn.embedders import Inputs

_CELLS = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}
_N_POSITIONS = 512


class IdentityEncoder(nn.Module):
    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, states: Tensor, inputs: Inputs) -> Tensor:
        return states


class ConvolutionEncoder(nn.Module):
    def __init__(self, *, width: int, n_layers: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(n_layers))
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, inputs: Inputs) -> Tensor:
        nothing = torch.zeros(1, self.width, device=states.device)
        for number, layer in enumerate(self.layers):
            around = torch.cat([states, nothing]).index_select(0, inputs["around"][number])
            states = states + self.dropout(layer(around.view(-1, 3 * self.width)).relu())
        return states


class RecurrentEncoder(nn.Module):
    """Runs each direction on its own grid, with the padding last, so that nothing is packed."""

    def __init__(
        self,
        *,
        input_width: int,
        cell: str,
        hidden_width: int,
        n_layers: int,
        projection_width: int | None,
        dropout: float,
    ) -> None:
        super().__init__()
        widths = [input_width, *[2 * hidden_width] * (n_layers - 1)]
        self.forwards = nn.ModuleList(_CELLS[cell](width, hidden_width) for width in widths)
        self.backwards = nn.ModuleList(_CELLS[cell](width, hidden_width) for width in widths)
        self.dropout = Dropout(dropout)
        self.width = projection_width or 2 * hidden_width
        self.projection = nn.Sequential()
        if projection_width:
            self.projection.extend([nn.Linear(2 * hidden_width, projection_width), nn.Tanh()])

    def forward(self, states: Tensor, inputs: Inputs) -> Tensor:
        for ahead, back in zip(self.forwards, self.backwards, strict=True):
            halves = [
                _from_grid(cell(_to_grid(states, inputs[f"{way}grid"]))[0], inputs[f"{way}cells"])
                for cell, way in ((ahead, ""), (back, "reversed_"))
            ]
            states = self.dropout(torch.cat(halves, dim=1))
        projected: Tensor = self.projection(states)
        return projected


class TransformerEncoder(nn.Module):
    def __init__(
        self, *, width: int, n_layers: int, n_heads: int, hidden_width: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = width
        self.positions = nn.Parameter(_sinusoids(width))
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            _AttentionLayer(width, n_heads, hidden_width, dropout) for _ in range(n_layers)
        )
        # Trained from scratch on a small corpus, attention finds its neighbours only if it starts
        # out near them: each head prefers close tokens, on one side and with its own reach.
        heads = torch.arange(n_heads)
        self.slopes = nn.Parameter(2.0 ** -(heads // 2).view(-1, 1, 1))
        self.centres = nn.Parameter((heads % 2 * 2.0 - 1).view(-1, 1, 1))

    def forward(self, states: Tensor, inputs: Inputs) -> Tensor:
        grid = _to_grid(states, inputs["grid"]).transpose(0, 1)
        steps = torch.arange(grid.shape[1], device=grid.device)
        grid = self.norm(grid + self.positions[steps.clamp(max=_N_POSITIONS - 1)])
        padding = (steps >= inputs["lengths"][:, None])[:, None, None, :]
        bias = -self.slopes * (steps - steps[:, None] - self.centres).abs() - 1e4 * padding
        for layer in self.layers:
            grid = layer(grid, bias)
        return _from_grid(grid.transpose(0, 1), inputs["cells"])


class _AttentionLayer(nn.Module):
    def __init__(self, width: int, n_heads: int, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.shape = (3, n_heads, width // n_heads)
        self.project = nn.Linear(width, 3 * width)
        self.combine = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.Linear(width, hidden_width), nn.ReLU(), nn.Linear(hidden_width, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.dropout = Dropout(dropout)

    def forward(self, grid: Tensor, bias: Tensor) -> Tensor:
        """`grid` is [sequences, steps, width]; `bias` is [sequences, heads, steps, steps]."""
        projected = self.project(grid).view(grid.shape[0], grid.shape[1], *self.shape)
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
        attention = (queries @ keys.transpose(2, 3) * self.shape[2] ** -0.5 + bias).softmax(dim=3)
        attended = (attention @ values).transpose(1, 2).flatten(2)
        grid = self.norms[0](grid + self.dropout(self.combine(attended)))
        states: Tensor = self.norms[1](grid + self.dropout(self.feed(grid)))
        return states


def _sinusoids(width: int) -> Tensor:
    columns = torch.arange(width)
    angles = torch.arange(_N_POSITIONS)[:, None] * 1e4 ** -(columns // 2 * 2 / width)
    return 0.1 * torch.sin(angles + columns % 2 * torch.pi / 2)


def _to_grid(states: Tensor, grid: Tensor) -> Tensor:
    """[steps, sequences, width]."""
    return states.index_select(0, grid.flatten()).view(grid.shape[0], grid.shape[1], -1)


def _from_grid(grid: Tensor, cells: Tensor) -> Tensor:
    return grid.flatten(0, 1).index_select(0, cells)
