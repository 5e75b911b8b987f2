import re
from collections import Counter

import pytest

from onoma import Doc, Entity, OnomaError
from onoma.generation import Filler, generate, read_templates

NAMES = Filler("NAME", [f"Name{index}" for index in range(12)])
CITIES = Filler("CITY", [f"City{index}" for index in range(12)])
HELD_OUT = ["dev", "test"]


@pytest.fixture
def templates(tmp_path):
    def read(*lines):
        (tmp_path / "t.txt").write_text("\n".join(lines), "utf-8")
        return read_templates(tmp_path / "t.txt")

    return read


def values(docs):
    return {entity.text.lower() for doc in docs for entity in doc.entities}


def first_words(docs):
    return {doc.text.split()[0].lower() for doc in docs}


def test_without_fillers_the_marked_values_are_mixed(templates):
    docs = generate(templates("Hi [Ann](NAME)", "Bye [Bo](NAME)"), count=60)["train"]
    assert len(docs) == 60
    assert {doc.text for doc in docs} == {"Hi Ann", "Hi Bo", "Bye Ann", "Bye Bo"}


def test_templates_values_and_fillers_are_used_evenly(templates):
    fillers = [NAMES, Filler("NAME", ["Solo"])]
    docs = generate(templates("Hi [Ann](NAME)", "No one"), fillers, count=48)["train"]
    counts = Counter(doc.text for doc in docs)
    assert (counts.pop("No one"), counts.pop("Hi Solo")) == (24, 12)
    assert list(counts.values()) == [1] * 12


def test_nested_markup_gives_nested_entities(templates):
    marked = templates("在[[[北京](CITY)大学](ORG)](OWNER)见")
    (doc,) = generate(marked, [Filler("CITY", ["哈尔滨"])], count=1)["train"]
    entities = [Entity(1, 6, "ORG"), Entity(1, 6, "OWNER"), Entity(1, 4, "CITY")]
    assert doc == Doc("在哈尔滨大学见", entities)


def test_a_repeated_example_repeats_its_value(templates):
    marked = templates("[Ann](NAME) met [Bo](NAME), said [Ann](NAME)")
    for doc in generate(marked, [NAMES], count=40)["train"]:
        first, second, third = (entity.text for entity in doc.entities)
        assert first == third != second


def test_a_slot_is_filled_in_the_language_of_its_example(templates):
    marked = templates("[张三](PER)见了[Ann Lee](PER)")
    for filler in Filler.parse("PER=faker:name"), Filler("PER", ["李四", "Bo"]):
        for doc in generate(marked, [filler], count=20)["train"]:
            assert re.fullmatch("[一-鿿]+见了[A-Za-z. ]+", doc.text)


@pytest.mark.parametrize("seed", range(12))
def test_splits_share_neither_templates_nor_values(templates, seed):
    marked = templates(
        *(f"{word} [Ann](NAME) at [[Oslo](CITY) Bank](ORG)" for word in "abcd"),
        "A [Bo](NAME)  at [[Lima](CITY) Bank](ORG)!",
        *(f"{word} [Ace](ORG)" for word in "efg"),
    )
    fillers = [
        NAMES,
        Filler("CITY", [*CITIES.source, *map(str.upper, NAMES.source)]),
        Filler("ORG", [f"{city} Bank" for city in CITIES.source]),
    ]
    splits = generate(marked, fillers, count=200, held_out=HELD_OUT, seed=seed)
    assert [len(docs) for docs in splits.values()] == [200, 30, 30]
    for part in values, first_words:
        assert max(Counter(item for docs in splits.values() for item in part(docs)).values()) == 1
    for docs in splits.values():
        assert {e.label for doc in docs for e in doc.entities} == {"NAME", "CITY", "ORG"}


def test_a_rare_label_stays_in_training_and_is_reported(templates):
    marked = templates("a [Ann](NAME)", "b [Ann](NAME)", "c [Oslo](CITY)")
    problems = []
    splits = generate(marked, [NAMES, CITIES], held_out=["dev"], on_problem=problems.append)
    assert "c" in first_words(splits["train"])
    assert [problem.message[:25] for problem in problems] == ["The dev split has no CITY"]


@pytest.mark.parametrize(
    ("lines", "fillers", "message"),
    [
        (["a [A](NAME)", "b [B](NMAE)"], [NAMES], "t.txt:2: The slot NMAE .* Did you mean NAME"),
        (["a [A](NAME)"], [NAMES, CITIES], "No template has the slot CITY"),
        (["a [A](NAME)", "A [B](NAME).", "b [A](NAME)"], [NAMES], "Too few templates: of 2"),
        (["a [A](X)", "b [B](X)", "c [a](X)"], [], "Too few values: X has 2 .* for test"),
        (["# A [comment", "", "a [A](X"], [], "t.txt:3: The brackets around 'A' have no label"),
        (["a [A](X) in {Oslo}"], [], "t.txt:1: The brackets around 'Oslo' have no label"),
        (["a [A](X)", "b [B(X)"], [], "t.txt:2: .* never closed"),
        (["# Empty"], [], "t.txt:1: There are no templates"),
        (["Nothing is marked"], [], "t.txt:1: No template has a slot"),
    ],
)
def test_refusals(templates, lines, fillers, message):
    with pytest.raises(OnomaError, match=message):
        generate(templates(*lines), fillers, held_out=HELD_OUT)


def test_crossing_entities_are_not_a_template():
    with pytest.raises(OnomaError, match="crosses another"):
        generate([Doc("abcdef", [Entity(0, 4, "X"), Entity(2, 6, "Y")])])
