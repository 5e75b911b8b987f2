import json
import os
import subprocess
import sys

import pytest

import onoma
from onoma.config import preset_names


@pytest.fixture(scope="module")
def data(people, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "people.jsonl"
    onoma.write(people, path)
    return path


def command(*arguments, without="nothing", **variables):
    """Runs onoma in another process, in which the package `without` cannot be imported."""
    program = f"import sys; sys.modules[{without!r}] = None; from onoma.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )


def test_same_seed_same_model_and_no_pytorch_to_use_it(data, tmp_path):
    for name in "12":
        result = command("train", data, "-o", tmp_path / name, "--epochs", 4, PYTHONHASHSEED=name)
        assert (result.returncode, result.stdout) == (0, ""), result.stderr
        assert "dev F1" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1", "2"]
    first, second = (onoma.load(tmp_path / name).card.files for name in "12")
    assert first == second
    result = command("evaluate", tmp_path / "1", data, "--json", without="torch")
    assert json.loads(result.stdout)["f1"] > 0.9


@pytest.mark.parametrize(
    ("words", "extra"),
    [("train", "train"), ("train --preset bert", "transformers"), ("pretrain", "transformers")],
)
def test_a_missing_extra_gives_its_install_command(words, extra, data, tmp_path):
    result = command(*words.split(), data, "-o", tmp_path / "model", without="torch")
    assert result.returncode == 2
    assert result.stderr.endswith(f"pip install '.[{extra}]'\n")
    assert "Traceback" not in result.stderr


def test_raw_text_may_be_a_column_in_any_encoding(run, people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{number},{doc.text}\n" for number, doc in enumerate(people[30:]))
    (tmp_path / "raw.csv").write_text(f"id,body\n{rows}", "cp500")
    (tmp_path / "rules.toml").write_text('[[dictionary]]\nlabel = "LOC"\nentries = ["Oslo"]')
    options = ["--rules", "rules.toml", "--column", "body", "--preset", "fast", "--epochs", 1]
    assert "is for --raw" in run("train", "raw.csv", *options, "-o", "model").stderr
    result = run("train", "--raw", "raw.csv", "--encoding", "cp500", *options, "-o", "model")
    assert result.exit_code == 0, result.stderr
    card = onoma.load("model").card
    assert (card.n_documents, card.n_entities) == (30, 6)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "bad.txt"),
        ("", [], "bad.txt"),
        ("张 B-PER\n三 I-PER\n来 O\n了 X-PER\n", [], "bad.txt:4"),
        ('{"text": "a", "entities": []}\n{"text": \n', [], "bad.txt:2"),
        ("张 B-PER\n", ["--preset", "huge"], "Unknown preset"),
        ("张 B-PER\n", ["--from", "nowhere"], "no such model"),
    ],
)
def test_bad_input_leaves_the_model_as_it_was(run, model, tmp_path, content, options, message):
    model.save(tmp_path / "model")
    if content is not None:
        (tmp_path / "bad.txt").write_text(content, "utf-8")
    result = run("train", tmp_path / "bad.txt", "-o", tmp_path / "model", *options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert onoma.load(tmp_path / "model").card.files == model.card.files


def test_a_folder_that_is_no_model_is_refused_before_training(run, data):
    result = run("train", data, "-o", data.parent)
    assert result.exit_code == 2
    assert "not a model folder" in result.stderr
    assert "Epoch" not in result.stderr


def test_info(run, model_folder):
    assert [line.split()[0] for line in run("info").stdout.splitlines()] == preset_names()
    assert 'cell = "gru"' in run("info", "char-gru-crf").stdout
    assert "LOC, PER" in run("info", model_folder).stdout
    assert json.loads(run("info", model_folder, "--json").stdout)["format"] == 1
    assert run("info", "nothing").exit_code == 2
