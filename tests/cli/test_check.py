import json

from onoma import Doc, Entity, write

TRAIN = "Ann B-PER\nleft O\n\nBo B-PER\nmet O\nAnn I-LOC\n"
TEST = "Acme B-ORG\ngrew O\n\nAnn B-PER\nleft O\n"


def test_every_problem_has_a_file_and_line(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.txt").write_text(TRAIN)
    (tmp_path / "test.txt").write_text(TEST)
    found = json.loads(run("check", "test.txt", "train.txt", "--json").stdout)
    assert [(problem["kind"], problem["place"]) for problem in found["problems"]] == [
        ("ill-formed tags", "train.txt:6"),
        ("leakage", "test.txt:4"),
        ("label missing from train", "test.txt:1"),
        ("inconsistent labels", "train.txt:6"),
    ]
    assert found["files"][0]["labels"] == {"LOC": 1, "PER": 2}


def test_output_is_short_unless_all_is_asked_for(run, tmp_path):
    data = tmp_path / "data.txt"
    data.write_text("Ann B-PER\nleft O\n\n" * 9)
    short = run("check", data)
    assert (short.exit_code, short.stdout.count(" repeats ")) == (0, 5)
    assert "3 more" in short.stdout
    assert run("check", data, "--all").stdout.count(" repeats ") == 8


def test_strict_fails_only_on_a_problem(run, tmp_path):
    (tmp_path / "clean").write_text(TEST)
    (tmp_path / "flawed").write_text(TRAIN)
    assert run("check", tmp_path / "clean", "--strict").exit_code == 0
    assert run("check", tmp_path / "flawed", "--strict").exit_code == 1


def test_a_model_points_at_an_overlooked_entity(run, model_folder, tmp_path):
    data = tmp_path / "data.jsonl"
    write([Doc("张伟住在北京。", [Entity(0, 2, "PER")])], data)
    (suspect,) = json.loads(run("check", data, "--model", model_folder, "--json").stdout)[
        "suspects"
    ]
    assert (suspect["annotated"], suspect["suggested"]["text"]) == (None, "北京")
    assert suspect["place"] == f"{data}:1"
    assert "the model has LOC '北京'" in run("check", data, "--model", model_folder).stdout


def test_every_row_with_bad_offsets_is_listed(run):
    spans = [(0, 2), (3, 99), (3, 5), (4, 1), (2, 2), (0, 1)]
    rows = [
        json.dumps(
            {"text": f"张伟在北京{s}{e}", "entities": [{"start": s, "end": e, "label": "X"}]}
        )
        for s, e in spans
    ]
    result = run("check", "-", "--json", stdin="\n".join(rows))
    found = json.loads(result.stdout)
    assert [problem["place"] for problem in found["problems"]] == [
        f"<stdin>:{n}" for n in (2, 4, 5)
    ]
    assert found["files"][0]["documents"] == 3
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: <stdin>:2: ")


def test_a_missing_file_gets_only_an_error(run, tmp_path):
    result = run("check", tmp_path / "absent.jsonl")
    assert (result.exit_code, result.stdout) == (2, "")
