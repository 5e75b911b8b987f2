from onoma import Doc, Entity
from onoma.evaluation.counts import Counts, count_matches


def test_only_the_same_pieces_and_label_match():
    text = "左手和脚疼"
    split = Entity(0, 5, "SYM", fragments=((0, 2), (4, 5)))
    gold = Doc(text, [split, Entity(3, 5, "SYM"), Entity(3, 5, "SYM")])
    predicted = Doc(text, [Entity(0, 5, "SYM"), Entity(3, 5, "SYM"), Entity(3, 5, "BODY")])
    counts = count_matches([gold], [predicted])
    assert counts == Counts(gold=2, predicted=3, correct=1)
    assert (counts.precision, counts.recall, counts.f1) == (1 / 3, 0.5, 0.4)


def test_nothing_scores_zero():
    counts = count_matches([Doc("")], [Doc("")])
    assert (counts.precision, counts.recall, counts.f1) == (0, 0, 0)
