import pytest

import onoma
from onoma.formats.markup import parse_markup
from onoma.training import ruled

NAMES = ["王芳", "李强", "赵磊", "孙莉", "周平", "吴敏"]


@pytest.fixture(scope="module")
def docs():
    return [
        parse_markup(
            f"原告[[{name}](PERSON)](PLAINTIFF)的代理人是[{other}](PERSON)，电话"
            f"[0571-8{number}31{number}](PHONE)。被诉方[[{other}](PERSON)](DEFENDANT)未到庭。"
        )
        for number, (name, other) in enumerate(zip(NAMES * 2, NAMES[::-1] * 2, strict=True), 100)
    ]


def test_continuing_the_judicial_pack_keeps_its_rules(docs, tmp_path):
    problems = []
    onoma.train(docs, from_model="zh-judicial", on_problem=problems.append).save(tmp_path / "m")
    assert [p.kind for p in problems] == ["left-to-rules"] * len(docs)
    model = onoma.load(tmp_path / "m")
    assert "PLAINTIFF" not in model.card.head.labels
    doc = model.tag("郑军诉何静一案于2024年3月1日开庭，电话0571-866554433。")
    assert {(e.text, e.label, e.value) for e in doc.entities} >= {
        ("郑军", "PLAINTIFF", None),
        ("何静", "PERSON", None),
        ("2024年3月1日", "TIME", "2024-03-01"),
        ("0571-866554433", "PHONE", None),
    }


def test_a_label_that_the_rules_often_miss_is_learned(docs, monkeypatch):
    monkeypatch.setattr(ruled, "ENOUGH_MISSES", len(docs))
    problems = []
    assert ruled.left_to_rules(docs, onoma.load("zh-judicial"), problems.append) == {"PLAINTIFF"}
    assert not problems
