import json

import pytest

from onoma import Doc, Entity, write

TRAIN = "Ann B-PER\nleft O\n\nBo B-PER\nmet O\nAnn I-LOC\n"
TEST = "Acme B-ORG\ngrew O\n\nAnn B-PER\nleft O\n"


def test_every_problem_has_a_file_and_line(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.txt").write_text(TRAIN)
    (tmp_path / "test.txt").write_text(TEST)
    found = json.loads(run("check", "test.txt", "train.txt", "--json").stdout)
    assert [(problem["kind"], problem["place"]) for problem in found["problems"]] == [
        ("ill-formed-tags", "train.txt:6"),
        ("leakage", "test.txt:4"),
        ("label-not-in-train", "test.txt:1"),
        ("inconsistent-labels", "train.txt:6"),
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
    assert found["files"][0]["entities"] == 3
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: <stdin>:2: ")


def test_a_missing_file_gets_only_an_error(run, tmp_path):
    result = run("check", tmp_path / "absent.jsonl")
    assert (result.exit_code, result.stdout) == (2, "")


ROW = '{"text": "Ann Lee", "label": [[0, 3, "A"], [4, 90, "B"], [5, 4, "C"]]}'
QUOTED = '{"text": "Bo", "entities": [{"start": 0, "end": 2, "label": "A", "text": "%s"}]}'
ANN = "T1\tA 0 3\tAnn\nnonsense\nT2\tB 4 90\tLee\nT3\tC 5 4\t\nT4\tD 0 2;6 5\t\n"
TABLE = "text,entity,label,start,end\nAnn,Ann,A,0,3\nAnn,,B,0,9\nAnn,,B,x,2\nBo,Al,C,0,2\n"


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.json", f"[\n{ROW},\n{ROW}\n]", [2, 2, 3, 3]),
        ("a.json", f"[\n{ROW},\n{{oops\n]", [2, 2, 3]),
        ("a.jsonl", f'{QUOTED % "Bo"}\n{{"text": "a",\n{QUOTED % "Al"}\n{ROW}', [2, 3, 4, 4]),
        ("a.ann", ANN, [2, 3, 4, 5]),
        ("a.csv", TABLE, [3, 4, 5]),
        ("a.bio", TRAIN * 4 + "\nBo X-PER\n\nAl O\nlone\n\nCy Y-PER\n", [26, 29, 31]),
        ("a.markup", "[Ann](PER)\n[Bo\n[Al](PER)\nCy]\n", [2, 4]),
        ("a.tsv", "text_a\tlabel\na b\tB-X O\na\tO O\nc\n", [3, 4]),
    ],
)
def test_reading_goes_on_past_an_error_in_every_format(run, tmp_path, name, content, lines):
    (tmp_path / "a.txt").write_text("Ann Lee")
    (tmp_path / name).write_text(content)
    result = run("check", tmp_path / name, "--json")
    errors = [
        problem["place"].removeprefix(f"{tmp_path / name}:")
        for problem in json.loads(result.stdout)["problems"]
        if problem["kind"] in ("bad-offsets", "unreadable-row")
    ]
    assert (sorted(map(int, errors)), result.exit_code) == (lines, 2)
    assert run("convert", tmp_path / name).exit_code == 2
