import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import Doc, Entity, OnomaError
from onoma.generation import Filler, swap_entities


def marks(doc):
    return [(entity.text, entity.label) for entity in doc.entities]


def words(doc):
    return [doc.text[start:end] for start, end in doc.tokens]


def tokenised(sentence, entities, columns=None, joiner=" "):
    """`entities` are (first token, last token, label)."""
    tokens, start = [], 0
    for word in sentence.split():
        tokens.append((start, start + len(word)))
        start += len(word) + len(joiner)
    found = [Entity(tokens[first][0], tokens[last][1], label) for first, last, label in entities]
    columns = columns and [column.split() for column in columns]
    return Doc(joiner.join(sentence.split()), found, tokens=tokens, columns=columns)


def swapped(doc, label, *values):
    return list(swap_entities([doc], label, [Filler(label, values)]))


def test_a_donor_brings_its_tokens_and_columns():
    docs = [
        tokenised("Ann left Oslo", [(0, 0, "PER"), (2, 2, "LOC")], ["NNP VBD NNP"]),
        tokenised("ask Leo de Vries", [(1, 3, "PER")], ["VB NNP FW NNP"]),
    ]
    first, second = swap_entities(docs, "PER")
    assert words(first) == ["Leo", "de", "Vries", "left", "Oslo"]
    assert first.columns == (("NNP", "FW", "NNP", "VBD", "NNP"),)
    assert marks(first) == [("Leo de Vries", "PER"), ("Oslo", "LOC")]
    assert (second.text, second.columns) == ("ask Ann", (("VB", "NNP"),))


def test_a_column_about_the_whole_sentence_keeps_its_value():
    docs = [
        tokenised("Ann ran", [(0, 0, "A0")], ["run run", "0 1"]),
        tokenised("the dog ate", [(0, 1, "A0")], ["eat eat eat", "0 0 1"]),
    ]
    assert next(swap_entities(docs, "A0")).columns == (("run",) * 3, ("0", "0", "1"))


def test_a_fillers_value_takes_columns_only_where_they_are_known():
    uniform = tokenised("Ann left", [(0, 0, "PER")], ["NNP VBD"])
    assert swapped(uniform, "PER", "Bo Li")[0].columns == (("NNP", "NNP", "VBD"),)
    positional = tokenised("Ann left", [(0, 0, "PER")], ["B-NP B-VP"])
    assert swapped(positional, "PER", "Bo Li") == []
    assert swapped(positional, "PER", "Bo")[0].columns == (("B-NP", "B-VP"),)


@pytest.mark.parametrize(
    ("sentence", "joiner", "value", "expected"),
    [
        ("他 来 了", "", "李A1", ["李", "A", "1"]),
        ("他 用 iPad", "", "李雷A1", ["李", "雷", "A1"]),
        ("张三 来 了", "", "李雷", ["李雷"]),
        ("Ann has left", " ", "O'Neil, Inc.", ["O'Neil", ",", "Inc."]),
    ],
)
def test_a_value_is_cut_like_the_corpus(sentence, joiner, value, expected):
    (copy,) = swapped(tokenised(sentence, [(0, 0, "X")], joiner=joiner), "X", value)
    assert words(copy) == expected + sentence.split()[1:]


def test_outer_entities_stretch_and_lose_their_links():
    doc = Doc(
        "北京大学在海淀",
        [Entity(0, 4, "ORG", kb_id="Q1"), Entity(0, 2, "CITY"), Entity(5, 7, "AREA", kb_id="Q2")],
    )
    (copy,) = swapped(doc, "CITY", "哈尔滨")
    assert marks(copy) == [("哈尔滨大学", "ORG"), ("哈尔滨", "CITY"), ("海淀", "AREA")]
    assert [entity.kb_id for entity in copy.entities] == [None, None, "Q2"]


def test_inner_entities_travel_and_a_second_label_stays():
    docs = [
        Doc("被告北京甲公司", [Entity(2, 7, "ORG"), Entity(2, 7, "DEF"), Entity(2, 4, "LOC")]),
        Doc("乙厂", [Entity(0, 2, "ORG")]),
    ]
    first, second = swap_entities(docs, "ORG")
    assert marks(first) == [("乙厂", "DEF"), ("乙厂", "ORG")]
    assert marks(second) == [("北京甲公司", "ORG"), ("北京", "LOC")]
    assert swapped(docs[0], "ORG", "上海丙公司") == []


def test_fragments_follow_their_words():
    doc = Doc("左手和脚疼", [Entity(0, 5, "SYM", fragments=((0, 2), (4, 5))), Entity(0, 2, "BODY")])
    assert marks(swapped(doc, "BODY", "右膝盖")[0]) == [("右膝盖 疼", "SYM"), ("右膝盖", "BODY")]
    assert swapped(doc, "SYM", "头晕") == []


def test_an_entity_that_is_cut_by_another_or_by_a_token_stays():
    assert swapped(Doc("abcdef", [Entity(0, 4, "X"), Entity(2, 6, "Y")]), "X", "z") == []
    assert swapped(Doc("NewYork", [Entity(3, 7, "X")], tokens=[(0, 7)]), "X", "z") == []


def test_repeats_change_together_and_languages_stay_apart():
    docs = [
        Doc("Ann met Bo; Ann left", [Entity(*span, "PER") for span in [(0, 3), (8, 10), (12, 15)]]),
        Doc("张三来了", [Entity(0, 2, "PER")]),
    ]
    filler = Filler("PER", ["Cy", "Di", "Ed", "李四"])
    *english, chinese = swap_entities(docs, "PER", [filler], copies=5)
    assert chinese.text == "李四来了"
    assert len({doc.text for doc in english}) == len(english) > 1
    for first, second, third in (doc.entities for doc in english):
        assert first.text == third.text != second.text


def test_rate_and_seed():
    docs = [Doc(f"n{index:03} left", [Entity(0, 4, "PER")]) for index in range(400)]
    assert 70 < len(list(swap_entities(docs, rate=0.25))) < 130
    assert list(swap_entities(docs, seed=1)) == list(swap_entities(docs, seed=1))
    assert list(swap_entities(docs, seed=1)) != list(swap_entities(docs, seed=2))


def test_unknown_labels_are_refused_at_once():
    docs = [Doc("Ann", [Entity(0, 3, "PER")])]
    with pytest.raises(OnomaError, match=r"no per entity.*Did you mean PER"):
        swap_entities(docs, "per")
    with pytest.raises(OnomaError, match="LOC has a filler but is not swapped"):
        swap_entities(docs, "PER", [Filler("LOC", ["Oslo"])])


@st.composite
def corpora_of_unique_characters(draw):
    """No character occurs twice, so each can be traced to its place."""
    docs = []
    for number in range(3):
        text = "".join(chr(0x4E00 + 8 * number + at) for at in range(8))
        entities = {}
        for _ in range(draw(st.integers(1, 4))):
            size = draw(st.sampled_from([2, 2, 4]))
            edges = sorted(draw(st.sets(st.integers(0, 8), min_size=size, max_size=size)))
            spans = tuple(zip(edges[::2], edges[1::2], strict=True))
            label = draw(st.sampled_from("XY")) if entities else "X"
            entities[spans, label] = Entity(edges[0], edges[-1], label, fragments=spans)
        tokens = [(at, at + 1) for at in range(8)]
        docs.append(Doc(text, list(entities.values()), tokens=tokens, columns=[list(text)]))
    return docs


@given(corpora_of_unique_characters())
def test_any_structure_survives(docs):
    known = {mark for doc in docs for mark in marks(doc)}
    swappable = [text for text, label in known if label == "X"]
    for copy in swap_entities(docs, "X", copies=3):
        assert words(copy) == list(copy.text) == list(copy.columns[0])
        assert len({entity.key for entity in copy.entities}) == len(copy.entities)
        for text, label in marks(copy):
            assert (text, label) in known or any(name in text for name in swappable)
