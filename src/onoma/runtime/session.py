"""A network, run by ONNX Runtime."""

import os
from typing import Protocol

import numpy as np

# Read on import. Without it, ONNX Runtime reports to Microsoft whatever it is told later.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from onoma.arrays import Arrays, Floats, within
from onoma.decoding.decoder import TRANSITIONS
from onoma.features.pieces import ROUNDING
from onoma.features.tables import is_table, tables_among, with_sums

LANGUAGE_MODEL = "language_model"
"""Its weights lie under this name, beside its own `graph` and its `embeddings`."""


class Scorer(Protocol):
    """The seam between PyTorch and the rest: features in, [tokens, scores] out."""

    def __call__(self, features: Arrays, /) -> Floats: ...


def in_graph(weight: str) -> bool:
    return not (is_table(weight) or weight.startswith((TRANSITIONS, LANGUAGE_MODEL)))


class Session:
    """Each call uses one thread. Cores share the work by taking different batches."""

    def __init__(self, network: bytes, weights: Arrays) -> None:
        self._tables = {n: table.astype(np.float32) for n, table in tables_among(weights).items()}
        self._graph = _Graph(network, {n: array for n, array in weights.items() if in_graph(n)})
        own = within(weights, LANGUAGE_MODEL)
        self._language_model = LanguageModelSession(own) if own else None

    def __call__(self, features: Arrays) -> Floats:
        inputs = with_sums(features, self._tables)
        if self._language_model:
            inputs["0.states"] = self._language_model(within(features, "0"))
        return self._graph(inputs)


class LanguageModelSession:
    """A row is padded by its own length alone, and runs with the rows that come out as long.

    Other padding would change the last bits of a sum, and rounding to int8 would make those show.
    """

    def __init__(self, weights: Arrays) -> None:
        self._embeddings = weights.pop("embeddings")
        self._graph = _Graph(weights.pop("graph").tobytes(), weights)

    def __call__(self, inputs: Arrays) -> Floats:
        rows, steps = np.divmod(inputs["cells"], inputs["pieces"].shape[1])
        pieces, lengths = np.pad(inputs["pieces"], ((0, 0), (0, ROUNDING))), inputs["lengths"]
        padded = lengths + -lengths % ROUNDING
        parts, places = [], []
        for length in np.unique(padded):
            group, tokens = np.flatnonzero(padded == length), padded[rows] == length
            embedded = self._embeddings[pieces[group, :length]].astype(np.float32)
            states = self._graph(
                {"embedded": embedded, "real": np.arange(length) < lengths[group, None]}
            )
            parts.append(states[group.searchsorted(rows[tokens]), steps[tokens]])
            places.append(np.flatnonzero(tokens))
        return np.concatenate(parts)[np.concatenate(places).argsort()]


class _Graph:
    def __init__(self, graph: bytes, weights: Arrays) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        values = [
            onnxruntime.OrtValue.ortvalue_from_numpy(
                np.ascontiguousarray(array, np.int8 if array.dtype == np.int8 else np.float32)
            )
            for array in weights.values()
        ]
        if weights:
            options.add_external_initializers(list(weights), values)
        self._values = values  # The session may point into them.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, inputs: Arrays) -> Floats:
        output: Floats = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return output
