import pickle

import pytest

from onoma import Doc, Entity, OnomaError
from onoma.doc import Origin


def test_fills_in_text_and_orders_entities():
    doc = Doc("左手和脚疼", [Entity(3, 5, "SYM"), Entity(0, 5, "SYM", fragments=((0, 2), (4, 5)))])
    assert [entity.text for entity in doc.entities] == ["左手 疼", "脚疼"]
    assert pickle.loads(pickle.dumps(doc)) == doc


def test_overlap_and_two_labels_on_a_span():
    entities = [Entity(2, 4, "LOC"), Entity(2, 7, "ORG"), Entity(2, 7, "DEFENDANT")]
    assert [e.label for e in Doc("被告北京甲公司", entities).entities] == [
        "DEFENDANT",
        "ORG",
        "LOC",
    ]


@pytest.mark.parametrize(
    ("entity", "fault"),
    [
        (Entity(2, 2, "X"), "empty or reversed"),
        (Entity(3, 9, "X"), "text of 5 characters"),
        (Entity(-1, 2, "X"), "text of 5 characters"),
        (Entity(0, 5, "X", fragments=((0, 3), (2, 5))), "overlap"),
        (Entity(0, 4, "X", fragments=((0, 1), (2, 5))), "unlike its fragments"),
        (Entity(0, 2, "X", text="cd"), "quotes 'cd'"),
    ],
)
def test_refuses_bad_offsets_with_file_and_line(entity, fault):
    with pytest.raises(OnomaError, match=f"a.jsonl:7: .*{fault}"):
        Doc("abcde", [entity], origin=Origin("a.jsonl", 7))


def test_origin_takes_no_part_in_equality():
    assert Doc("a", origin=Origin("x", 1)) == Doc("a", [])
    assert Doc("a", id=1) != Doc("a")
