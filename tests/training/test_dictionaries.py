import random

import pytest

import onoma
from onoma import Doc, Entity, OnomaError
from onoma.config import load_preset
from onoma.training.dictionaries import for_training, with_dictionary_features


def doc(word, label):
    return Doc(f"we saw {word} today", [Entity(7, 7 + len(word), label)] if label else [])


def test_a_dictionary_tells_what_nothing_else_could(tmp_path):
    chance = random.Random(0)
    words = [" ".join("".join(chance.choices("bdkmaeiu", k=6)) for _ in "ab") for _ in range(300)]
    labels = ["DRUG", "GENE", None] * 100
    docs = list(map(doc, words, labels))
    lines = [f"{word.upper()}\t{label}" for word, label in zip(words, labels, strict=True) if label]
    (path := tmp_path / "names.txt").write_text("\n".join(lines))
    onoma.train(docs[:200], docs[200:240], preset="fast", epochs=8, dictionary=path).save(
        tmp_path / "model"
    )
    path.unlink()
    assert onoma.evaluate(onoma.load(tmp_path / "model"), docs[240:]).f1 > 0.88
    continued = onoma.train(docs[:30], from_model=tmp_path / "model", epochs=1)
    assert onoma.evaluate(continued, docs[240:]).f1 > 0.88  # Guessing would give 0.4.


def test_rare_entities_are_hidden_until_they_are_listed_as_seldom_as_new_ones():
    rare, new = [f"r{n}" for n in range(200)], [f"n{n}" for n in range(100)]
    docs = [doc(word, "X") for word in [*rare, "common", "common"]]
    dev = [doc(word, "X") for word in new]
    assert for_training({"X": [*rare, "common", "other"]}, docs, dev) == {"X": ["common", "other"]}
    kept = for_training({"X": rare + new[:30]}, docs, dev)["X"]
    assert 45 < len(set(kept) & set(rare)) < 75
    fair = {"X": rare[:40] + new[:30]}
    assert for_training(fair, docs, dev) == fair


def test_a_language_model_gets_a_lookup_beside_it():
    recipe = with_dictionary_features(load_preset("bert"), given=True, continued=False)
    assert recipe.embedders[1].features[0] == "entry-starting"
    with pytest.raises(OnomaError, match="need --dictionary"):
        with_dictionary_features(recipe, given=False, continued=False)
