import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from onoma import Entity, OnomaError
from onoma.schemes import SCHEMES, decode, detect_scheme, encode, layer_entities

RUNS = [(0, 3, "A"), (3, 4, "A"), (5, 7, "B")]
SPELLED = {
    "IOB1": "I-A I-A I-A B-A O I-B I-B",
    "BIO": "B-A I-A I-A B-A O B-B I-B",
    "BIOES": "B-A I-A E-A S-A O B-B E-B",
    "BMES": "B-A M-A E-A S-A O B-B E-B",
    "BILOU": "B-A I-A L-A U-A O B-B L-B",
}
any_tags = st.lists(st.sampled_from(["O", *(f"{x}-{y}" for x in "BIES" for y in "AB")]), max_size=9)


@pytest.mark.parametrize("name", SPELLED)
def test_each_scheme_is_spelled_recognised_and_decoded(name):
    tags = SPELLED[name].split()
    assert encode(RUNS, 7, SCHEMES[name]) == tags
    assert detect_scheme([tags]).name == name
    assert decode(tags, SCHEMES[name], pytest.fail) == RUNS


def test_io_is_recognised():
    assert detect_scheme([["I-A", "I-A", "O", "I-B"]]).name == "IO"


@given(any_tags)
def test_repair_agrees_with_seqeval(tags):
    assert decode(tags) == [(start, last + 1, label) for label, start, last in get_entities(tags)]


@given(any_tags, st.sampled_from(list(SPELLED)))
def test_a_repair_is_reported_exactly_when_the_tags_would_change(tags, name):
    repaired = []
    runs = decode(tags, SCHEMES[name], repaired.append)
    clean = encode(runs, len(tags), SCHEMES[name])
    assert bool(repaired) == (clean != tags)
    assert decode(clean, SCHEMES[name], pytest.fail) == runs


def test_a_change_of_label_starts_a_new_run():
    assert decode(["B-LOC", "E-ORG"]) == [(0, 1, "LOC"), (1, 2, "ORG")]


@pytest.mark.parametrize("tag", ["X-PER", "PER", "B-", ""])
def test_unknown_tags_are_refused(tag):
    with pytest.raises(OnomaError, match="Unknown tag"):
        decode(["O", tag])


def test_entities_become_layers_outermost_first():
    tokens = [(0, 2), (3, 5), (6, 8)]
    cut = Entity(1, 2, "C")
    entities = [Entity(0, 2, "B"), Entity(0, 5, "A"), Entity(0, 5, "A"), cut]
    assert layer_entities(entities, tokens) == ([[(0, 2, "A")], [(0, 1, "B")]], [cut])
