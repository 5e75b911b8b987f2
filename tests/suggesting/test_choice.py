from hypothesis import given
from hypothesis import strategies as st

from onoma import Doc, Entity
from onoma.suggesting.choice import Ranking


def scored(text, score):
    return Doc(text, [Entity(0, 2, "PER", score=score)])


def order(docs, labelled=(), earlier=()):
    ranking = Ranking()
    ranking.add_labelled([Doc(text) for text in labelled])
    list(ranking.best_first([], earlier))
    return [doc.text for doc in ranking.best_first([], docs)]


def test_the_doubtful_come_before_the_sure():
    docs = [scored("甲乙来了", 0.999), scored("丙丁走过", 0.8), scored("戊己睡着", 0.5)]
    assert order(docs) == ["戊己睡着", "丙丁走过", "甲乙来了"]


def test_a_near_copy_of_a_pick_waits():
    docs = [scored("甲乙来了呀", 0.5), scored("甲乙来了吧", 0.5), scored("丙丁走过去", 0.6)]
    assert order(docs)[1] == "丙丁走过去"


def test_a_thousand_near_copies_do_not_fill_the_batch():
    copies = [scored(f"甲乙来了{number:03}", 0.5) for number in range(1000)]
    assert "丙丁走过" in order([*copies, scored("丙丁走过", 0.5)])[:12]


def test_a_near_copy_of_a_labelled_text_waits():
    docs = [scored("甲乙来了", 0.5), scored("丙丁走过", 0.6)]
    assert order(docs)[0] == "甲乙来了"
    assert order(docs, labelled=["甲乙来了吧"])[0] == "丙丁走过"


def test_a_doubt_that_the_pool_often_raises_comes_first():
    docs = [scored("甲乙来了", 0.5), scored("丙丁走过", 0.6)]
    assert order(docs, earlier=[scored(f"丙丁{end}", 0.6) for end in "去留坐"])[0] == "丙丁走过"


def test_the_same_doubt_in_fewer_characters_comes_first():
    docs = [scored("甲乙" + "子丑寅卯辰巳午未申酉戌亥", 0.5), scored("丙丁走过", 0.5)]
    assert order(docs)[0] == "丙丁走过"


def test_saying_a_doubtful_thing_many_times_teaches_no_more():
    stutter = Doc("甲乙" * 6, [Entity(at, at + 2, "PER", score=0.5) for at in range(0, 12, 2)])
    assert order([stutter, scored("丙丁走过", 0.5)])[0] == "丙丁走过"


@given(st.lists(st.text("a1 甲😀\u200b\u0301\n\ud800", min_size=2, max_size=6), max_size=6))
def test_every_document_is_ranked_once(texts):
    assert sorted(order([scored(text, 0.5) for text in texts])) == sorted(texts)
