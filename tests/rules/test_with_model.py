import json
import pickle
import subprocess
import sys

import onoma

CERTAIN = "[[dictionary]]\nname = 'mine'\nlabel = '{}'\nentries = ['{}']\ncertain = {}\n"


def test_each_entity_names_its_source(model_folder, rules_file, found):
    path = rules_file(CERTAIN.format("LOC", "北京", "false") + "[values]\nPER = 'date'")
    both = onoma.load(model_folder, rules=path)
    plain = onoma.load(model_folder).tag("张伟住在北京。").entities
    assert found(both, "张伟住在北京。", "source", "score") == [
        ("张伟", "PER", "model", plain[0].score),
        ("北京", "LOC", "mine", plain[1].score),
    ]


def test_priority_settles_a_clash_with_the_model(model_folder, rules_file, found):
    def places(entry, more):
        path = rules_file(CERTAIN.format("X", entry, "false") + more)
        return found(onoma.load(model_folder, rules=path), "张伟住在乌鲁木齐。")[1:]

    assert places("乌鲁", "") == [("乌鲁木齐", "LOC")]
    assert places("乌鲁", "priority = 1") == [("乌鲁", "X")]
    assert places("乌鲁木齐", "") == [("乌鲁木齐", "X")]
    assert places("在乌鲁木齐", "priority = -1") == [("乌鲁木齐", "LOC")]
    assert places("无", "[[block]]\nentries = ['乌鲁木齐']") == []


def test_a_certain_rule_makes_the_model_label_the_rest(model_folder, rules_file, found):
    text = "Now Ann Lee lives in Rome."
    path = rules_file(CERTAIN.format("X", "Ann", "false") + "priority = 1")
    assert found(onoma.load(model_folder, rules=path), text) == [("Ann", "X"), ("Rome", "LOC")]
    both = onoma.load(model_folder, rules=rules_file(CERTAIN.format("PER", "Ann", "true")))
    assert found(both, text) == [("Ann", "PER"), ("Lee", "PER"), ("Rome", "LOC")]
    # The same holds in every window of a long text, and beside other texts.
    docs = list(both.tag_many(["", (text + " ") * 300, "Ann", text]))
    assert [e.text for e in docs[1].entities].count("Ann") == 300
    assert docs == [both.tag(doc.text) for doc in docs]


def test_a_saved_model_keeps_its_knowledge(model_folder, rules_file, tmp_path):
    toml = "[[dictionary]]\nlabel = 'VERB'\nfile = 'a.txt'\n"
    path = rules_file(toml, a_txt="住在", kb_csv="id,name\nQ1,北京")
    both = onoma.load(model_folder, rules=path, kb=tmp_path / "kb.csv")
    doc = both.tag("张伟住在北京。")
    assert [(e.label, e.kb_id) for e in doc.entities[1:]] == [("VERB", None), ("LOC", "Q1")]
    both.save(tmp_path / "saved")
    again = onoma.load(tmp_path / "saved", rules=path)
    assert len(again.knowledge.book.rules) == 1
    for name in ("rules.toml", "a.txt", "kb.csv"):
        (tmp_path / name).unlink()
    assert onoma.load(tmp_path / "saved").tag(doc.text) == doc
    assert pickle.loads(pickle.dumps(both)).tag(doc.text) == doc


def test_the_commands_take_rules(run, people, rules_file, tmp_path):
    first = rules_file(CERTAIN.format("LOC", "北京", "false"), name="first.toml")
    second = rules_file(CERTAIN.format("ORG", "北京", "false"))
    result = run("tag", "none", "--rules", first, "--rules", second, "--text", "在北京")
    assert json.loads(result.stdout)["entities"] == [
        {"start": 1, "end": 3, "label": "LOC", "text": "北京", "source": "mine"}
    ]
    onoma.write(people, gold := tmp_path / "gold.jsonl")
    report = "--report", tmp_path / "report.html"
    scores = json.loads(run("evaluate", "none", gold, "--rules", first, "--json", *report).stdout)
    assert (scores["correct"], scores["predicted"]) == (6, 6)
    assert run("tag", "none", "--rules", first, "--text", "a", "-o", first).exit_code == 2


def test_a_plain_model_does_not_import_the_rules(model_folder):
    code = f"import onoma, sys; onoma.load({str(model_folder)!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onoma.rules", "onoma.linking", "regex", "rapidfuzz"} & set(modules)
