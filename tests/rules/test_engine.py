import pickle
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import onoma
from onoma import Doc, Entity, OnomaError
from onoma.rules import Pack, Rules, read_rules


def listed(label, *entries, more=""):
    return f"[[dictionary]]\nlabel = {label!r}\nentries = {list(entries)!r}\n{more}\n"


def pattern(label, regex, more=""):
    return f"[[pattern]]\nlabel = {label!r}\nregex = '{regex}'\n{more}\n"


def test_lower_casing_moves_no_offset(alone):
    (entity,) = alone(listed("LOC", "paris", more="ignore_case = true")).tag("İİ Paris").entities
    assert (entity.start, entity.end, entity.source) == (3, 8, "rules.toml:1")


def test_a_longer_entry_that_cuts_a_word_does_not_hide_a_shorter(alone, found):
    rules = alone(listed("LOC", "New York", "New York City", "York"))
    assert found(rules, "New York Cityscape, Yorkshire") == [("New York", "LOC")]


def test_an_accent_matches_however_it_is_encoded(alone, found):
    rules = alone("[[dictionary]]\nlabel = 'X'\nentries = { 'Café' = 1, 'Zoe\u0308' = 2 }")
    assert [row[2] for row in found(rules, "Cafe\u0301 Zoë Cafe", "value")] == [1, 2]


def test_clashes_go_by_certainty_priority_length_and_place(alone, found):
    text, short, long = "北京大学生", listed("LOC", "北京"), listed("ORG", "北京大学")
    assert found(alone(short + long), text) == [("北京大学", "ORG")]
    assert found(alone(short + "priority = 1\n" + long), text) == [("北京", "LOC")]
    assert found(alone(short + "certain = true\n" + long + "priority = 9"), text) == [
        ("北京", "LOC")
    ]
    assert found(alone(listed("A", "学生", "大学")), text) == [("大学", "A")]
    assert found(alone(listed("B", "北京") + short), text) == [("北京", "B")]
    layered = alone(short + long + "[layers]\nplaces = ['LOC']")
    assert found(layered, text) == [("北京大学", "ORG"), ("北京", "LOC")]


def test_a_second_label_falls_with_the_first(alone, found):
    toml = listed(["ORG", "DEFENDANT"], "甲公司") + listed("ORG", "北京甲公司")
    rules = alone(toml + "[layers]\nroles = ['DEFENDANT']")
    assert found(rules, "甲公司，北京甲公司") == [
        ("甲公司", "DEFENDANT"),
        ("甲公司", "ORG"),
        ("北京甲公司", "ORG"),
    ]


def test_a_pattern_sees_through_width_and_spaces(alone, found):
    toml = pattern("NO", r"（{{year}}）{{place}}[０-９]+号", "ignore_spaces = true")
    toml += "[defaults]\nignore_width = true\n[terms]\nyear = '20\\d\\d'\nplace = ['川', '京']"
    assert found(alone(toml), "见 (２０22） 川\n73 号 。") == [("(２０22） 川\n73 号", "NO")]


def test_groups_give_every_capture_trimmed(alone, found):
    toml = "[[pattern]]\nregex = '(?:(?P<a>[^、诉]+)、?)+诉(\\w+)'\ngroups = { a = 'P', 2 = 'D' }"
    assert found(alone(toml), "甲 、 乙诉丙") == [("甲", "P"), ("乙", "P"), ("丙", "D")]
    assert found(alone(pattern("N", r"\d*", "whole_words = true")), "a1 第2号") == [("2", "N")]


def test_an_invalid_match_never_has_a_value(alone, found):
    toml, text = pattern("DAY", r"\d+-\d+-\d+", "validator = 'date'"), "2024-2-29 2023-2-29"
    assert found(alone(toml), text, "value") == [("2024-2-29", "DAY", "2024-02-29")]
    assert found(alone(toml + "keep_invalid = true"), text, "value")[1][2] is None


def test_a_block_drops_what_lies_within_it(alone, found):
    toml = listed("LOC", "北京") + listed("FOOD", "烤鸭") + "[[block]]\nentries = ['北京烤鸭']\n"
    assert found(alone(toml), "北京烤鸭在北京") == [("北京", "LOC")]
    assert found(alone(toml + "label = 'LOC'"), "北京烤鸭") == [("烤鸭", "FOOD")]
    assert len(found(alone(toml + "label = 'OTHER'"), "北京烤鸭")) == 2


def test_a_runaway_pattern_is_stopped_and_named(alone):
    rules = alone("\n" + pattern("X", "(a|aa)+b", "name = 'greedy'\ntimeout = 0.02"))
    with pytest.raises(OnomaError, match=r"rules.toml:2: The rule 'greedy' ran for more than"):
        rules.tag("a" * 80 + "cb")


def test_time_that_other_threads_use_is_not_the_patterns(alone, found, monkeypatch):
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    rules = alone(pattern("X", "(a|aa)+b", "timeout = 0.0001"))
    assert found(rules, "a" * 20 + "cab") == [("ab", "X")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.text("ab 甲１\n\ud800", max_size=12), max_size=6))
def test_batch_mates_change_nothing(alone, texts):
    toml = listed(["B", "A"], "a b", "甲甲", "b") + pattern(
        "C", r"^甲\d*|a$", "ignore_spaces = true"
    )
    rules = alone(toml + "[[block]]\nregex = 'b甲'")
    docs = list(rules.tag_many(texts))
    assert docs == [rules.tag(text) for text in texts]
    assert docs == [Doc(doc.text, list(doc.entities)[::-1]) for doc in docs]


def test_rules_alone_keep_a_document_and_survive_pickling(alone):
    rules = pickle.loads(pickle.dumps(alone(listed("LOC", "北京"))))
    doc = rules.tag(Doc("在北京", [Entity(0, 1, "OLD")], id=7, meta={"a": 1}))
    assert (doc.id, doc.meta, [e.label for e in doc.entities]) == (7, {"a": 1}, ["LOC"])
    assert rules.labels == ("LOC",)
    with pytest.raises(OnomaError, match="no model to save"):
        rules.save("anywhere")
    with pytest.raises(OnomaError, match="needs --rules or --kb"):
        onoma.load("none")


def test_a_pack_adds_validators_and_a_step_which_blocks_reach(rules_file):
    def mend(doc):
        return Doc(doc.text, [*doc.entities, Entity(0, 1, "N"), Entity(1, 2, "N")])

    toml = listed("A", "cc") + listed("N", "z") + "[values]\nN = 'upper'\n[[block]]\nregex = 'b'"
    pack = Pack("test", "", rules_file(toml), None, {"upper": str.upper}, mend)
    (doc,) = read_rules(pack.rules, pack).tag(["ab cc"])
    assert [(e.text, e.value) for e in doc.entities] == [("a", "A"), ("cc", None)]


def test_a_context_adds_a_role(alone, found):
    toml = listed("ORG", "甲公司") + "[terms]\nword = ['被告']\n"
    toml += "[[context]]\nname = 'sued'\nlabel = 'D'\nregex = '{{word}}(?P<entity><ORG>)'"
    assert found(alone(toml), "被告甲公司", "source")[0] == ("甲公司", "D", "sued")


@pytest.mark.parametrize(
    ("label", "entry", "layers", "left"),
    [
        ("X", "北京甲公司", "", {"ORG", "BUYER", "LOC"}),
        ("X", "京甲", "", {"ORG", "BUYER"}),
        ("LOC", "北京甲", "", {"ORG", "BUYER"}),
        ("X", "北京甲公司", "[layers]\nroles = 'BUYER'", {"BUYER"}),
        ("ORG", "北京甲公司", "[layers]\nroles = 'OTHER'", {"BUYER", "LOC"}),
    ],
)
def test_what_a_match_leaves_of_a_nested_models_entities(rules_file, label, entry, layers, left):
    doc = Doc("北京甲公司", [Entity(0, 5, "ORG"), Entity(0, 5, "BUYER"), Entity(0, 2, "LOC")])
    book = read_rules(rules_file(listed(label, entry) + layers)).book
    rules = Rules(book, model_labels=["ORG", "BUYER", "LOC"], nested=True)
    (merged,) = rules.tag([doc.text], lambda texts, certain: [doc])
    assert {e.label for e in merged.entities if e.source == "model"} == left
    assert len(merged.entities) == len(left) + 1
