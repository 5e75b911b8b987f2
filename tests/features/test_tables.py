from importlib.resources import files

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from onoma.features.builtin import builtin_table
from onoma.features.hashing import Vocabulary, hash_strings
from onoma.features.keys import FeatureKeys
from onoma.features.lexicon import Lexicon
from onoma.features.vectors import Vectors
from onoma.features.words import SPREAD, WordVectors
from onoma.text.tokens import tokenise
from onoma.text.windows import Sequences, segments


def batch(*texts):
    tokens = tokenise(texts, "words")
    return Sequences(*tokens[:2], segments(tokens, across_lines=False))


@given(st.lists(st.integers(1, 2**32 - 1), unique=True, min_size=1))
def test_vocabulary_numbers_known_keys(keys):
    rows = Vocabulary(np.array(keys[1:])).rows(np.array([0, *keys], np.uint32))
    assert rows.tolist() == [0, *range(len(keys))]


def test_word_positions_follow_the_likeliest_segmentation():
    counts = {"南京": 50, "南京市": 40, "市长": 60, "长江": 80, "大桥": 70, "江": 5}
    lexicon = Lexicon.of({word: (count, "n") for word, count in counts.items()})
    keys = FeatureKeys(["word-position"], lexicon)(batch("南京市长江大桥", "江", "Ok"))[
        :, 0
    ].tolist()
    letters = dict(zip(keys, "BMEBEBES-", strict=True))
    assert "".join(letters[key] for key in keys) == "BMEBEBES-"
    assert keys[-1] == 0


def test_features_do_not_look_into_the_next_text():
    keys = FeatureKeys(["token@-1", "bigram", "token@+2", "shape", "suffix"], None)
    together = keys(batch("Ann Lee left", "北京 2024"))
    assert (
        together == np.concatenate([keys(batch("Ann Lee left")), keys(batch("北京 2024"))])
    ).all()


def test_an_unlisted_word_is_the_mean_of_its_pieces():
    vectors = Vectors.of(["new", "##ton", "ton"], np.eye(3), pieces=True)
    found = vectors.look_up(batch("Newton ton xyz"))
    np.testing.assert_allclose(
        found / found.max(), [[0.5, 0.5, 0], [0, 0, 1], [0, 0, 0]], atol=0.01
    )


def test_builtin_tables_fit_this_hash_and_know_something():
    assert Vocabulary(builtin_table("lexicon")["keys"]).rows(hash_strings(["北京"]))[0]
    trios = {
        "chinese": "张刘跑",
        "english": "Paris London eat",
        "english-words": "giraffe zebra because",
    }
    for name, words in trios.items():
        first, alike, unlike = Vectors(builtin_table(name)).look_up(batch(words))
        assert first @ alike > max(2 * first @ unlike, 0)


def test_a_character_has_the_mean_of_the_words_at_each_place():
    lexicon = Lexicon.of({"南京": (9, "n"), "南京市": (9, "n"), "市长": (9, "n"), "长江": (9, "n")})
    rows = np.zeros(len(lexicon.entries), np.uint16)
    rows[Vocabulary(lexicon.arrays["keys"]).rows(hash_strings(["南京", "南京市", "市长"]))] = (
        1,
        2,
        3,
    )
    values = SPREAD * np.array([[1], [3], [5]], np.int8)
    found = WordVectors({"rows": rows, "values": values}, lexicon).look_up(
        batch("南京市长江", "市", "长")
    )
    np.testing.assert_allclose(found, [[2, 0, 0], [0, 3, 1], [5, 0, 3], [0, 0, 5], *[[0] * 3] * 3])


def test_builtin_chinese_words_follow_the_builtin_lexicon():
    vectors = WordVectors(builtin_table("chinese-words"), Lexicon(builtin_table("lexicon")))
    first, alike, unlike = vectors.look_up(batch("巴黎", "伦敦", "吃饭"))[::2]
    assert first @ alike > max(2 * first @ unlike, 0)


def test_shipped_tables_stay_under_25_megabytes():
    assert sum(len(entry.read_bytes()) for entry in (files("onoma") / "data").iterdir()) < 25e6
