import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.features.hashing import hash_strings
from onoma.text.tokens import tokenise
from onoma.text.windows import buckets, segments, windows


def cut(text, unit="words"):
    return [text[start:end] for start, end in tokenise([text], unit).table[:, :2].tolist()]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("我在Café Müller见了李雷", "我 在 Café Müller 见 了 李 雷"),
        ("Zbigniewski Nov2031 见了𠮷田", "Zbigniewski Nov2031 见 了 𠮷 田"),
        ("Hi \u200c ❤\ufe0f Ann Lee", "Hi ❤\ufe0f Ann Lee"),
        ("㈱ﬁ①…ＡＢＣ公司", "㈱ ﬁ ① … ＡＢＣ 公 司"),
        ("\ufeff\u3000Cafe\u0301's co\u00adop\u200d", "Cafe\u0301 ' s co\u00adop"),
        ("Don’t", "Do n ’ t"),
    ],
)
def test_words_and_characters(text, tokens):
    assert cut(text) == tokens.split(" ")


def test_finer_units():
    assert cut("NewYork2 USA", "parts") == ["New", "York", "2", "USA"]
    assert cut("a  b1", "characters") == ["a", "b", "1"]
    assert cut(" a  b ", "characters-and-spaces") == ["a", "", "b"]


def test_width_case_accents_and_digits_are_folded():
    keys = hash_strings(["cafe1", "ＣＡＦＥ２", "Cafe\u03013", "café4", "cafe"])
    assert len(set(keys[:4].tolist())) == 1
    assert keys[0] != keys[4]


@given(st.lists(st.text(st.characters()), max_size=5))
def test_texts_are_cut_independently(texts):
    tokens = tokenise(texts, "words")
    joined = "".join(texts)
    together = [joined[start:end] for start, end in tokens.table[:, :2].tolist()]
    assert together == [token for text in texts for token in cut(text)]
    assert all(token and token == token.strip() for token in together)


def test_only_a_wrapped_line_runs_on():
    def lengths(text):
        return np.diff(segments(tokenise([text], "words"), across_lines=False)).tolist()

    assert lengths("张三\r\n李四") == [2, 2]
    assert lengths("甲" * 30 + "\r\n乙") == [31]
    assert lengths("甲" * 30 + "。\n乙") == [31, 1]
    assert lengths("甲" * 30 + "\n\n乙") == [30, 1]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=6), st.integers(1, 9))
def test_each_token_is_owned_once_with_a_margin(lengths, margin):
    lengths = np.array(lengths)
    edges = np.append(0, lengths.cumsum())
    owned = []
    for first, length, low, high in windows(edges, margin).tolist():
        assert first in edges or low - first >= margin
        assert first + length in edges or first + length - high >= margin
        owned.extend(range(low, min(high, first + length)))
    assert sorted(owned) == list(range(edges[-1]))


@given(st.lists(st.integers(1, 60), max_size=30))
def test_buckets_keep_to_their_size(lengths):
    lengths = np.array(lengths, int)
    groups = list(buckets(lengths, 50))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * lengths[group].max() <= 50 for group in groups)
