import gzip

import pytest
from safetensors.numpy import load_file

import onoma
from onoma import Doc
from onoma.training import pretraining


@pytest.fixture
def texts(people, tmp_path):
    path = tmp_path / "texts.txt.gz"
    path.write_bytes(gzip.compress("".join(f"{doc.text}\n\n" for doc in people * 3).encode()))
    return path


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_the_adapted_encoder_guesses_better_and_can_be_fine_tuned(
    kind, texts, people, tiny_encoder, tmp_path
):
    encoder = tiny_encoder(kind, "ForMaskedLM")
    losses = onoma.pretrain(texts, tmp_path / "adapted", encoder=encoder, steps=40)
    assert losses.after < losses.before
    model = onoma.train(people, encoder=tmp_path / "adapted", epochs=1)
    assert model.card.config.language_model.name == str(tmp_path / "adapted")


def test_a_stopped_run_resumes_to_the_same_weights(texts, tiny_encoder, run, tmp_path, monkeypatch):
    command = ["pretrain", texts, "--encoder", tiny_encoder("bert", "ForMaskedLM"), "--steps", 6]
    assert "held-out text went from" in run(*command, "-o", tmp_path / "whole").stderr
    write = pretraining.write_checkpoint

    def stopping(path, progress, state):
        write(path, progress, state)
        if progress.step == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pretraining, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(pretraining, "write_checkpoint", stopping)
        assert run(*command, "-o", tmp_path / "parts").exit_code == 130
    assert not (tmp_path / "parts").exists()
    assert "after step 3" in run(*command, "-o", tmp_path / "parts", "--resume").stderr
    whole, parts = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "parts"))
    assert all((whole[name] == parts[name]).all() for name in whole)


def test_refusals(texts, tiny_encoder, tmp_path):
    masked = tiny_encoder("bert", "ForMaskedLM")
    for data, output, encoder, words in [
        (texts, tmp_path, masked, "This exists"),
        ([Doc(" ")], tmp_path / "new", masked, "no text"),
        ([Doc("张伟")], tmp_path / "new", masked, "too few"),
        (["a text, not a path"], tmp_path / "new", masked, r"Doc\(text\)"),
        (texts, tmp_path / "new", tiny_encoder("gpt2"), "no masked language model"),
        (texts, tmp_path / "new", tiny_encoder("electra"), "no trained weights"),
    ]:
        with pytest.raises(onoma.OnomaError, match=words):
            onoma.pretrain(data, output, encoder=encoder)
    assert not (tmp_path / "new").exists()
