import functools
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from msgspec.structs import replace

import onoma
from onoma import Doc, Entity
from onoma.cli import main
from onoma.config import load_preset

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which is not part of the repository."""
    folder = Path(os.environ.get("ONOMA_CORPORA", Path(__file__).parents[2] / "shared/corpora"))
    if not folder.is_dir():
        pytest.skip("the corpora are absent; set ONOMA_CORPORA")
    return folder


@pytest.fixture(scope="session")
def run():
    """Runs `onoma` in this process; the result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments, stdin=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def people():
    """Sixty small documents that say who lives where, in Chinese and English."""
    frames = [
        ("{}住在{}。", "张伟 李娜 王小明 刘洋 陈静 欧阳锋", "北京 上海 广州 乌鲁木齐 南京"),
        (
            "Now {} lives in {}.",
            "Ann_Lee Bob Carla_Diaz Dev Eva Finn",
            "Oslo Rome New_York Lima Bern",
        ),
    ]
    docs = []
    for frame, names, cities in frames:
        for name in names.split():
            for city in cities.split():
                values = {"PER": name.replace("_", " "), "LOC": city.replace("_", " ")}
                text = frame.format(*values.values())
                spans = [(text.index(value), len(value), label) for label, value in values.items()]
                docs.append(Doc(text, [Entity(at, at + n, label) for at, n, label in spans]))
    return docs


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ONOMA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(people, tmp_path_factory):
    """Gives the folder of a small random Hugging Face model, with a tokenizer of its kind."""
    import torch
    import transformers

    @functools.cache
    def folder(kind="bert", task="", labels=(), **settings):
        if labels:
            settings["id2label"] = dict(enumerate(labels))
        tokenizer = _tokenizer(kind, [doc.text for doc in people])
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"intermediate_size": 64, "embedding_size": 16, "max_position_embeddings": 66}
        sizes |= {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "initializer_range": 0.1}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokenizer), **sizes, **settings
        )
        torch.manual_seed(0)
        model = getattr(transformers, f"AutoModel{task}").from_config(config)
        path = tmp_path_factory.mktemp(kind)
        model.save_pretrained(path)
        tokenizer.save_pretrained(path)
        return path

    return folder


def _tokenizer(kind, texts):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    special = {"cls": "[CLS]", "pad": "[PAD]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
    letters = sorted({letter for text in texts for letter in text} - {" "})
    if kind in ("roberta", "gpt2"):
        backend = Tokenizer(models.BPE())
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(special_tokens=[*special.values()], initial_alphabet=alphabet)
        backend.train_from_iterator([" ".join(letters), *(f" {text}" for text in texts)], trainer)
    elif kind == "xlm-roberta":
        pieces = [*special.values(), "▁", "▁lives", "▁in", "住在", *letters]
        backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        pieces = [*special.values(), "lives", "in", *letters, *(f"##{x}" for x in letters)]
        numbers = {piece: number for number, piece in enumerate(pieces)}
        backend = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
        backend.normalizer = normalizers.BertNormalizer(lowercase=False)
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    if kind != "gpt2":
        backend.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    names = {f"{role}_token": token for role, token in special.items()}
    return PreTrainedTokenizerFast(tokenizer_object=backend, **names)


@pytest.fixture(scope="session")
def tiny_bert(tiny_encoder):
    """Gives a preset with a tiny encoder, which is random and so needs large steps."""

    def config(kind="bert", preset="bert", **part):
        base = load_preset(preset)
        embedder = replace(base.embedders[0], name=str(tiny_encoder(kind)), **part)
        training = replace(base.training, learning_rate=0.01, language_model_learning_rate=0.005)
        return replace(base, embedders=(embedder,), training=training)

    return config


@pytest.fixture(scope="session")
def model_folder(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "people"
    onoma.train(people, dev=people, preset="fast", epochs=12).save(folder)
    return folder


@pytest.fixture(scope="session")
def model(model_folder):
    return onoma.load(model_folder)
