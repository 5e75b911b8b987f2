import numpy as np
import onnx
import pytest

import onoma
from onoma.features.featuriser import Featuriser
from onoma.nn.export import export
from onoma.nn.network import Network
from onoma.runtime.session import Session
from onoma.text.tokens import tokenise
from onoma.text.windows import Sequences, segments

TEXTS = ["好", "Zbigniewski Nov2031 见了𠮷田", "张伟住在北京。" * 30, "Now Bob lives in Rome."]
PRODUCT, LSTM = "MatMulIntegerToFloat", "DynamicQuantizeLSTM"


@pytest.mark.parametrize(
    ("preset", "operators"),
    [
        ("fast", {PRODUCT}),
        ("radical-lstm-crf", {PRODUCT, LSTM}),
        ("word-rnn-crf", {PRODUCT}),
        ("transformer-crf", set()),
    ],
)
def test_scores_stay_close_and_batch_mates_change_no_bit(preset, operators, people):
    card, _, weights, arrays = onoma.train(people, people[:4], preset=preset, epochs=2).bundle
    featuriser = Featuriser(card.config, arrays)
    network = Network(card.config, featuriser, card.head)
    for name, array in network.arrays().items():
        array[...] = weights[name]

    def features(texts):
        tokens = tokenise(texts, card.reading.unit)
        return featuriser(Sequences(*tokens[:2], segments(tokens, across_lines=False)))

    graph, weights = export(network, features([doc.text for doc in people]), int8=True)
    used = {node.op_type for node in onnx.load_from_string(graph).graph.node}
    assert used & {PRODUCT, LSTM} == operators
    session = Session(graph, weights)
    together, exact = session(features(TEXTS)), network.score(features(TEXTS))
    assert (together - exact).std() < 0.04 * exact.std()
    apart = np.concatenate([session(features([text])) for text in TEXTS])
    np.testing.assert_allclose(together, apart, rtol=0, atol=0 if operators else 1e-4)
