import pickle
from itertools import count, islice, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import Doc, OnomaError


def spans(doc):
    return [(entity.start, entity.end, entity.label) for entity in doc.entities]


def names(doc):
    return [entity.text for entity in doc.entities]


def test_both_languages_in_one_string(model):
    assert names(model.tag("Now Ann Lee lives in Oslo. 张伟住在北京。")) == [
        *("Ann Lee", "Oslo", "张伟", "北京")
    ]


@pytest.mark.parametrize("before", ["\u3000", "\t", "\u00a0", "\ufeff", "\u200c \r\n"])
def test_what_cannot_be_seen_moves_only_the_offsets(model, before):
    size = len(before)
    expected = [(size, size + 3, "PER"), (size + 5, size + 7, "LOC")]
    assert spans(model.tag(before + "王小明住在上海。")) == expected


def test_normalising_leaves_the_users_text(model):
    doc = model.tag("Now Ａｎｎ\u00a0\u200cLee lives in İİ ㈱ﬁ①… 张伟  住在  上海。")
    assert {"Ａｎｎ\u00a0\u200cLee", "上海"} <= set(names(doc))


def test_a_name_may_run_over_a_wrapped_line(model):
    doc = model.tag("Now Bob lives in Rome. Now Eva lives in Lima. Now Ann\r\nLee lives in Oslo.")
    assert "Ann\r\nLee" in names(doc)


def test_empty_texts_get_results(model):
    texts = ["", " \n", "\ufeff", "张伟住在北京。", ""]
    docs = list(model.tag_many(texts))
    assert [doc.text for doc in docs] == texts
    assert [len(doc.entities) for doc in docs] == [0, 0, 0, 2, 0]
    assert model.tag("") == Doc("")


@given(st.lists(st.text("张伟住在北京。 \nAnLeOslo𠮷😀\u200d\u0301\ud800"), max_size=6))
def test_entities_are_slices_and_ignore_batch_mates(model, texts):
    docs = list(model.tag_many(texts))
    assert docs == [model.tag(text) for text in texts]
    for doc in docs:
        assert all(e.text == doc.text[e.start : e.end] and 0 <= e.score <= 1 for e in doc.entities)


def test_workers_change_nothing(model, people):
    texts = [doc.text for doc in people] * 40
    texts.insert(700, "".join(texts) * 2)
    assert list(model.tag_many(texts, workers=2)) == list(model.tag_many(texts, workers=1))


def test_an_entity_at_a_windows_edge_comes_out_whole_and_once(model):
    sentence, margin = "欧阳锋住在乌鲁木齐。", model.card.reading.margin
    for shift in range(len(sentence)):
        doc = model.tag("张伟住在北京。" * shift + sentence * 2 * margin)
        assert names(doc) == ["张伟", "北京"] * shift + ["欧阳锋", "乌鲁木齐"] * 2 * margin


def test_tag_many_is_lazy(model):
    numbers = count()
    docs = model.tag_many(f"张伟住在北京。{number}" for number in numbers)
    assert next(numbers) == 0
    assert len(list(islice(docs, 3))) == 3
    assert next(numbers) < 5000


def test_one_text_and_many_are_not_confused(model):
    with pytest.raises(OnomaError, match="Use tag"):
        model.tag_many("张伟")
    with pytest.raises(OnomaError, match="use tag_many"):
        model.tag(["张伟"])
    with pytest.raises(OnomaError, match="None"):
        list(model.tag_many(["张伟", None]))


def test_a_document_keeps_its_fields_and_its_tokens_edges(model):
    text = "Now Ann Lee's lives in Oslo."
    tokens = [(0, 3), (4, 7), (8, 13), (14, 19), (20, 22), (23, 28)]
    doc = model.tag(Doc(text, id="a", tokens=tokens, meta={"row": 1}))
    assert (doc.id, doc.tokens, doc.meta) == ("a", tokens, {"row": 1})
    starts, ends = zip(*tokens, strict=True)
    assert doc.entities
    assert all(entity.start in starts and entity.end in ends for entity in doc.entities)


def test_a_window_that_starts_inside_a_given_token_leaves_its_batch_mates_alone(model):
    long = Doc("好的" * 700, tokens=[(0, 1), *((at, at + 2) for at in range(1, 1399, 2))])
    short = "张伟住在乌鲁木齐"
    assert next(model.tag_many([short, long])) == model.tag(short)


def test_candidates_include_the_chosen_and_their_rivals(model):
    texts = ["".join(order) for order in permutations(["Zed ", "Oslo ", "京", "伟", "in "])]
    pairs = zip(model.tag_many(texts), model.candidates(texts), strict=True)
    pairs = [(set(chosen.entities), set(possible.entities)) for chosen, possible in pairs]
    assert all(chosen <= possible for chosen, possible in pairs)
    assert any(chosen < possible for chosen, possible in pairs)


def test_knows_its_training_entities_and_travels(model):
    assert model.has_seen("Ann Lee")
    assert not model.has_seen("Ann")
    assert pickle.loads(pickle.dumps(model)).tag("张伟住在北京。") == model.tag("张伟住在北京。")
