import json
from xml.etree import ElementTree

import pytest

import onoma
from onoma import Doc, Entity

SMILING = "😀😀张伟住在北京。"


@pytest.fixture
def folder(tmp_path, monkeypatch, people):
    monkeypatch.chdir(tmp_path)
    onoma.write(people, "train.bmes")
    lines = [people[0].text, "", SMILING, "今天没有人。", SMILING, people[-1].text]
    (tmp_path / "pool.txt").write_bytes("\r\n".join(lines).encode("gb18030"))
    (tmp_path / "rules.toml").write_text("[[pattern]]\nlabel = 'R&\"D'\nregex = '今天'\n", "utf-8")
    return tmp_path


def test_doccano_gets_rows_alike_that_read_back(run, model_folder, folder):
    result = run("suggest", model_folder, "pool.txt", "--labelled", "train.bmes")
    rows = {row["id"]: row for row in map(json.loads, result.stdout.splitlines())}
    assert rows.keys() == {"pool.txt:3", "pool.txt:4"}
    assert rows["pool.txt:3"].keys() == rows["pool.txt:4"].keys()
    assert [8, 10, "LOC"] in rows["pool.txt:3"]["label"]
    assert "Left out 2 texts" in result.stderr
    (folder / "export.jsonl").write_text(result.stdout, "utf-8")
    assert "北京" in [e.text for doc in onoma.read("export.jsonl") for e in doc.entities]


def test_label_studio_gets_predictions_and_their_interface(run, model_folder, folder):
    result = run("suggest", model_folder, "pool.txt", "--rules", "rules.toml", "-o", "tasks.json")
    tasks = json.loads((folder / "tasks.json").read_bytes())
    assert [list(task) for task in tasks] == [["data", "predictions"]] * 4
    view = ElementTree.fromstring(result.stderr[result.stderr.index("<View>") :])
    assert [label.get("value") for label in view.iter("Label")] == ["LOC", "PER", 'R&"D']
    regions = [(t["data"]["text"], r) for t in tasks for r in t["predictions"][0]["result"]]
    assert len({region["id"] for _, region in regions}) == len(regions) > 4
    for text, region in regions:
        value = region["value"]
        assert text[value["start"] : value["end"]] == value["text"]
        assert region["from_name"] == view.find("Labels").get("name")
        assert region["to_name"] == view.find("Text").get("name")


@pytest.mark.parametrize("entities", [[], [Entity(0, 1, "X", source="a rule")]])
def test_a_task_is_not_marked_done_for_want_of_scores(tmp_path, entities):
    onoma.write([Doc("a", entities)], tmp_path / "tasks.json", format="label-studio")
    assert list(json.loads((tmp_path / "tasks.json").read_bytes())[0]) == ["data", "predictions"]


@pytest.mark.parametrize("batch", ["batch.jsonl", "batch.json"])
def test_a_batch_under_way_is_not_suggested_again(run, model_folder, folder, batch):
    run("suggest", model_folder, "pool.txt", "-n", 3, "-o", batch)
    result = run("suggest", model_folder, "pool.txt", "--labelled", batch, "--to", "jsonl")
    assert len(result.stdout.splitlines()) == 1
    assert "Warning" not in result.stderr


def test_rules_alone_start_the_loop(run, folder):
    result = run("suggest", "none", "-", "--rules", "rules.toml", stdin="今天下雨\n")
    assert json.loads(result.stdout)["label"] == [[0, 2, 'R&"D']]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--labelled train.bmes -o train.bmes", "would overwrite"),
        ("--labelled pool.txt -o out.jsonl", "labelled already"),
        ("--labelled absent.jsonl", "absent.jsonl: There is no such file. Check the path."),
        ("--whole --column body", "does not go with --whole"),
        ("--to prodigy", "Cannot write 'prodigy'"),
    ],
)
def test_a_mistake_gets_a_message_and_no_output(run, model_folder, folder, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run("suggest", model_folder, "pool.txt", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_column_holds_for_the_labelled_files_that_have_it(run, model_folder, folder, people):
    (folder / "pool.csv").write_text(f"body,x\n甲,1\n乙,2\n丙,3\n{people[0].text},4\n", "utf-8")
    (folder / "done.csv").write_text("body,x\n甲,1\n", "utf-8")
    onoma.write([Doc("乙")], "export.jsonl")
    labelled = [f"--labelled={name}" for name in ("done.csv", "export.jsonl", "train.bmes")]
    result = run("suggest", model_folder, "pool.csv", "--column", "body", *labelled)
    assert json.loads(result.stdout)["text"] == "丙"
