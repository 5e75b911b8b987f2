"""Embedders: from a token's features to [tokens, width]."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

Inputs = Mapping[str, Tensor]


class Rows(nn.Module):
    """Sums rows of a table that is too large to differentiate as a whole. Row 0 stays zero.

    In training it remembers its last input and output, and the optimiser moves only those rows.
    """

    table: Tensor

    def __init__(self, *, n_rows: int, width: int, spread: float) -> None:
        super().__init__()
        table = torch.randn(n_rows + 1, width) * spread
        table[0] = 0
        self.register_buffer("table", table)
        self.last: tuple[Tensor, Tensor] | None = None

    def forward(self, rows: Tensor) -> Tensor:
        """`rows` is [tokens, features]."""
        if torch.jit.is_tracing():  # type: ignore[attr-defined]
            return functional.embedding(rows.T, self.table).sum(0)
        sums = functional.embedding_bag(rows, self.table, mode="sum")
        if self.training:
            self.last = rows, sums.requires_grad_()
        return sums


class LookupEmbedder(nn.Module):
    def __init__(self, *, rows: Rows | None, vector_widths: Mapping[str, int], width: int) -> None:
        super().__init__()
        self.rows = rows
        self.projections = nn.ParameterDict()
        for name, vector_width in vector_widths.items():
            projection = nn.init.orthogonal_(torch.empty(vector_width, width))
            self.projections[name] = nn.Parameter(projection * float(__import__("os").environ.get("PS", 0.3)))

    def forward(self, inputs: Inputs) -> Tensor:
        total = self.rows(inputs["rows"]) if self.rows else None
        for name, projection in self.projections.items():
            vectors = inputs[name]
            total = vectors @ projection if total is None else total.addmm(vectors, projection)
        assert total is not None
        return total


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
