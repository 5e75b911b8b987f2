"""The open resources that the built-in tables are made from. NOTICE gives the credit."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from onoma.arrays import Arrays, Floats
from onoma.text.characters import HAN, normalise

DATA = Path(__file__).parents[1] / "src/onoma/data"
PIPELINES = {"chinese": "zh_core_web_md", "english": "en_core_web_lg"}


@cache
def pipeline(language: str) -> Any:
    import spacy

    return spacy.load(PIPELINES[language], exclude=["parser", "lemmatizer"])


def is_chinese(word: str) -> bool:
    return bool((normalise(word).kinds == HAN).all())


@cache
def jieba_words() -> dict[str, tuple[int, str]]:
    """Each word's frequency and part of speech."""
    lines = distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines()
    entries = (line.split(" ") for line in lines)
    return {word: (int(count), name) for word, count, name in entries if is_chinese(word)}


def word_rows(language: str) -> dict[str, int]:
    """The row of each word in the pipeline's vectors, commonest first. These ignore case."""
    vocabulary, rows = pipeline(language).vocab, {}
    for key, row in vocabulary.vectors.key2row.items():
        word = vocabulary.strings[key].lower()
        if len(word) > 1 and word in jieba_words() if language == "chinese" else word.isalpha():
            rows.setdefault(word, row)
    return rows


def principal(values: Floats, width: int) -> Floats:
    """The leading principal components of the rows' directions."""
    values = values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-9)
    values -= values.mean(axis=0)
    axes = np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :width]
    axes *= np.sign(axes.sum(axis=0))  # An eigenvector's sign is arbitrary; make it repeatable.
    return values @ axes


def store(name: str, table: Arrays) -> None:
    np.savez_compressed(path := DATA / f"{name}.npz", **table)
    print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")
