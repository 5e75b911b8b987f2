import pytest

from onoma import Doc, Entity, OnomaError, score

RIGHT, WRONG = Doc("甲", [Entity(0, 1, "A")]), Doc("甲", [Entity(0, 1, "B")])
GOLD = [RIGHT] * 400


def with_mistakes(count, **options):
    return score(GOLD, [WRONG] * count + GOLD[count:], **options)


def test_the_interval_is_the_binomial_one_where_f1_is_a_proportion():
    interval = with_mistakes(80).interval
    margin = 1.96 * (0.8 * 0.2 / 400) ** 0.5
    assert (interval.low, interval.high) == pytest.approx((0.8 - margin, 0.8 + margin), abs=0.006)


def test_the_interval_follows_the_seed_and_not_the_order():
    interval = with_mistakes(80).interval
    assert score(GOLD, GOLD[80:] + [WRONG] * 80).interval == interval
    assert any(with_mistakes(80, seed=seed).interval != interval for seed in range(1, 6))


def test_one_document_has_no_interval():
    assert score([RIGHT], [RIGHT]).interval is None


def test_pairing_shows_a_gain_that_the_separate_intervals_hide():
    better, worse = with_mistakes(80), with_mistakes(92)
    assert better.interval.low < worse.interval.high
    comparison = better.compare(worse)
    assert comparison.difference == pytest.approx(0.03)
    assert comparison.interval.low > 0
    assert comparison.p_value < 0.01


def test_equally_good_predictions_do_not_differ():
    comparison = with_mistakes(80).compare(score(GOLD, GOLD[80:] + [WRONG] * 80))
    assert comparison.interval.low < 0 < comparison.interval.high
    assert comparison.p_value > 0.9


def test_different_gold_cannot_be_compared():
    with pytest.raises(OnomaError, match="same gold"):
        with_mistakes(0).compare(score([WRONG] * 400, GOLD))
