"""Rebuild the pretrained tables in src/onoma/data. Run `make tables`; NOTICE gives the credit.

Each vector table is the leading principal components of a BERT's input embeddings. The lexicon is
jieba's dictionary. No annotated corpus takes part.
"""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from safetensors.numpy import save_file

from onoma.features.lexicon import Lexicon
from onoma.features.vectors import Vectors
from onoma.text.characters import HAN, normalise

DATA = Path(__file__).parents[1] / "src/onoma/data"


def is_chinese(word: str) -> bool:
    return bool((normalise(word).kinds == HAN).all())


def vectors(model: str, width: int, *, chinese: bool, cased: bool) -> Vectors:
    words = Path(hf_hub_download(model, "vocab.txt")).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as weights:
        values = weights.get_tensor("bert.embeddings.word_embeddings.weight").astype(np.float64)
    if chinese:
        rows = [i for i, word in enumerate(words) if len(word) == 1 and not word.isalnum()]
        rows += [i for i, word in enumerate(words) if len(word) == 1 and is_chinese(word)]
    else:
        rows = [
            i for i, word in enumerate(words) if word.isascii() and word[:1] + word[-1:] != "[]"
        ]
    rows = [row for row in sorted(set(rows)) if words[row].strip()]
    values = values[rows] / np.linalg.norm(values[rows], axis=1, keepdims=True)
    values -= values.mean(axis=0)
    axes = np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :width]
    axes *= np.sign(axes.sum(axis=0))  # An eigenvector's sign is arbitrary; make it repeatable.
    return Vectors.of([words[row] for row in rows], values @ axes, cased=cased, pieces=not chinese)


def lexicon() -> Lexicon:
    lines = distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines()
    entries = (line.split(" ") for line in lines)
    return Lexicon.of({word: (int(n), name) for word, n, name in entries if is_chinese(word)})


def main() -> None:
    tables = {
        "chinese": vectors("google-bert/bert-base-chinese", 128, chinese=True, cased=False),
        "english": vectors("google-bert/bert-base-uncased", 96, chinese=False, cased=False),
        "english-cased": vectors("google-bert/bert-base-cased", 96, chinese=False, cased=True),
        "lexicon": lexicon(),
    }
    for name, table in tables.items():
        path = DATA / f"{name}.safetensors"
        save_file({key: np.ascontiguousarray(array) for key, array in table.arrays.items()}, path)
        print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
