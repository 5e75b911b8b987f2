"""A network, run by ONNX Runtime."""

from typing import Protocol

import numpy as np
import onnxruntime

from onoma.arrays import Arrays, Floats
from onoma.decoding.decoder import TRANSITIONS
from onoma.features.tables import is_table, tables_among, with_sums


class Scorer(Protocol):
    """The seam between PyTorch and the rest: features in, [tokens, scores] out."""

    def __call__(self, features: Arrays, /) -> Floats: ...


def in_graph(weight: str) -> bool:
    return not (is_table(weight) or weight.startswith(TRANSITIONS))


class Session:
    """Each call uses one thread. Cores share the work by taking different batches."""

    def __init__(self, network: bytes, weights: Arrays) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._tables = {n: table.astype(np.float32) for n, table in tables_among(weights).items()}
        weights = {name: array for name, array in weights.items() if in_graph(name)}
        values = [
            onnxruntime.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(array, np.float32))
            for array in weights.values()
        ]
        if weights:
            options.add_external_initializers(list(weights), values)
        self._values = values  # The session may point into them.
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, features: Arrays) -> Floats:
        inputs = with_sums(features, self._tables)
        scores: Floats = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return scores
