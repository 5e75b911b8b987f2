import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from onoma import Doc, Entity
from onoma.config import Head, Training, load_preset
from onoma.decoding.calibration import Calibration
from onoma.decoding.decoder import Decoder
from onoma.decoding.selection import Scoring
from onoma.doc import Origin
from onoma.recognizer.pipeline import Pipeline
from onoma.runtime.card import Card
from onoma.training.alignment import align
from onoma.training.batches import Corpus
from onoma.training.splits import hold_out, shortened
from onoma.training.targets import plan_head

TEXT = "甲乙丙丁戊己庚辛壬癸子丑"


@st.composite
def entities(draw):
    edges = sorted(draw(st.sets(st.integers(0, len(TEXT)), min_size=2, max_size=6)))
    fragments = tuple(zip(edges[::2], edges[1::2], strict=False))
    return Entity(edges[0], fragments[-1][1], draw(st.sampled_from("AB")), fragments=fragments)


def planned(docs, kind="auto", scheme="BIOES", unit=None):
    problems = []
    aligned = align(docs, unit, problems.append)
    plan, gold = plan_head(Head(kind=kind, scheme=scheme), aligned, None, problems.append)
    return aligned, plan, gold, problems


def decoded(doc, aligned, plan, gold):
    """What tagging gives if the network is sure of the targets, and of every span's types."""
    scores = np.zeros((gold.tags.shape[1], plan.n_scores), np.float32)
    scores[:, plan.n_tags :] = 10
    for (_, columns), tags in zip(plan.tag_sets(), gold.tags, strict=True):
        scores[range(len(tags)), columns.start + tags] = 40
    card = Card(
        onoma="",
        recipe=load_preset("fast"),
        config=load_preset("fast"),
        reading=aligned.reading,
        head=plan,
        scoring=Scoring(*[Calibration(threshold=0.5)] * 2),
    )
    return Pipeline(card, lambda batch: {}, lambda features: scores, Decoder(plan, {}))([doc.text])[
        0
    ]


@given(
    st.lists(entities(), min_size=1, max_size=12),
    st.sampled_from(["auto", "crf", "softmax", "span"]),
    st.sampled_from(["BIOES", "BIO"]),
)
def test_entities_round_trip_or_are_reported(gold_entities, kind, scheme):
    doc = Doc(TEXT, gold_entities)
    assume(kind in ("auto", "span") or any(not entity.fragments for entity in doc.entities))
    aligned, plan, gold, problems = planned([doc], kind, scheme)
    size = 1 if kind == "span" else 2  # The span head's layers carry no labels.
    expected = {entity.key[:size] for entity in doc.entities}
    found = {entity.key[:size] for entity in decoded(doc, aligned, plan, gold).entities}
    assert found <= expected
    assert len(found) + len(problems) == len(expected)
    if kind in ("auto", "span") and len(expected) <= 8:
        assert not problems


def test_a_flat_head_names_what_it_cannot_learn():
    spans = [Entity(2, 7, "ORG"), Entity(2, 7, "DEFENDANT"), Entity(2, 4, "LOC")]
    doc = Doc("被告北京甲公司", spans, origin=Origin("a.jsonl", 3))
    assert planned([doc])[1].kind == "layers"
    assert [problem.place for problem in planned([doc], "crf")[3]] == ["a.jsonl:3"] * 2


def test_spans_off_token_edges_are_kept_and_reported():
    doc = Doc("NewYork-based  x y", [Entity(3, 7, "A"), Entity(13, 14, "B"), Entity(14, 16, "C")])
    touching = Doc("a b", [Entity(0, 3, "D", fragments=((0, 1), (2, 3)))])
    aligned, _, _, problems = planned([doc, touching], unit="words")
    assert [p.kind for p in problems] == ["inside-word", "blank", "padded", "touching-fragments"]
    assert [mention.pieces for mention in aligned.mentions] == [((1, 2),), ((4, 5),), ((6, 8),)]


def test_an_entity_keeps_its_marks_and_one_inside_a_given_token_is_reported():
    heart = Doc("I ❤\ufe0f x", [Entity(2, 3, "A")])
    inside = Doc("NewYork-based", [Entity(0, 7, "A")], tokens=[(0, 13)])
    aligned, _, _, problems = planned([heart, inside], unit="words")
    assert [mention.pieces for mention in aligned.mentions] == [((1, 2),), ((3, 4),)]
    assert "own tokens" in problems[-1].message


def test_a_list_of_names_is_not_segmentation():
    assert not planned([Doc(name, [Entity(0, 3, "PER")]) for name in ("Ann", "Bob")])[1].covers_text


def test_many_labels_in_layers_choose_the_span_head():
    docs = [Doc("甲乙", [Entity(0, 2, f"A{n}"), Entity(0, 1, f"B{n}")]) for n in range(31)]
    assert (planned(docs[1:])[1].kind, planned(docs)[1].kind) == ("layers", "span")


@pytest.mark.parametrize(
    ("text", "span", "unit"),
    [
        ("in York", (3, 7), "words"),
        ("NewYork", (3, 7), "parts"),
        ("编号是12345", (3, 5), "characters"),
    ],
)
def test_tokens_are_as_fine_as_the_entities_need(text, span, unit):
    assert planned([Doc(text, [Entity(*span, "A")])])[0].reading.unit == unit


@given(st.lists(st.lists(entities(), max_size=3), min_size=1, max_size=6), st.integers(0, 9))
def test_batches_stay_legal_when_swapped_and_joined(lists, seed):
    assume(any(lists))
    aligned, plan, gold, _ = planned([Doc(TEXT, own) for own in lists])
    corpus = Corpus(aligned, gold, with_spans=False)
    for tokens, offsets in corpus.epoch(Training(swap=0.9, join=0.5), np.random.default_rng(seed)):
        for (tag_set, _), tags in zip(plan.tag_sets(), gold.tags[:, tokens], strict=True):
            path = np.insert(tags, offsets, len(tag_set))
            assert tag_set.legal[path[:-1], path[1:]].all()


def test_long_documents_are_cut_between_entities():
    text = "张三。李四" * 500
    doc = Doc(text, [Entity(at, at + 4, "A") for at in range(0, len(text), 5)])
    pieces = shortened([doc])
    assert len(pieces) > 3
    assert "".join(piece.text for piece in pieces) == text
    assert [entity.text for piece in pieces for entity in piece.entities] == ["张三。李"] * 500


def test_holding_out_keeps_repeats_together_and_labels_in_training():
    docs = [Doc(f"text {n}", [Entity(0, 4, f"rare{n}" if n < 80 else "A")]) for n in range(100)] * 2
    train, dev = hold_out(docs, seed=0)
    assert (len(train), len(dev)) == (180, 20)
    assert {entity.label for doc in dev for entity in doc.entities} == {"A"}
