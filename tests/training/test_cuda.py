"""Training on an NVIDIA card. These tests skip on a machine without one."""

import pytest
import torch
from msgspec.structs import replace

import onoma
from onoma.config import load_preset, preset_names
from onoma.training.pretraining import pretrain

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
SMALL = [name for name in preset_names() if name not in ("bert", "bert-frozen", "hmm")]


def check(people, config, device="cuda"):
    """The card does the work, and the model tags on the CPU."""
    torch.cuda.reset_peak_memory_stats()
    model = onoma.train(people, people, config=config, epochs=12, device=device)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated()
    assert onoma.evaluate(model, people).f1 > 0.9


@pytest.mark.parametrize("preset", SMALL)
def test_each_small_preset(preset, people):
    check(people, load_preset(preset))


@pytest.mark.parametrize("kind", ["softmax", "layers", "span"])
def test_each_head(kind, people):
    config = load_preset("fast")
    check(people, replace(config, head=replace(config.head, kind=kind)))


@pytest.mark.parametrize("preset", ["bert", "bert-frozen"])
def test_a_transformer_takes_the_card_unasked(preset, people, tiny_bert):
    check(people, tiny_bert(preset=preset), "auto")


def test_a_model_is_continued(people, model):
    continued = onoma.train(people, people, from_model=model, epochs=2, device="cuda")
    assert onoma.evaluate(continued, people).f1 > 0.9


def test_pretraining(people, tiny_encoder, tmp_path):
    encoder = tiny_encoder(task="ForMaskedLM")
    losses = pretrain(people * 5, tmp_path / "adapted", encoder=encoder, steps=30, device="cuda")
    assert losses.after < losses.before
