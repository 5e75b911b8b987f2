"""Each architecture of language model, from training to ONNX Runtime and back."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace

import onoma
from onoma import config as parts
from onoma.arrays import within
from onoma.features.featuriser import Featuriser
from onoma.nn import hub
from onoma.nn.network import Network
from onoma.runtime.session import Session
from onoma.text.tokens import tokenise
from onoma.text.windows import Sequences, segments
from onoma.training.continuing import inherit

TEXTS = ["好", "Zbigniewski Nov2031 见了𠮷田", "张伟住在北京。" * 30, "Now Bob lives in Rome."]
CASES = {
    "bert": ("bert", {"precision": "int8"}, {}),
    "roberta": ("roberta", {"precision": "float"}, {"head": parts.Head(kind="softmax")}),
    "ernie": ("ernie", {"precision": "int8", "n_layers": 1}, {"head": parts.Head(kind="span")}),
    "electra": ("electra", {"precision": "int8"}, {"encoder": parts.Recurrent(hidden_width=8)}),
    "xlm-roberta": ("xlm-roberta", {"precision": "int8"}, {}),
    "distilbert": ("distilbert", {"precision": "float"}, {}),
    "gpt2": ("gpt2", {"precision": "int8"}, {}),
    "frozen": ("bert", {"precision": "float", "frozen": True}, {}),
}


@pytest.mark.parametrize(("kind", "part", "others"), CASES.values(), ids=CASES)
def test_stored_model_scores_as_pytorch_does(kind, part, others, people, tiny_bert, monkeypatch):
    monkeypatch.setattr("onoma.nn.devices._has_bfloat16", lambda _: False)
    model = onoma.train(people, people, config=replace(tiny_bert(kind, **part), **others), epochs=3)
    card, graph, weights, arrays = model.bundle
    int8 = part["precision"] == "int8"
    assert any(array.dtype == np.int8 for array in weights.values()) == int8
    assert card.dev_f1 > (0.1 if "frozen" in part else 0.6)

    featuriser = Featuriser(card.config, arrays)
    network = Network(card.config, featuriser, card.head, hub.empty_model(within(arrays, "0")))
    inherit(network, card, model.bundle, partly_labelled=False)
    session = Session(graph, weights)

    def scores(scorer, texts):
        tokens = tokenise(texts, "words")
        return scorer(featuriser(Sequences(*tokens[:2], segments(tokens, across_lines=False))))

    together, exact = scores(session, TEXTS), scores(network.score, TEXTS)
    assert (together - exact).std() < (0.03 if int8 else 0.002) * exact.std()
    apart = np.concatenate([scores(session, [text]) for text in TEXTS])
    np.testing.assert_allclose(together, apart, atol=1e-5)


def test_a_frozen_encoder_reads_each_sentence_once_and_keeps_its_weights(
    people, tiny_bert, monkeypatch
):
    from onoma.nn.language_model import Frozen

    rows, run = [], Frozen._run

    def counted(self, pieces, lengths, **options):
        rows.extend(row[:length].tobytes() for row, length in zip(pieces, lengths, strict=True))
        return run(self, pieces, lengths, **options)

    monkeypatch.setattr(Frozen, "_run", counted)
    config = tiny_bert(preset="bert-frozen", precision="float")
    weights = onoma.train(people, people, config=config, epochs=3).bundle.weights
    assert len(rows) == len(set(rows)) == len(people)
    assert np.ptp(weights["language_model.mix"]) > 0
    name = "encoder.layer.1.output.dense.weight"
    original = hub.open_model(config.language_model.name).model.state_dict()[name]
    assert torch.equal(torch.from_numpy(weights[f"language_model.model.{name}"]), original.half())
