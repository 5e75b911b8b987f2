import numpy as np
import pytest

from onoma.decoding.constraints import Certainties
from onoma.decoding.decoder import Decoder
from onoma.decoding.plan import HeadPlan, Layer
from onoma.text.tokens import tokenise

OFFSETS = np.array([0, 8])


def plan(kind, scheme="BIOES"):
    layers = {"crf": [(0, 1)], "layers": [(0, 1), (0, 1)], "span": [(0,)]}[kind]
    return HeadPlan(kind, scheme, False, ("ORG", "LOC"), tuple(map(Layer, layers)))


def decode(head, scores, row, exclusions):
    certain = Certainties(np.array([row]), exclusions)
    certain = certain.in_tokens(tokenise(["甲" * 8], "words").table)
    certain = certain.in_windows(OFFSETS[:-1], OFFSETS)
    rows, probabilities = Decoder(head, {})(scores, OFFSETS, np.zeros(8, np.int32), certain)
    return dict(zip(map(tuple, rows[:, :3].tolist()), probabilities.prod(axis=1), strict=True))


@pytest.mark.parametrize("scheme", ["BIOES", "BIO"])
@pytest.mark.parametrize("kind", ["crf", "layers", "span"])
@pytest.mark.parametrize("label", [1, 2], ids=["known", "unknown"])
def test_whatever_the_scores_nothing_else_overlaps_a_certain_entity(kind, scheme, label):
    head, random = plan(kind, scheme), np.random.default_rng(0)
    for _ in range(20):
        start, end = sorted(random.choice(9, 2, replace=False).tolist())
        scores = random.normal(0, 4, (8, head.n_scores)).astype(np.float32)
        found = decode(head, scores, (start, end, label), np.ones((3, 2), np.bool_))
        overlapping = {key: p for key, p in found.items() if key[0] < end and start < key[1]}
        assert overlapping == ({(start, end, 1): pytest.approx(1)} if label == 1 else {})


@pytest.mark.parametrize("kind", ["crf", "layers"])
def test_an_entity_around_a_certain_one_stays_if_it_may(kind):
    head = plan(kind)
    scores = np.zeros((8, head.n_scores), np.float32)
    for number, (tags, columns) in enumerate(head.tag_sets()):
        path = np.full(8, tags.outside)
        if number == 0:
            tags.mark(path, ((1, 6),), 0)
        scores[np.arange(8), columns.start + path] = 10 + 10 * number
    found = decode(head, scores, (1, 3, 1), np.eye(2, dtype=np.bool_))
    assert set(found) == {(1, 6, 0), *[(1, 3, 1)] * (kind == "layers")}


def test_a_span_that_cuts_a_token_or_a_window_is_not_forced():
    certain = Certainties(np.array([[0, 3, 0], [8, 10, 0], [11, 16, 0]]), np.ones((1, 1), np.bool_))
    certain = certain.in_tokens(tokenise(["Nov2031 in a b c"], "words").table)
    assert certain.rows[:, 3].tolist() == [0, 1, 1]
    assert certain.in_windows(np.array([1]), np.array([0, 3])).rows.tolist() == [
        [0, 1, 0, 1, 3],
        [1, 3, 0, 0, 3],
    ]
