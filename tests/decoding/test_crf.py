from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchcrf import CRF

from onoma.decoding import crf
from onoma.decoding.candidates import likely_entities
from onoma.decoding.tagset import TagSet
from onoma.nn.likelihood import crf_loss

TAG_SETS = [
    TagSet([0, 1], "BIOES"),
    TagSet([0, 1], "BIO"),
    TagSet([0], "BIOES", gaps=True),
    TagSet([0], "BIO", gaps=True),
]


def entities_of(tag_set, path):
    """Each entity's label and tokens; None if the path is ill-formed. Written apart from TagSet."""
    bioes = ("S", 0) in tag_set.index
    found, previous, label_before = [], "O", -1
    for token, (letter, label) in enumerate([*(tag_set.tags[tag] for tag in path), ("O", -1)]):
        continues = letter in "IEG"
        if continues and (previous not in "BIG" or label != label_before):
            return None
        if not continues and previous in ("BIG" if bioes else "G"):
            return None
        if letter in "BS":
            found.append((label, [token]))
        elif letter in "IE":
            found[-1][1].append(token)
        previous, label_before = letter, label
    return [(label, tuple(tokens)) for label, tokens in found]


def brute_force(tag_set, scores, transitions):
    weights = {}
    for path in product(range(len(tag_set)), repeat=len(scores)):
        if entities_of(tag_set, path) is not None:
            moves = sum(transitions[move] for move in pairwise([-1, *path, -1]))
            weights[path] = np.exp(moves + scores[range(len(path)), path].sum(dtype=float))
    return {path: weight / sum(weights.values()) for path, weight in weights.items()}


def found(candidates):
    result = {}
    for (start, end, label, _, *gaps), (probability,) in zip(*candidates, strict=True):
        skipped = {
            start + at for a, b in zip(gaps[::2], gaps[1::2], strict=True) for at in range(a, b)
        }
        tokens = tuple(token for token in range(start, end) if token not in skipped)
        result[label, tokens] = probability
    return result


@given(st.sampled_from(TAG_SETS), st.integers(1, 4), st.integers(0, 1000))
def test_agrees_with_brute_force(tag_set, length, seed):
    random = np.random.default_rng(seed)
    scores = random.normal(0, 2, (length, len(tag_set))).astype(np.float32)
    transitions = random.normal(size=tag_set.legal.shape)
    paths = brute_force(tag_set, scores, transitions)
    chain, offsets = tag_set.chain(transitions), np.array([0, length])
    potentials = np.exp(crf.relative_scores(scores))

    best = crf.viterbi(potentials, offsets, chain)
    assert tuple(best) == max(paths, key=paths.get)

    gold = list(paths)[seed % len(paths)]
    loss, _, _ = crf.negative_log_likelihood(scores, np.array(gold, np.int32), offsets, chain)
    assert loss == pytest.approx(-np.log(paths[gold]), abs=1e-4)

    expected = Counter()
    for path, probability in paths.items():
        expected.update(dict.fromkeys(entities_of(tag_set, path), probability))
    arguments = potentials, offsets, chain, crf.forward_backward(potentials, offsets, chain)
    likely = {entity: p for entity, p in expected.items() if p > 0.01}
    search = likely_entities(*arguments, floor=0.01, max_gaps=1)
    assert found(search) == pytest.approx(likely, abs=1e-5)
    on_path = {entity: expected[entity] for entity in entities_of(tag_set, best)}
    search = likely_entities(*arguments, floor=0.01, max_gaps=1, path=best)
    assert found(search) == pytest.approx(on_path, abs=1e-5)


@pytest.mark.parametrize("tag_set", TAG_SETS)
def test_loss_gradients_and_path_agree_with_pytorch_crf(tag_set):
    torch.manual_seed(0)
    lengths = torch.tensor([30, 1, 12])
    mask = torch.arange(30) < lengths[:, None]
    scores = (3 * torch.randn(3, 30, len(tag_set))).requires_grad_()
    transitions = torch.randn(tag_set.legal.shape, requires_grad=True)
    offsets = np.array([0, 30, 31, 43])
    chain = tag_set.chain(transitions.detach().numpy())

    def best_path(values):
        return crf.viterbi(
            np.exp(crf.relative_scores(values[mask].detach().numpy())), offsets, chain
        )

    gold = best_path(torch.randn(scores.shape)).astype(np.int32)
    ours = crf_loss(scores[mask], transitions, tag_set, gold, offsets)
    our_gradients = torch.autograd.grad(ours, [scores, transitions])

    oracle = CRF(len(tag_set), batch_first=True)
    legal = torch.where(torch.from_numpy(tag_set.legal), transitions, -1e4)
    weights = {
        "transitions": legal[:-1, :-1],
        "start_transitions": legal[-1, :-1],
        "end_transitions": legal[:-1, -1],
    }
    padded = torch.zeros(3, 30, dtype=torch.long).masked_scatter(mask, torch.tensor(gold).long())
    theirs = -torch.func.functional_call(oracle, weights, (scores, padded, mask))
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-5)
    for our, their in zip(
        our_gradients, torch.autograd.grad(theirs, [scores, transitions]), strict=True
    ):
        torch.testing.assert_close(our, their, atol=1e-3, rtol=1e-3)
    oracle.load_state_dict(weights)
    assert best_path(scores).tolist() == [tag for row in oracle.decode(scores, mask) for tag in row]


@given(st.sampled_from(TAG_SETS), st.sampled_from([0.0, 1.0, 1000.0]), st.integers(0, 100))
def test_any_scores_give_a_legal_path_and_few_candidates(tag_set, spread, seed):
    scores = np.random.default_rng(seed).normal(0, spread, (500, len(tag_set))).astype(np.float32)
    chain, offsets = tag_set.chain(np.zeros(tag_set.legal.shape)), np.array([0, 500])
    potentials = np.exp(crf.relative_scores(scores))
    assert entities_of(tag_set, crf.viterbi(potentials, offsets, chain)) is not None
    lattice = crf.forward_backward(potentials, offsets, chain)
    np.testing.assert_allclose((lattice.forward * lattice.backward).sum(axis=1), 1, atol=1e-6)
    candidates = likely_entities(potentials, offsets, chain, lattice, floor=0.02, max_gaps=2)
    assert len(candidates.rows) <= 50 * 500
