import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from onoma.decoding.plan import HeadPlan, Layer
from onoma.decoding.tagset import TagSet
from onoma.nn.heads import Head, Targets
from onoma.nn.likelihood import crf_loss, loss_on_device


@given(
    st.lists(st.integers(1, 90), min_size=1, max_size=4),
    st.sampled_from(["BIO", "BIOES"]),
    st.booleans(),
    st.sampled_from([0.1, 1, 4]),
)
def test_both_forms_give_one_loss_and_gradient(lengths, scheme, gaps, spread):
    tag_set, offsets = TagSet([0, 1], scheme, gaps=gaps), np.cumsum([0, *lengths])
    tags = np.full(offsets[-1], tag_set.outside)
    for first, length in zip(offsets, lengths, strict=False):
        tag_set.mark(tags, ((first + length // 2, first + length),), length % 2)
    torch.manual_seed(0)
    scores = (spread * torch.randn(len(tags), len(tag_set))).requires_grad_()
    transitions = torch.randn(tag_set.legal.shape).requires_grad_()
    results = []
    for form in (crf_loss, loss_on_device):
        loss = form(scores, transitions, tag_set, tags, offsets)
        results.append([loss, *torch.autograd.grad(loss, [scores, transitions])])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("kind", ["crf", "softmax", "span"])
def test_no_head_reads_from_its_device_or_leaves_a_tensor_behind(kind):
    """A `meta` tensor has no values to read, and does not mix with those of the CPU."""
    plan = HeadPlan(kind, "BIOES", False, ("PER",), (Layer((0,)),))
    head = Head(plan=plan, input_width=4).to("meta")
    targets = Targets(np.array([[0, 3, 2]]), np.array([0, 2, 3]))
    if kind == "span":
        targets = targets._replace(spans=np.array([[0, 2]]), types=np.ones((1, 1), np.float32))
    head.loss(head(torch.zeros(3, 4, device="meta")), targets).backward()
    assert all(weight.grad.is_meta for weight in head.parameters())
