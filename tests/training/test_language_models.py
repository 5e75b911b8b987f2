"""What users count on when they train with a pretrained transformer."""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

import onoma
from onoma import Doc, Entity
from onoma.training import finishing
from onoma.training.trainer import Trainer


@pytest.fixture(scope="module")
def long_docs(people):
    """With more pieces than the tiny encoder has positions."""
    docs = []
    for number, doc in enumerate(people[:30]):
        before = "。" * (number * 5)
        moved = [Entity(e.start + len(before), e.end + len(before), e.label) for e in doc.entities]
        docs.append(Doc(before + doc.text + "。" * (150 - len(before)), moved))
    return docs


def test_texts_past_the_model_s_positions_are_learned_and_tagged(long_docs, tiny_bert):
    model = onoma.train(long_docs, long_docs, config=tiny_bert(), epochs=8)
    assert model.card.dev_f1 > 0.95
    for count in (50, 62, 238, 318, 1200):
        found = model.tag("。" * count + "王小明住在乌鲁木齐。" + "。" * 400).entities
        assert [(e.start - count, e.text) for e in found] == [(0, "王小明"), (5, "乌鲁木齐")]


def test_the_folder_outlives_its_encoder(people, tiny_encoder, run, tmp_path):
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    onoma.write(people, data := tmp_path / "people.jsonl")
    arguments = ["train", data, "--dev", data, "--epochs", 1, "--device", "cpu", "-o"]
    assert run(*arguments, tmp_path / "first", "--encoder", encoder).exit_code == 0
    shutil.rmtree(encoder)
    assert run("tag", tmp_path / "first", "--text", "张伟").exit_code == 0
    assert run(*arguments, tmp_path / "second", "--from", tmp_path / "first").exit_code == 0
    assert str(encoder) in run("info", tmp_path / "second").stdout


@pytest.mark.parametrize(("tolerated", "int8"), [(1.0, True), (-1.0, False)])
def test_dev_f1_decides_on_int8(tolerated, int8, people, tiny_bert, monkeypatch):
    monkeypatch.setattr(finishing, "_MOST_INT8_LOSS", tolerated)
    model = onoma.train(people, people, config=tiny_bert(), epochs=1)
    assert any(array.dtype == np.int8 for array in model.bundle.weights.values()) == int8


def test_a_resumed_run_gives_the_same_model(people, tiny_bert, tmp_path, monkeypatch):
    options = {"config": tiny_bert(precision="float"), "epochs": 2, "checkpoint": tmp_path / "c"}
    whole = onoma.train(people, people, **options).bundle.weights
    epoch = Trainer._epoch

    def stopped(self, number, display):
        if number == 2:
            raise KeyboardInterrupt
        return epoch(self, number, display)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_epoch", stopped)
        onoma.train(people, people, **options)
    resumed = onoma.train(people, people, resume=True, **options).bundle.weights
    np.testing.assert_equal(resumed, whole)


def test_learning_rates_are_separate(people, tiny_bert):
    config = tiny_bert(precision="float")
    still = replace(config, training=replace(config.training, language_model_learning_rate=1e-12))
    one, two = (onoma.train(people, config=still, epochs=n).bundle.weights for n in (1, 2))
    name = "language_model.model.encoder.layer.0.output.dense.weight"
    assert np.array_equal(one[name], two[name])
    assert not np.array_equal(one["head.output.weight"], two["head.output.weight"])
