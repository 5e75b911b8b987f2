"""Wiring the parts that a configuration names."""

from typing import Any

import torch
from torch import Tensor, nn

from onoma import config as parts
from onoma.arrays import Arrays, Floats, within
from onoma.config import Config
from onoma.decoding.decoder import TRANSITIONS
from onoma.decoding.plan import HeadPlan
from onoma.features.featuriser import Featuriser, LookupInputs
from onoma.features.parts import Parts
from onoma.features.pieces import Pieces
from onoma.features.tables import tables_among, with_sums
from onoma.nn import embedders, encoders
from onoma.nn.devices import CPU
from onoma.nn.dropout import Dropout
from onoma.nn.embedders import Inputs
from onoma.nn.heads import Head
from onoma.nn.language_model import FineTuned, Frozen


class Network(nn.Module):
    def __init__(
        self, config: Config, featuriser: Featuriser, plan: HeadPlan, pretrained: Any = None
    ) -> None:
        """`pretrained` is the Hugging Face encoder, if the configuration names one."""
        super().__init__()
        self.device = CPU
        self.language_model: FineTuned | None = None
        if part := config.language_model:
            self.language_model = Frozen(pretrained) if part.frozen else FineTuned(pretrained)
        self.embedders = nn.ModuleList(
            _embedder(part, inputs, plan.n_scores)
            for part, inputs in zip(config.embedders, featuriser.embedders, strict=True)
        )
        self.dropout = Dropout(config.training.dropout)
        self.encoder = encoder = _encoder(config.encoder, config.width)
        self.head = Head(plan=plan, input_width=None if config.is_linear else encoder.width)
        self.tables = tables_among(self.arrays())

    def forward(self, inputs: Inputs) -> Tensor:
        """[tokens, scores]."""
        states = [part(within(inputs, str(number))) for number, part in enumerate(self.embedders)]
        joined = states[0] if len(states) == 1 else torch.cat(states, dim=1)
        scores: Tensor = self.head(self.encoder(self.dropout(joined), inputs))
        return scores

    def inputs(self, features: Arrays) -> dict[str, Tensor]:
        arrays = with_sums(features, self.tables)
        inputs = {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}
        if self.language_model:
            inputs["0.states"] = self.language_model.token_states(within(features, "0"))
        return inputs

    def place(self, device: torch.device) -> None:
        """Move all but the tables, whose rows are summed and trained on the CPU."""
        self.to(device)
        self.device = device
        for number, table in self.tables.items():
            self.embedders[int(number)].table = torch.from_numpy(table)

    def score(self, features: Arrays) -> Floats:
        """The network as a `Scorer`."""
        with torch.no_grad():
            scores: Floats = self.eval()(self.inputs(features)).cpu().numpy()
        return scores

    def transitions(self) -> Arrays:
        """The weights that a `Decoder` takes."""
        named = self.head.transitions.state_dict(prefix=f"{TRANSITIONS}.")
        return {name: weight.cpu().numpy() for name, weight in named.items()}

    def arrays(self) -> Arrays:
        """The weights. On a CPU, they share their memory with the network."""
        return {name: weight.cpu().numpy() for name, weight in self.state_dict().items()}


def _embedder(
    part: parts.Embedder, inputs: LookupInputs | Parts | Pieces, n_scores: int
) -> nn.Module:
    if isinstance(inputs, Pieces):
        return embedders.StatesEmbedder()
    size = len(inputs.vocabulary)
    if isinstance(part, parts.Spelling):
        return embedders.SpellingEmbedder(
            n_letters=size, letter_width=part.letter_width, width=part.width
        )
    if isinstance(part, parts.Radicals):
        return embedders.RadicalEmbedder(
            n_components=size, component_width=part.component_width, hidden_width=part.hidden_width
        )
    assert isinstance(inputs, LookupInputs) and isinstance(part, parts.Lookup)
    return embedders.LookupEmbedder(
        n_rows=size if part.features else None,
        spread=0.02 if part.width else 0,
        vector_widths={name: table.width for name, table in inputs.vectors.items()},
        width=part.width or n_scores,
        dropout=part.vector_dropout,
    )


def _encoder(
    part: parts.Encoder, width: int
) -> (
    encoders.IdentityEncoder
    | encoders.ConvolutionEncoder
    | encoders.RecurrentEncoder
    | encoders.TransformerEncoder
):
    if isinstance(part, parts.Convolution):
        return encoders.ConvolutionEncoder(
            width=width, n_layers=len(part.dilations), dropout=part.dropout
        )
    if isinstance(part, parts.Recurrent):
        return encoders.RecurrentEncoder(
            input_width=width,
            cell=part.cell,
            hidden_width=part.hidden_width,
            n_layers=part.n_layers,
            projection_width=part.projection_width,
            dropout=part.dropout,
        )
    if isinstance(part, parts.Transformer):
        return encoders.TransformerEncoder(
            width=width,
            n_layers=part.n_layers,
            n_heads=part.n_heads,
            hidden_width=part.hidden_width,
            dropout=part.dropout,
        )
    return encoders.IdentityEncoder(width=width)
