import random

from hypothesis import given
from hypothesis import strategies as st

from onoma.text import automaton
from onoma.text.automaton import Automaton
from onoma.text.views import COLLAPSE, DROP, Batch, Folding


def found(entries, text, folding, whole_words=True):
    rows = Automaton(entries, folding, whole_words=whole_words)(Batch([text]))
    return [text[start:end] for start, end, _ in rows.tolist()]


@given(
    st.lists(st.text("ab甲𠮷", max_size=5), max_size=12),
    st.lists(st.text("ab甲𠮷\ud800", max_size=30), max_size=4),
)
def test_every_occurrence_is_found_and_none_spans_two_texts(entries, texts):
    batch = Batch(texts)
    expected = [
        [base + at, base + at + len(entry), number]
        for base, text in zip(batch.starts.tolist(), texts, strict=False)
        for number, entry in enumerate(entries)
        for at in range(len(text))
        if entry and text.startswith(entry, at)
    ]
    rows = Automaton(entries, Folding(), whole_words=False)(batch)
    assert sorted(rows.tolist()) == sorted(expected)


@given(st.lists(st.text("ab 甲", min_size=1, max_size=5), max_size=20), st.text("ab 甲"))
def test_whole_words_are_the_matches_at_word_edges(entries, text):
    batch = Batch([text])
    anywhere, whole = (Automaton(entries, Folding(), whole_words=w)(batch) for w in (False, True))
    expected = anywhere[batch.word_edges()[anywhere[:, :2]].all(axis=1)]
    assert sorted(whole.tolist()) == sorted(expected.tolist())


def test_a_large_list_is_read_in_parts_and_may_outgrow_its_table(monkeypatch):
    monkeypatch.setattr(automaton, "_LARGE", 0)
    monkeypatch.setattr(automaton, "_ENTRIES_AT_ONCE", 7)
    entries = [chr(0x4E00 + number) * 5 for number in range(3000)]
    assert found(entries, " ".join(entries), Folding()) == entries


def test_words_that_hash_alike_do_not_match():
    """Among this many pairs, about nine share a hash of 31 bits."""
    words = [f"{number:x}" for number in random.Random(0).sample(range(2**48), 280_000)]
    assert found(words[::2], " ".join(words[1::2] + words[:1]), Folding()) == words[:1]


def test_words_and_numbers_are_not_cut():
    text = "Anna Ann's 见Ann了 13号 3号 Ann\u0301 Ann\xadual C++x"
    assert found(["Ann", "3号", "C++"], text, Folding()) == ["Ann", "Ann", "3号", "C++"]
    assert len(found(["Ann"], text, Folding(), whole_words=False)) == 5


def test_folding_keeps_the_offsets():
    assert found(["ibm"], "İİ ＩＢＭ", Folding(case=True, width=True)) == ["ＩＢＭ"]
    assert found(["ibm"], "ＩＢＭ IBM", Folding(case=True)) == ["IBM"]
    assert found(["οδός"], "ΟΔΌΣ", Folding(case=True)) == ["ΟΔΌΣ"]
    assert found(["New York"], "New \r\n York NewYork", Folding(spaces=COLLAPSE)) == [
        "New \r\n York"
    ]
    assert found(["北京市"], " 北 京\u200c\n市 ", Folding(spaces=DROP)) == ["北 京\u200c\n市"]
