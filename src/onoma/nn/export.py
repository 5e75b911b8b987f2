"""From a PyTorch network to ONNX graphs and their weights."""

import io
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from onoma.arrays import Arrays, under, within
from onoma.errors import OnomaError
from onoma.features.tables import is_table
from onoma.nn.int8_graph import with_int8_products
from onoma.nn.language_model import FineTuned
from onoma.nn.network import Network
from onoma.nn.quantising import in_int8
from onoma.runtime.session import LANGUAGE_MODEL, LanguageModelSession, Session, in_graph

_MOST_INT8_ERROR = 0.05


class _Positional(nn.Module):
    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *inputs: Tensor) -> Tensor:
        named = dict(zip(self.names, inputs, strict=True))
        scores: Tensor = (
            self.network(named) if isinstance(self.network, Network) else self.network(**named)
        )
        return scores


def export(network: Network, features: Arrays, *, int8: bool = False) -> tuple[bytes, Arrays]:
    """A graph for inputs of any size, and the weights that it names.

    `features` are those of some typical text. With a language model, `int8` applies to it alone.
    """
    with torch.no_grad():
        graph, _ = _trace(network.eval(), network.inputs(features))
    # Tables are most of a model's size, and lose nothing that matters at half precision.
    weights = {
        name: array.astype(np.float16 if is_table(name) else np.float32)
        for name, array in network.arrays().items()
        if not name.startswith(LANGUAGE_MODEL)
    }
    if network.language_model:
        own = _language_model(network.language_model, within(features, "0"), int8)
        weights |= under(LANGUAGE_MODEL, own)
    elif int8:
        graph = with_int8_products(graph, lambda probe: Session(probe, weights)(features))
    return graph, weights


def export_checked(network: Network, features: Arrays) -> tuple[bytes, Arrays]:
    """In int8 if that leaves the scores of `features` close."""
    exact, small = network.score(features), export(network, features, int8=True)
    if (Session(*small)(features) - exact).std() <= _MOST_INT8_ERROR * exact.std():
        return small
    return export(network, features)


@torch.no_grad()
def check_export(name: str, model: Any) -> None:
    """Refuse an encoder that ONNX Runtime cannot run, before it is trained for hours."""
    module, ids = FineTuned(model).eval(), np.arange(3, 17).reshape(2, 7)
    features = {"pieces": ids, "lengths": np.array([7, 5]), "cells": np.arange(12)}
    try:
        states = LanguageModelSession(_language_model(module, features, int8=False))(features)
        exact = module.token_states(features).numpy()
        fault = "" if (states - exact).std() < 0.1 * exact.std() else "its results differ"
    except Exception as error:  # PyTorch and ONNX Runtime have no narrower class in common.
        fault = str(error).strip().partition("\n")[0]
    if fault:
        raise OnomaError(
            f"{name}: The model cannot be run by ONNX Runtime ({fault}). Choose another."
        )


@torch.no_grad()
def _language_model(module: FineTuned, features: Arrays, int8: bool) -> Arrays:
    """Its embeddings stay out of the graph, where they would be held as float32."""
    model = module.model
    table, attention = model.get_input_embeddings(), model.config._attn_implementation
    embedded = table(torch.from_numpy(features["pieces"]))
    rows = [row[None, :n] for row, n in zip(embedded, features["lengths"], strict=True)]
    example = {
        "embedded": embedded[[0, 0], :1].repeat(1, 3, 1),
        "real": torch.ones(2, 3).tril(1).bool(),
    }
    model.set_attn_implementation("eager")  # The plain form makes the leanest graph.
    with in_int8(model, lambda: [module(row, None) for row in rows]) if int8 else nullcontext():
        graph, used = _trace(module, example)
    model.set_attn_implementation(attention)
    weights: Arrays = {
        name: array.astype(np.float16) if array.ndim > 1 and array.dtype == np.float32 else array
        for name, array in (used | {"embeddings": table.weight.detach().numpy()}).items()
    }
    return weights | {"graph": np.frombuffer(graph, np.uint8)}


def _trace(module: nn.Module, example: Mapping[str, Tensor]) -> tuple[bytes, Arrays]:
    """The graph, and the weights that are to be supplied to it by name."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter takes a tenth of a second, where the newer one takes several.
        torch.onnx.export(
            _Positional(module, list(example)).eval(),
            tuple(example.values()),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            # Leaves an unknown operator for ONNX Runtime to refuse, which it does in one line.
            operator_export_type=torch.onnx.OperatorExportTypes.ONNX_FALLTHROUGH,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
            input_names=list(example),
            output_names=["scores"],
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in range(array.ndim - (name == "embedded"))}
                for name, array in example.items()
            },
        )
    model = onnx.load_from_string(file.getvalue())
    graph, weights, used = model.graph, module.state_dict(), {}
    for node in graph.node:
        node.input[:] = [name.removeprefix("network.") for name in node.input]
    read = {name for node in graph.node for name in node.input}
    for entry in [entry for entry in graph.input if entry.name not in example]:
        graph.input.remove(entry)
        name = entry.name.removeprefix("network.")
        if name not in read or not in_graph(name):
            continue
        used[name] = weights[name].numpy()
        placeholder = graph.initializer.add(
            name=name,
            dims=used[name].shape,
            data_type=entry.type.tensor_type.elem_type,
            data_location=onnx.TensorProto.EXTERNAL,
        )
        placeholder.external_data.add(key="location", value="weights")
    graph.output[0].type.tensor_type.ClearField("shape")
    return model.SerializeToString(), used
