"""From a PyTorch network to an ONNX graph and its weights."""

import io
import warnings

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from onoma.arrays import Arrays
from onoma.features.tables import is_table
from onoma.nn.network import Network
from onoma.runtime.session import in_graph


class _Positional(nn.Module):
    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *inputs: Tensor) -> Tensor:
        scores: Tensor = self.network(dict(zip(self.names, inputs, strict=True)))
        return scores


def stored_weights(network: Network) -> Arrays:
    """Tables are most of a model's size, and lose nothing that matters at half precision."""
    return {
        name: array.astype(np.float16 if is_table(name) else np.float32)
        for name, array in network.arrays().items()
    }


def export(network: Network, features: Arrays) -> bytes:
    """A graph for inputs of any size, which leaves its weights to be supplied by name."""
    example = network.inputs(features)
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter takes a tenth of a second, where the newer one takes several.
        torch.onnx.export(
            _Positional(network, list(example)).eval(),
            tuple(example.values()),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
            input_names=list(example),
            output_names=["scores"],
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in range(array.ndim)}
                for name, array in example.items()
            },
        )
    model = onnx.load_from_string(file.getvalue())
    graph, weights = model.graph, network.arrays()
    for node in graph.node:
        node.input[:] = [name.removeprefix("network.") for name in node.input]
    for entry in [entry for entry in graph.input if entry.name not in example]:
        graph.input.remove(entry)
        name = entry.name.removeprefix("network.")
        if not in_graph(name):
            continue
        placeholder = graph.initializer.add(
            name=name,
            dims=weights[name].shape,
            data_type=onnx.TensorProto.FLOAT,
            data_location=onnx.TensorProto.EXTERNAL,
        )
        placeholder.external_data.add(key="location", value="weights")
    graph.output[0].type.tensor_type.ClearField("shape")
    serialised: bytes = model.SerializeToString()
    return serialised
