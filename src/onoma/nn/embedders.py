"""Embedders: from a token's features to [tokens, width]."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from onoma.nn.dropout import Dropout

Inputs = Mapping[str, Tensor]

# Vectors have unit variance, and start out this large beside the learned rows.
_VECTOR_SCALE = 0.15


class LookupEmbedder(nn.Module):
    """Adds projected vectors to the sum of a token's rows in `table`.

    The table is too large to differentiate as a whole: `onoma.features.tables` sums its rows, and
    the optimiser moves them by the gradient of those sums.
    """

    def __init__(
        self,
        *,
        n_rows: int | None,
        spread: float,
        vector_widths: Mapping[str, int],
        width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        if n_rows is not None:
            self.register_buffer("table", torch.randn(n_rows + 1, width) * spread)
        self.dropout = Dropout(dropout)
        self.projections = nn.ParameterDict()
        for name, vector_width in vector_widths.items():
            projection = nn.init.orthogonal_(torch.empty(vector_width, width))
            self.projections[name] = nn.Parameter(projection * _VECTOR_SCALE)

    def forward(self, inputs: Inputs) -> Tensor:
        total = inputs.get("sums")
        for name, projection in self.projections.items():
            # A word's vector invites learning it by heart; a character's is needed whole.
            vectors = inputs[name] if name == "chinese" else self.dropout(inputs[name])
            total = vectors @ projection if total is None else total.addmm(vectors, projection)
        assert total is not None
        return total


class StatesEmbedder(nn.Module):
    """Passes on a language model's states. That has a graph of its own, which runs first."""

    def forward(self, inputs: Inputs) -> Tensor:
        return inputs["states"]


class SpellingEmbedder(nn.Module):
    """Reads each distinct word once."""

    def __init__(self, *, n_letters: int, letter_width: int, width: int) -> None:
        super().__init__()
        self.parts = nn.Embedding(n_letters + 1, letter_width, padding_idx=0)
        self.filters = nn.Linear(3 * letter_width, width)

    def forward(self, inputs: Inputs) -> Tensor:
        letters = functional.pad(self.parts(inputs["parts"]), (0, 0, 1, 1))
        states = self.filters(torch.cat([letters[:, :-2], letters[:, 1:-1], letters[:, 2:]], dim=2))
        padding = torch.arange(states.shape[1], device=states.device) >= inputs["sizes"][:, None]
        pooled: Tensor = (states - 1e4 * padding[:, :, None]).amax(dim=1)
        return pooled.index_select(0, inputs["which"])


class RadicalEmbedder(nn.Module):
    """Reads each distinct character once."""

    def __init__(self, *, n_components: int, component_width: int, hidden_width: int) -> None:
        super().__init__()
        self.parts = nn.Embedding(n_components + 1, component_width, padding_idx=0)
        self.directions = nn.ModuleList(nn.LSTM(component_width, hidden_width) for _ in range(2))

    def forward(self, inputs: Inputs) -> Tensor:
        parts, last = inputs["parts"].T.long(), inputs["sizes"] - 1
        steps = torch.arange(parts.shape[0], device=parts.device)[:, None]
        orders = parts, parts.gather(0, (last - steps).clamp(min=0))
        cells = last * parts.shape[1] + torch.arange(parts.shape[1], device=parts.device)
        states = [
            lstm(self.parts(order))[0].flatten(0, 1).index_select(0, cells)
            for lstm, order in zip(self.directions, orders, strict=True)
        ]
        return torch.cat(states, dim=1).index_select(0, inputs["which"])
