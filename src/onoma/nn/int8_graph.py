"""A small network's products and recurrent layers in int8, at scales that batch-mates cannot move.

The graph rounds its own weights, which ONNX Runtime does once on loading, so the stored ones stay
exact for further training.
"""

from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from onoma.arrays import Floats

# Without VNNI, a processor adds pairs of products in 16 bits. Larger weights could overflow those.
_WEIGHT_STEPS = np.float32(63)
_HEADROOM = np.float32(1.5)
"""Over the largest value that the typical text gave. Beyond that, values are clipped."""
_ZERO = np.uint8(128)
_STATE_STEP = np.float32(1 / 127)
_TINY = np.float32(1e-12)
_EXTENSIONS = "com.microsoft"
_RECURRENT = ("LSTM", "RNN")
# By half and by gate (input, output, forget, cell), of two units whose states are always the
# highest and the lowest.
_PINNED_BIASES = 30 * np.array(2 * [[[1, 1], [1, 1], [1, 1], [1, -1]]], np.float32)


def with_int8_products(graph: bytes, run: Callable[[bytes], Floats]) -> bytes:
    """`run` gives a graph's output for some typical text."""
    probe, out = _Graph(graph), _Graph(graph)
    nodes = {node.output[0]: node for node in probe.nodes}
    # Padding changes the last bits of attention, and rounding would make those show.
    if any(node.op_type == "Softmax" for node in nodes.values()):
        return graph
    constants = {weight.name for weight in probe.model.graph.initializer}
    for name, node in nodes.items():
        if constants.issuperset(node.input):
            constants.add(name)
    # A product of the graph's own input stays: typical text says little about a table's range.
    chosen = [
        name
        for name, node in nodes.items()
        if node.op_type in ("Gemm", "MatMul", *_RECURRENT)
        and node.input[0] in nodes
        and node.input[1] in constants
    ]
    if not chosen:
        return graph
    flat = [probe.add("Flatten", nodes[name].input[0], axis=0) for name in chosen]
    probe.model.graph.output[0].name = probe.add("Concat", *map(probe.peaks, flat), axis=0)
    measured = run(probe.model.SerializeToString()).ravel() * _HEADROOM
    limits = dict(zip(chosen, measured, strict=True))
    uses = Counter(name for node in nodes.values() for name in node.input)
    steps = {
        _first_move(nodes[name], nodes, uses): limit / 127
        for name, limit in limits.items()
        if nodes[name].op_type not in _RECURRENT
    }
    out.model.opset_import.add(domain=_EXTENSIONS, version=1)
    del out.nodes[:]
    for name, node in nodes.items():
        if name in steps:
            node.input[0] = out.add("QuantizeLinear", node.input[0], steps[name], _ZERO)
        if name not in limits:
            out.nodes.append(node)
            continue
        if node.op_type == "LSTM":
            _lstm(out, node, limits[name])
        elif node.op_type == "RNN":
            _rnn(out, node, limits[name] / 127)
        else:
            _product(out, node, limits[name] / 127, has_bias=constants.issuperset(node.input[2:]))
        out.nodes[-1].output[0] = name
    return bytes(out.model.SerializeToString())


class _Graph:
    def __init__(self, graph: bytes) -> None:
        self.model = onnx.load_from_string(graph)
        self.nodes = self.model.graph.node
        self._numbers = count()

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """The name of the new node's output. An input is a name or a constant."""
        names = [
            each
            if isinstance(each, str)
            else self.add("Constant", value=numpy_helper.from_array(np.asarray(each)))
            for each in inputs
        ]
        output = f"int8.{next(self._numbers)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def peaks(self, values: str, axis: int = -1, *, keepdims: bool = True) -> str:
        largest = self.add("ReduceMax", self.add("Abs", values), axes=[axis], keepdims=keepdims)
        return self.add("Add", largest, _TINY)

    def rounded(self, matrix: str) -> tuple[str, str]:
        """Weights of [..., inputs, outputs] in int8, and the scale of each output."""
        scales = self.add("Div", self.peaks(matrix, -2, keepdims=False), _WEIGHT_STEPS)
        whole = self.add("Round", self.add("Div", matrix, scales))
        return self.add("Cast", whole, to=onnx.TensorProto.INT8), scales


def _first_move(node: NodeProto, nodes: dict[str, NodeProto], uses: Counter[str]) -> str:
    """Where to round a product's input: before it is gathered, as bytes are quicker to move."""
    while (source := nodes.get(node.input[0])) and source.op_type in ("Reshape", "Gather"):
        if uses[node.input[0]] > 1:
            break
        node = source
    return str(node.output[0])


def _product(graph: _Graph, node: NodeProto, step: np.float32, *, has_bias: bool) -> None:
    values, matrix, *added = node.input
    if any(attribute.name == "transB" and attribute.i for attribute in node.attribute):
        matrix = graph.add("Transpose", matrix)
    matrix, scales = graph.rounded(matrix)
    inputs = values, matrix, step, scales, _ZERO, "", *(added if has_bias else ())
    product = graph.add("MatMulIntegerToFloat", *inputs, domain=_EXTENSIONS)
    if not has_bias:
        graph.add("Add", product, *added)


def _rnn(graph: _Graph, node: NodeProto, step: np.float32) -> None:
    """As a loop over the steps, because ONNX Runtime's own RNN is several times as slow."""
    values, *weights, biases = node.input[:4]
    (inward, inward_scales), (recurrent, scales) = (
        graph.rounded(graph.add("Transpose", graph.add("Squeeze", each, [0]))) for each in weights
    )
    bias = graph.add("ReduceSum", graph.add("Reshape", biases, [2, -1]), [0], keepdims=0)
    values = graph.add("QuantizeLinear", values, step, _ZERO)
    inputs = values, inward, step, inward_scales, _ZERO, "", bias
    sums = graph.add("MatMulIntegerToFloat", *inputs, domain=_EXTENSIONS)
    zeros = graph.add("ConstantOfShape", graph.add("Shape", sums, start=1))
    # The nodes from here on move into the loop, which takes the last state and one step of sums.
    first, before, own = len(graph.nodes), f"{sums}.before", f"{sums}.own"
    whole = graph.add("QuantizeLinear", before, _STATE_STEP, _ZERO)
    factors = whole, recurrent, _STATE_STEP, scales, _ZERO
    product = graph.add("MatMulIntegerToFloat", *factors, domain=_EXTENSIONS)
    state = graph.add("Tanh", graph.add("Add", product, own))
    names = before, own, state, graph.add("Identity", state)
    ends = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names]
    body = helper.make_graph(graph.nodes[first:], sums, ends[:2], ends[2:])
    del graph.nodes[first:]
    states = graph.add("Scan", zeros, sums, body=body, num_scan_inputs=1)
    graph.nodes[-1].output.insert(0, f"{sums}.last")
    graph.add("Unsqueeze", states, [1])


def _lstm(graph: _Graph, node: NodeProto, limit: np.float32) -> None:
    """ONNX Runtime takes the scales from the extremes of the batch's inputs and of its states.

    So the extremes are pinned: by two more inputs at the limits, and by two more units, whose
    cells gain or lose 1 at every step, the most that a cell can. Nothing reads any of the four.
    """
    values, inward, recurrent, biases = node.input[:4]
    width = helper.get_node_attr_value(node, "hidden_size")
    values = graph.add("Clip", values, -limit, limit)
    values = graph.add("Pad", values, [0, 0, 1, 0, 0, 0], -limit)
    values = graph.add("Pad", values, [0, 0, 1, 0, 0, 0], limit)
    matrices, scales = [], []
    for matrix in inward, recurrent:
        gates = graph.add("Reshape", matrix, [4, width, -1])
        gates = graph.add("Pad", gates, [0, 2, 2, 0, 0, 0])
        gates = graph.add("Reshape", gates, [1, 4 * (width + 2), -1])
        whole, scale = graph.rounded(graph.add("Transpose", gates, perm=[0, 2, 1]))
        matrices.append(whole)
        scales += [scale, np.zeros((1, 4 * (width + 2)), np.int8)]
    biases = graph.add("Reshape", biases, [2, 4, width])
    biases = graph.add("Concat", _PINNED_BIASES, biases, axis=2)
    inputs = values, *matrices, graph.add("Reshape", biases, [1, -1]), "", "", "", "", *scales
    states = graph.add("DynamicQuantizeLSTM", *inputs, hidden_size=width + 2, domain=_EXTENSIONS)
    graph.add("Slice", states, [2], [width + 2], [3])
