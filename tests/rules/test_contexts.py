import pytest

from onoma import OnomaError
from onoma.formats.markup import parse_markup
from onoma.rules import contexts
from onoma.rules.contexts import Context, Contexts

BUYER = Context(
    "buyer", "BUYER", r"买方：(?P<entity><PER|ORG>)(?:（[^）]*）)?(?:、(?P<entity><PER>))*"
)


def added(rules, markup):
    doc = Contexts(rules)(parse_markup(markup))
    return [(e.text, e.label) for e in doc.entities if e.source]


def test_labels_each_capture_and_nothing_between():
    markup = "买方：[甲公司](ORG)（代表[张三](PER)）、[李四](PER)，[王五](PER)"
    assert added([BUYER], markup) == [("甲公司", "BUYER"), ("李四", "BUYER")]


def test_an_entity_may_follow_an_optional_word():
    rule = Context("maybe", "BUYER", "(?<=买方)为?(?P<entity>是?<PER>)")
    assert added([rule], "买方[张三](PER)") == [("张三", "BUYER")]


def test_only_the_named_labels_match():
    assert added([BUYER], "买方：[北京](LOC)") == []


def test_the_first_context_wins():
    anyone = Context("anyone", "OTHER", "(?P<entity><*>)")
    found = added([BUYER, anyone], "买方：[张三](PER)在[北京](LOC)")
    assert found == [("张三", "BUYER"), ("北京", "OTHER")]


def test_a_line_break_inside_a_word_is_ignored():
    assert added([BUYER], "[王五](PER)说，买\n方：[张三](PER)") == [("张三", "BUYER")]


def test_private_use_characters_in_the_text_are_not_entities():
    assert added([BUYER], "买方：\U0010f001，买方：[张三](PER)") == [("张三", "BUYER")]


@pytest.mark.parametrize("mark", ["\t", " | ", ",", "  "])
def test_a_heading_labels_its_column(mark):
    rule = Context("column", "BUYER", "(?P<entity><PER>)", header="买方")
    rows = [
        ["日期", "卖方", "买方"],
        ["[5 月 1 日](TIME)", "[张三](PER)", "[李四](PER)、[王五](PER)"],
        ["[赵六](PER)"],
        ["今天", "[钱七](PER)", "[孙八](PER)"],
    ]
    found = added([rule], "\n".join(map(mark.join, rows)))
    assert [text for text, _ in found] == ["李四", "王五", "孙八"]


@pytest.mark.parametrize(("pattern", "fault"), [("(", "not a valid"), ("<PER>", "which entities")])
def test_a_bad_context_is_refused_by_name(pattern, fault):
    with pytest.raises(OnomaError, match=f"'bad'.*{fault}"):
        Contexts([Context("bad", "X", pattern)])


def test_a_runaway_context_stops(monkeypatch):
    monkeypatch.setattr(contexts, "TIME_OUT", 0.02)
    rule = Context("slow", "X", "(?:a|aa)+(?P<entity><PER>)")
    with pytest.raises(OnomaError, match="'slow' ran"):
        added([rule], "a" * 80 + " [Ann](PER)")
