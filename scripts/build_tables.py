"""Rebuild the vectors and the lexicon in src/onoma/data. Run `make tables`.

Vectors of characters and word pieces come from BERT's input embeddings, and those of whole words
from spaCy's pipelines. The lexicon is jieba's dictionary. No annotated corpus takes part.
"""

from itertools import islice
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sources import is_chinese, jieba_words, pipeline, principal, store, word_rows

from onoma.arrays import Arrays
from onoma.features.hashing import Vocabulary, hash_strings
from onoma.features.lexicon import Lexicon
from onoma.features.vectors import Vectors
from onoma.features.words import SPREAD

_N_ENGLISH_WORDS = 160_000
# Steps of this share of a standard deviation compress to half of what finer ones do.
_COARSE = 1 / 3


def pieces(model: str, width: int, *, chinese: bool, cased: bool) -> Arrays:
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
    values = principal(values[rows], width)
    return Vectors.of([words[row] for row in rows], values, cased=cased, pieces=not chinese).arrays


def english_words(width: int) -> Arrays:
    rows = dict(islice(word_rows("english").items(), _N_ENGLISH_WORDS))
    values = principal(pipeline("english").vocab.vectors.data[list(rows.values())], width)
    table = Vectors.of(list(rows), values).arrays
    steps = np.rint(table["values"] * table["scales"][:, None] / _COARSE).astype(np.int8)
    return table | {"values": steps, "scales": np.full_like(table["scales"], _COARSE)}


def chinese_words(lexicon: Arrays, width: int) -> Arrays:
    rows = word_rows("chinese")
    used, numbers = np.unique(list(rows.values()), return_inverse=True)
    values = principal(pipeline("chinese").vocab.vectors.data[used], width)
    by_entry = np.zeros(len(lexicon["entries"]), np.uint16)
    by_entry[Vocabulary(lexicon["keys"]).rows(hash_strings(list(rows)))] = numbers + 1
    whole = np.rint(values * SPREAD / values.std()).clip(-127, 127).astype(np.int8)
    return {"rows": by_entry, "values": whole}


def main() -> None:
    lexicon = Lexicon.of(jieba_words()).arrays
    store("lexicon", lexicon)
    store("chinese", pieces("google-bert/bert-base-chinese", 128, chinese=True, cased=False))
    store("english", pieces("google-bert/bert-base-uncased", 96, chinese=False, cased=False))
    store("english-cased", pieces("google-bert/bert-base-cased", 96, chinese=False, cased=True))
    store("chinese-words", chinese_words(lexicon, 48))
    store("english-words", english_words(96))


if __name__ == "__main__":
    main()
