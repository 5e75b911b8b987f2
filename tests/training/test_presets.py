"""The contract that every preset, and every combination of parts, keeps."""

import numpy as np
import pytest
from msgspec.structs import replace

import onoma
from onoma import config as parts
from onoma.arrays import within
from onoma.config import load_preset, preset_names
from onoma.features.featuriser import Featuriser
from onoma.nn.export import export
from onoma.nn.network import Network
from onoma.runtime.session import Session
from onoma.text.tokens import tokenise
from onoma.text.windows import Sequences, segments

TEXTS = ["好", "Zbigniewski Nov2031 见了𠮷田", "张伟住在北京。" * 30, "Now Bob lives in Rome."]
ALL_EMBEDDERS = (
    parts.Lookup(features=("token", "bigram@-1"), width=16, pretrained=("chinese",)),
    parts.Spelling(letter_width=8, width=8),
    parts.Radicals(component_width=8, hidden_width=4),
)
COMBINATIONS = [
    parts.Config(
        embedders=ALL_EMBEDDERS,
        encoder=encoder,
        head=parts.Head(kind=head, scheme=scheme),
        training=parts.Training(learning_rate=0.02, lookup_learning_rate=0.1),
    )
    for encoder, head, scheme in [
        (parts.NoEncoder(), "softmax", "BIOES"),
        (parts.Convolution(dilations=(1, 3)), "span", "BIO"),
        (parts.Recurrent(cell="gru", hidden_width=16), "span", "BIOES"),
        (parts.Transformer(n_layers=1, hidden_width=16), "softmax", "BIO"),
    ]
]


def keys(docs):
    return [[entity.key for entity in doc.entities] for doc in docs]


@pytest.mark.parametrize(
    "config",
    [*map(load_preset, preset_names()), *COMBINATIONS],
    ids=[*preset_names(), *(f"combination-{number}" for number in range(len(COMBINATIONS)))],
)
def test_contract(config, people, tiny_bert, tmp_path):
    if config.language_model:
        config = tiny_bert(preset="bert-frozen" if config.language_model.frozen else "bert")
    trained = onoma.train(people, dev=people[::4], config=config, epochs=8)
    trained.save(tmp_path / "model")
    model = onoma.load(tmp_path / "model")

    assert onoma.evaluate(model, people).f1 > 0.9
    assert onoma.evaluate(model, people[::4]).f1 == pytest.approx(model.card.dev_f1)
    texts = TEXTS + [doc.text for doc in people[::7]]
    assert list(model.tag_many(texts)) == list(trained.tag_many(texts))
    assert keys(model.tag_many(texts)) == keys(map(model.tag, texts))

    if config.language_model:
        return  # Its export is checked for each architecture, in tests/nn.

    # The exported graph gives PyTorch's scores, at shapes that it was not exported at.
    card, graph, weights, arrays = model.bundle
    featuriser = Featuriser(card.config, arrays)
    network = Network(card.config, featuriser, card.head)
    for name, array in network.arrays().items():
        array[...] = weights[name]
    stored, floats = Session(graph, weights), None
    for some in (TEXTS[:1], TEXTS):
        tokens = tokenise(some, card.reading.unit)
        features = featuriser(Sequences(*tokens[:2], segments(tokens, across_lines=False)))
        exact = network.score(features)
        floats = floats or Session(*export(network, features))
        np.testing.assert_allclose(floats(features), exact, atol=2e-3)
        assert (stored(features) - exact).std() <= 0.1 * exact.std()  # It may be in int8.


def test_vectors_cover_words_that_training_never_saw(people, tmp_path, caplog):
    groups = {"ann lee bob carla diaz dev eva finn zoe": "1 0", "oslo rome lima bern graz": "0 1"}
    rows = [f"{word} {row}\n" for words, row in groups.items() for word in words.split()]
    path = tmp_path / "vectors.txt"
    path.write_text("".join([*rows, "北京 1 1\n"]))
    frozen = (parts.Lookup(width=8),)
    config = replace(COMBINATIONS[0], embedders=frozen)
    with caplog.at_level("INFO", "onoma"):
        model = onoma.train(people[30:], config=config, vectors=path, epochs=10)
    assert "14 of 15" in caplog.text
    assert "coverage" in caplog.text
    assert not len(within(model.bundle.features, "0")["keys"])
    found = [(entity.text, entity.label) for entity in model.tag("Graz , Zoe").entities]
    assert found == [("Graz", "LOC"), ("Zoe", "PER")]

    pinned = replace(config, embedders=(parts.Lookup(width=8, vector_width=3),))
    with pytest.raises(onoma.OnomaError, match=r"vectors\.txt:1"):
        onoma.train(people, config=pinned, vectors=path)
