"""A pretrained transformer's states for each token: fine-tuned, or frozen and mixed as in ELMo."""

import tempfile
import weakref
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from onoma.arrays import Arrays, Ints
from onoma.nn.devices import mixed_precision

_ALL_LAYERS = {"output_hidden_states": True}


class FineTuned(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, embedded: Tensor, real: Tensor | None) -> Tensor:
        """[rows, steps, width]; `real` is false for padding. This is what is exported."""
        states: Tensor = self.model(inputs_embeds=embedded, attention_mask=real).last_hidden_state
        return states

    def token_states(self, features: Arrays) -> Tensor:
        """[tokens, width], from what `Pieces` made."""
        states = self._run(features["pieces"], features["lengths"]).last_hidden_state
        cells = torch.from_numpy(features["cells"]).to(states.device)
        chosen: Tensor = states.flatten(0, 1).index_select(0, cells).float()
        return chosen

    def _run(self, pieces: Ints, lengths: Ints, **options: bool) -> Any:
        device = self.model.device
        real = np.arange(pieces.shape[1]) < lengths[:, None]
        mask = None if real.all() else torch.from_numpy(real).to(device)
        with mixed_precision(device):
            return self.model(torch.from_numpy(pieces).to(device), attention_mask=mask, **options)


class Frozen(FineTuned):
    """Each distinct row's states are computed once, and kept in a temporary file."""

    def __init__(self, model: Any) -> None:
        super().__init__(model.requires_grad_(False).eval())
        self.mix = nn.Parameter(torch.zeros(model.config.num_hidden_layers + 1))
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[bytes, int] = {}

    def train(self, mode: bool = True) -> "Frozen":
        return self

    def forward(self, embedded: Tensor, real: Tensor | None) -> Tensor:
        output = self.model(inputs_embeds=embedded, attention_mask=real, **_ALL_LAYERS)
        return self._mixed(self._layers(output))

    def token_states(self, features: Arrays) -> Tensor:
        pieces, lengths = features["pieces"], features["lengths"]
        keys = [row[:length].tobytes() for row, length in zip(pieces, lengths, strict=True)]
        new = [row for row, key in enumerate(keys) if key not in self._places]
        if new:
            with torch.no_grad():
                layers = self._layers(self._run(pieces[new], lengths[new], **_ALL_LAYERS))
            for row, states in zip(new, layers.half().cpu().numpy(), strict=True):
                self._places[keys[row]] = self._file.seek(0, 2)
                self._file.write(states[: lengths[row]].data)
        grid = np.empty((*pieces.shape, len(self.mix), self.model.config.hidden_size), np.float16)
        for key, states, length in zip(keys, grid, lengths, strict=True):
            self._file.seek(self._places[key])
            self._file.readinto(states[:length].data)
        chosen = torch.from_numpy(grid).flatten(0, 1)[features["cells"]]
        return self._mixed(chosen.to(self.mix.device).float())

    def _layers(self, output: Any) -> Tensor:
        """[rows, steps, layers, width]. Layers differ in scale, so each is normalised."""
        stacked = torch.stack(output.hidden_states, dim=2).float()
        return functional.layer_norm(stacked, (self.model.config.hidden_size,))

    def _mixed(self, layers: Tensor) -> Tensor:
        return self.mix.softmax(dim=0) @ layers
