from collections import Counter
from random import Random

import pytest

from onoma import OnomaError
from onoma.generation import Grammar


@pytest.fixture
def grammar(tmp_path):
    def grammar(text, encoding="utf-8", **lists):
        (path := tmp_path / "g.txt").write_bytes(text.encode(encoding))
        return Grammar([path], lists)

    return grammar


def readings(grammar, count=200):
    rng = Random(0)
    return [grammar.sample("text", rng) for _ in range(count)]


def test_phrases_choices_ranges_and_labels(grammar):
    rules = "# Who.\n<text> =\n  {Hi|Bye}\\s[<name>](PER)\n  <08..09>\\n\n<name> = Ann|<other>\n"
    docs = readings(grammar(rules, other=["B[o]b"]))
    assert {doc.text for doc in docs} == {
        "Hi Ann",
        "Bye Ann",
        "Hi B[o]b",
        "Bye B[o]b",
        "08\n",
        "09\n",
    }
    assert {(e.text, e.label) for doc in docs for e in doc.entities} == {
        ("Ann", "PER"),
        ("B[o]b", "PER"),
    }


def test_weights_and_empty_options(grammar):
    counts = Counter(doc.text for doc in readings(grammar("<text> = a{9*b|}"), 1000))
    assert set(counts) == {"ab", "a"}
    assert 850 < counts["ab"] < 950


def test_a_seed_repeats_whatever_the_encoding(grammar):
    rules = "<text> = [{张|李}<1..99>](PER)，来了\r\n\r\n"
    assert readings(grammar(rules, "utf-8-sig")) == readings(grammar(rules, "utf-16"))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            "<text> = a\n  <nane>\n<name> = b",
            r"g.txt:2: .*<nane> is not defined. Did you mean name",
        ),
        ("<text> = a\n<text> = b", "g.txt:2: .*defined twice"),
        ("hello", "g.txt:1: 'hello' is in no phrase"),
        ("<text> = {a|b", "g.txt:1: A { is never closed"),
        ("<text> = a}", "g.txt:1: A } closes nothing"),
        ("<text> = a<text>", "g.txt:1: .*does not come to an end"),
        ("<text> = [a", "g.txt:1: The bracket"),
        ("<other> = a", "no phrase <text>"),
    ],
)
def test_faults_are_refused_with_their_line(grammar, rules, message):
    with pytest.raises(OnomaError, match=message):
        readings(grammar(rules))
