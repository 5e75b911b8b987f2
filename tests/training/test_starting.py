"""The pretrained start of `standard` and `fast`."""

import logging

import numpy as np
import pytest
from msgspec.structs import replace

import onoma
from onoma.config import load_preset
from onoma.features.builtin import builtin_table


def still(config):
    """Trains without moving."""
    rates = dict.fromkeys(("learning_rate", "lookup_learning_rate"), 1e-12)
    return replace(config, training=replace(config.training, epochs=1, **rates))


@pytest.mark.parametrize("preset", ["standard", "fast"])
@pytest.mark.parametrize("language", ["chinese", "english"])
def test_every_pretrained_weight_finds_its_place(preset, language, people):
    docs = people[:30] if language == "chinese" else people[30:]
    bundle = onoma.train(docs, config=still(load_preset(preset))).bundle
    start = dict(builtin_table(f"{preset}-{language}"))
    keys = start.pop("keys")
    assert (bundle.features["0.keys"][: len(keys)] == keys).all()
    assert {name for name in bundle.weights if not name.startswith("head")} == set(start)
    for name, weight in start.items():
        np.testing.assert_allclose(bundle.weights[name][: len(weight)], weight, atol=1e-6)


def test_a_network_of_another_shape_starts_afresh(people, caplog):
    config = load_preset("fast")
    config = replace(config, encoder=replace(config.encoder, dilations=(1, 2, 4)))
    with caplog.at_level(logging.INFO, "onoma"):
        model = onoma.train(people, people, config=config, epochs=12)
    assert "starts afresh" in caplog.text
    assert model.card.config.encoder.start is None
    assert model.card.dev_f1 > 0.95


def test_names_that_training_never_saw_are_found_in_new_wording(people):
    model = onoma.train(people[30:])
    found = model.tag("Yesterday the mayor of Nairobi met Margaret Thatcher.").entities
    assert [(e.text, e.label) for e in found] == [("Nairobi", "LOC"), ("Margaret Thatcher", "PER")]
