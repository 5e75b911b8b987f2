import json

import pytest

GOLD = "Ann B-PER\nLee I-PER\n's O\ndog O\n\nto O\nEly B-LOC\n. O\n"


@pytest.fixture
def file(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return file


@pytest.fixture
def gold(file):
    return file("gold.txt", GOLD)


def test_columns_against_jsonl_with_other_spacing(run, file, gold):
    rows = [
        {"text": "Ann Lee's dog", "entities": [{"start": 0, "end": 7, "label": "PER"}]},
        {"text": "to  Ely.", "entities": [{"start": 4, "end": 7, "label": "ORG"}]},
    ]
    predicted = file("out.jsonl", "\n".join(map(json.dumps, rows)))
    figures = json.loads(run("score", gold, predicted, "--json").stdout)
    keys = ["precision", "recall", "f1", "gold", "predicted", "correct"]
    assert [figures[key] for key in keys] == [0.5, 0.5, 0.5, 2, 2, 1]
    assert [figures["labels"]["LOC"][key] for key in keys] == [0, 0, 0, 1, 0, 0]
    assert figures["errors"]["wrong_type"] == 1


def test_the_report_names_its_repair_policy(run, file, gold):
    predicted = file("out.txt", GOLD.replace("B-LOC", "I-LOC"))
    assert "Repair policy: conlleval" in run("score", gold, predicted).stdout
    figures = json.loads(run("score", gold, predicted, "--json").stdout)
    assert (figures["f1"], figures["repair"]) == (1, {"policy": "conlleval", "runs": 1})


def test_reproduces_conlleval(run, corpora):
    result = run("score", corpora / "conlleval/output.txt", "--conlleval")
    assert result.stdout == (corpora / "conlleval/result.txt").read_text()


def test_one_file_from_standard_input_counts_tags_as_written(run):
    rows = "Ann B-PER I-PER\nLee I-PER I-PER\nsaw O O\nEly B-LOC O\n"
    assert run("score", "-", "--conlleval", stdin=rows).stdout.splitlines()[:2] == [
        "processed 4 tokens with 2 phrases; found: 1 phrases; correct: 1.",
        "accuracy:  50.00%; precision: 100.00%; recall:  50.00%; FB1:  66.67",
    ]


def test_accuracy_leads_for_plain_tags(run, file):
    text = "the DET\ndog NOUN\nran VERB\nhome ADV\n. PUNCT\n"
    result = run("score", file("a", text), file("b", text.replace("ADV", "NOUN")))
    assert "\n\nToken accuracy  80.00 of 5 tokens\n" in result.stdout


def test_compare_and_train(run, file, gold):
    worse = file("worse.txt", GOLD.replace("B-LOC", "O"))
    train = file("train.txt", "in O\nEly B-LOC\n")
    arguments = "score", gold, gold, "--compare", worse, "--train", train
    figures = json.loads(run(*arguments, "--json").stdout)
    assert figures["comparison"]["difference"] == pytest.approx(1 / 3)
    assert figures["comparison"]["other"]["correct"] == 1
    assert (figures["seen"]["gold"], figures["unseen"]["gold"]) == (1, 1)
    assert "+33.33 F1" in run(*arguments).stdout


def test_files_that_do_not_line_up_are_refused_by_line(run, file, gold):
    result = run("score", gold, file("out.txt", GOLD.replace("Ely", "Rye")))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "out.txt:6" in result.stderr
    assert "gold.txt:6" in result.stderr


def test_a_gold_column_among_the_predictions_is_not_scored(run, file, gold):
    both = "".join(f"{line} {line.split()[1]}\n" if line else "\n" for line in GOLD.splitlines())
    predicted = file("both.txt", both.replace("B-LOC B-LOC", "B-LOC O"))
    assert run("score", gold, predicted).exit_code == 2
    assert json.loads(run("score", gold, predicted, "--tag-column", -1, "--json").stdout)["f1"] < 1


@pytest.mark.parametrize("text", [GOLD, '{"text": "a b c", "entities": []}\n', ""])
def test_a_file_with_one_set_of_tags_cannot_be_scored_alone(run, file, text):
    result = run("score", file("alone", text))
    assert result.exit_code == 2
    assert "onoma score GOLD PREDICTED" in result.stderr


def test_the_page_never_replaces_an_input(run, gold):
    assert run("score", gold, gold, "--report", gold).exit_code == 2
    assert gold.read_text() == GOLD


def test_labels_cannot_drive_the_terminal(run, file):
    row = {"text": "ab", "entities": [{"start": 0, "end": 1, "label": "X\x1b[2J"}]}
    data = file("data.jsonl", json.dumps(row))
    for result in run("score", data, data), run("check", data):
        assert r"X\x1b[2J" in result.stdout
        assert "\x1b" not in result.stdout
