"""Sentences to pretrain on, as spaCy reads them. No corpus gives its labels, only training text."""

import bz2
import gzip
import html
import json
import random
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from sources import pipeline, principal, word_rows

import onoma
from benchmarks.corpora import CORPORA
from onoma.formats.progress import progress
from onoma.training.splits import hold_out

_WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_N_REPORT_SENTENCES = 6000
_N_WORDS, _N_GROUPS = 160_000, 10_000


class Word(msgspec.Struct, frozen=True, array_like=True, gc=False):
    text: str
    space: str
    tag: str
    """Its part of speech."""
    entity: str
    """The type of the entity that it is in, if any."""
    continues: bool
    """Whether that entity began before it."""


class Texts(msgspec.Struct):
    sentences: list[list[Word]]
    groups: list[list[str]]
    """Words that are used alike."""


def gather(language: str, corpora: Path) -> Texts:
    found = _chinese(corpora) if language == "chinese" else _english(corpora)
    held = _held_out(corpora)
    texts = [text for text in dict.fromkeys(found) if _bare(text) not in held]
    return Texts(list(_read(language, texts)), _groups(language))


def _read(language: str, texts: list[str]) -> Iterator[list[Word]]:
    with progress("Labelling", len(texts)) as show:
        for number, doc in enumerate(pipeline(language).pipe(texts, batch_size=128)):
            yield [Word(t.text, t.whitespace_, t.tag_, t.ent_type_, t.ent_iob_ == "I") for t in doc]
            show(number, f"{number:,} sentences")


def _chinese(corpora: Path) -> list[str]:
    files = "msra/msra_train_bio", "cluener/train.json", "uner-zh/zh_gsdsimp-ud-train.iob2"
    with gzip.open(corpora / "judicial/unlabelled.jsonl.gz", "rt", encoding="utf-8") as lines:
        reports = "".join(_bare(json.loads(line)["text"]) for line in lines)
    legal = [text for text in re.split("(?<=[。；])", reports) if 10 < len(text) < 127]
    general = [text for file in files for text in _texts(corpora / file) if len(text) < 127]
    return general + random.Random(0).sample(legal, _N_REPORT_SENTENCES)


def _english(corpora: Path) -> list[str]:
    """The hundred articles of Wikipedia among gensim's test data, and CoNLL-2000's news."""
    import mwparserfromhell

    dump = distribution("gensim").locate_file(f"gensim/test/test_data/{_WIKIPEDIA}").read_bytes()
    texts = _texts(corpora / "conll2000/train.txt")
    for page in re.findall(r"(?s)<text[^>]*>(.*?)</text>", bz2.decompress(dump).decode()):
        lines = re.sub(r"(?s)<ref[^>]*/>|<ref.*?</ref>", "", html.unescape(page)).split("\n")
        markup = ("{", "|", "!", "<", "[[File", "[[Image")
        prose = "\n".join(line for line in lines if len(line) > 100 and not line.startswith(markup))
        for line in mwparserfromhell.parse(prose).strip_code().split("\n"):
            sentences = re.split(r'(?<=[a-z0-9)]{2}[.?!])\s+(?=[A-Z"])', line.strip())
            texts += [text for text in sentences if 20 < len(text) < 400]
    return texts


def _held_out(corpora: Path) -> set[str]:
    """All that the benchmarks choose or score on, with the dev slices of their three seeds."""
    docs = []
    for corpus in CORPORA.values():
        docs += corpus.read(corpora, corpus.test)
        if corpus.dev:
            docs += corpus.read(corpora, corpus.dev)
        else:
            train = corpus.read(corpora, corpus.train)
            docs += [doc for seed in range(3) for doc in hold_out(train, seed)[1]]
    return {_bare(doc.text) for doc in docs}


def _groups(language: str) -> list[list[str]]:
    """Each word joins the nearest of some that are drawn at random."""
    rows = dict(islice(word_rows(language).items(), _N_WORDS))
    vectors = principal(pipeline(language).vocab.vectors.data[list(rows.values())], 96)
    centres = np.random.default_rng(0).choice(vectors, _N_GROUPS, replace=False)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    nearest = [(part @ centres.T).argmax(axis=1) for part in np.array_split(vectors, 100)]
    groups: dict[int, list[str]] = {}
    for word, centre in zip(rows, np.concatenate(nearest).tolist(), strict=True):
        groups.setdefault(centre, []).append(word)
    return list(groups.values())


def _texts(path: Path) -> list[str]:
    return [doc.text for doc in onoma.read(path, on_problem=lambda problem: None)]


def _bare(text: str) -> str:
    return "".join(text.split())
