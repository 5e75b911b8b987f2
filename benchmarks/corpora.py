"""The corpora: their files, their splits, and the task that is read from each."""

import random
from pathlib import Path
from typing import Any, Literal

import msgspec

import onoma
from benchmarks.peers import Unit
from onoma import Doc, Entity


class Corpus(msgspec.Struct, frozen=True, omit_defaults=True):
    unit: Unit
    """What the peers take as a token. Onoma is not told."""
    train: str
    dev: str | None
    """Without one, each system that selects a checkpoint holds out a slice of `train`."""
    test: str
    options: dict[str, Any] = {}
    """For `onoma.read`."""
    view: Literal["as-read", "words", "tagged-words"] = "as-read"
    """The last two hide the tokens: the task is to find the words, alone or with their tags."""
    unlabelled: tuple[str, ...] = ()
    """Other corpora, whose bare text a teacher labels."""

    def read(self, root: Path, split: str) -> list[Doc]:
        docs = onoma.read(root / split, on_problem=lambda problem: None, **self.options)
        if self.view == "as-read":
            return list(docs)
        if self.view == "tagged-words":
            return [Doc(doc.text, doc.entities) for doc in docs]
        return [Doc(d.text, [Entity(e.start, e.end, "WORD") for e in d.entities]) for d in docs]

    def sample(self, root: Path, size: int, seed: int) -> tuple[list[Doc], list[Doc]]:
        """Some of the training documents, and the rest."""
        docs = self.read(root, self.train)
        random.Random(seed).shuffle(docs)
        return docs[:size], docs[size:]

    def for_training(self, root: Path, split: str) -> Path | list[Doc]:
        """The file itself, as a user would give it, unless it needs options."""
        return self.read(root, split) if self.options else root / split


def _splits(unit: Unit, pattern: str, *unlabelled: str) -> Corpus:
    train, dev, test = map(pattern.format, ("train", "dev", "test"))
    return Corpus(unit, train, dev, test, unlabelled=unlabelled)


_UD_ZH = ("ud-zh/zh_gsdsimp-ud-dev.conllu", None, "ud-zh/zh_gsdsimp-ud-test.conllu")
_UD_EN = ("ud-en/en_ewt-ud-dev.conllu", None, "ud-en/en_ewt-ud-test.conllu")
_CHUNKS = ("conll2000/train.txt", None, "conll2000/test.txt")
_UPOS = {"tag_column": 4}

CORPORA = {
    "resume": _splits("character", "resume/{}.char.bmes"),
    "weibo": _splits("character", "weibo/weiboNER_2nd_conll.{}", "cluener/train.json"),
    "cluener": Corpus("character", "cluener/train.json", None, "cluener/dev.json"),
    "msra": Corpus("character", "msra/msra_train_bio", None, "msra/msra_test_bio"),
    "wikigold": _splits(
        "word", "wikigold/{}.txt", "conll2000/train.txt", "uner-en/en_ewt-ud-dev.iob2"
    ),
    "wnut17": Corpus(
        "word",
        "wnut17/wnut17train.conll",
        "wnut17/emerging.dev.conll",
        "wnut17/emerging.test.annotated",
    ),
    "cail": _splits("character", "cail2021/{}.json"),
    "genia": Corpus("word", "genia/dev.json", None, "genia/test.json"),
    "chia": _splits("word", "chia/{}"),
    "chunks": Corpus("word", *_CHUNKS, {"feature_columns": [2]}),
    "chunks-words-only": Corpus("word", *_CHUNKS),
    "zh-words": Corpus("character", *_UD_ZH, _UPOS, "words"),
    "zh-pos": Corpus("word", *_UD_ZH, _UPOS),
    "zh-words-and-pos": Corpus("character", *_UD_ZH, _UPOS, "tagged-words"),
    "en-pos": Corpus("word", *_UD_EN, _UPOS),
}
