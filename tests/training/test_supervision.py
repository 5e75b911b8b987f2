import json

import pytest

import onoma
from onoma import Doc, OnomaError

RULES = """
[[dictionary]]
label = 'PER'
entries = ['张伟', '李娜', '王小明', '刘洋', 'Ann Lee', 'Bob', 'Dev', 'Carla Diaz']
[[dictionary]]
label = 'LOC'
entries = ['北京', '上海', '乌鲁木齐', 'Oslo', 'Rome', 'New York']
"""


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.toml").write_text(RULES, encoding="utf-8")
    return tmp_path / "rules.toml"


def test_what_the_rules_missed_is_not_learned_as_outside(people, rules):
    def network_f1(**options):
        raw = [Doc(doc.text) for doc in people]
        model = onoma.train(raw=raw, rules=rules, preset="fast", epochs=6, **options)
        return onoma.evaluate(onoma.Recognizer(model.bundle), people).f1

    assert network_f1(coverage=0.63) > 0.85 > 0.8 > network_f1(coverage=1)


def test_a_model_keeps_its_rules_when_it_is_continued(run, people, rules, tmp_path):
    (raw := tmp_path / "raw.txt").write_text("\n".join(d.text for d in people), encoding="utf-8")
    onoma.write(people[::2], gold := tmp_path / "gold.jsonl")
    first, second = tmp_path / "first", tmp_path / "second"
    options = "--rules", rules, "--raw", raw, "--preset", "fast", "--epochs", 1
    assert "as in the annotated data" in run("train", gold, *options, "-o", first).stderr
    rules.unlink()
    assert run("train", "--raw", raw, "--from", first, "--epochs", 1, "-o", second).exit_code == 0
    assert onoma.load(second).tag("乌鲁木齐").entities[0].source.startswith("rules.toml")
    assert json.loads(run("info", second, "--json").stdout)["rules"] == "2, with 14 entries"


@pytest.mark.parametrize("head", ["softmax", "layers", "span"])
def test_every_head_learns_from_raw_text(people, rules, head, tmp_path):
    rules.write_text(RULES.replace("'LOC'", "['LOC', 'HOME']" if head != "softmax" else "'LOC'"))
    (config := tmp_path / "own.toml").write_text(f"preset = 'fast'\n[head]\nkind = '{head}'")
    model = onoma.train(raw=people, rules=rules, config=config, epochs=5)
    found = onoma.Recognizer(model.bundle).tag("张伟住在北京。").entities
    assert [e.text for e in found] == ["张伟", "北京", "北京"][: 2 + (head != "softmax")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": None}, "needs --rules"),
        ({"raw": None}, "Give annotated data"),
        ({"raw": [Doc("nothing")]}, "match nothing"),
        ({"coverage": float("nan")}, "--coverage must be"),
        ({"preset": "hmm"}, "counting"),
    ],
)
def test_refusals(rules, options, message):
    with pytest.raises(OnomaError, match=message):
        onoma.train(**{"raw": [Doc("在北京")], "rules": rules, **options})
