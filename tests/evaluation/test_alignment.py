import pytest

from onoma import Doc, Entity, OnomaError, score
from onoma.doc import Origin


def at(path, line, text):
    return Doc(text, origin=Origin(path, line))


def test_only_spacing_may_differ():
    gold = Doc("Ann 's left hand , foot", [Entity(0, 3, "PER"), Entity(7, 16, "BODY")])
    split = Entity(7, 22, "BODY", fragments=((7, 11), (18, 22)))
    predicted = Doc("Ann's  left hand, foot", [Entity(0, 3, "PER"), Entity(7, 16, "BODY"), split])
    result = score([gold], [predicted])
    assert result.correct == 2
    assert [mistake.predicted.text for mistake in result.mistakes] == ["left foot"]


def test_blank_documents_are_passed_over():
    doc = Doc("北京", [Entity(0, 2, "LOC")])
    assert score([doc, Doc(" ")], [Doc(""), doc]).f1 == 1


def test_different_texts_are_refused_at_both_places():
    gold = [at("gold", 1, "同"), at("gold", 7, "他在北京")]
    with pytest.raises(OnomaError, match=r"out:2: .*'他在南京'.* gold:7 has '他在北京'"):
        score(gold, [at("out", 1, "同"), at("out", 2, "他在南京")])


def test_a_surplus_document_is_refused_at_its_place():
    short, long = [at("a", 1, "甲")], [at("b", 1, "甲"), at("b", 3, "乙")]
    with pytest.raises(OnomaError, match="b:3: The predicted data ends after 1 "):
        score(long, short)
    with pytest.raises(OnomaError, match="b:3: The gold data ends after 1 "):
        score(short, long)
