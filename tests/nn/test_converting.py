"""Hugging Face token-classification models as MODEL."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
import transformers

import onoma
from onoma import schemes
from onoma.loading import model_folder
from onoma.nn import converting
from onoma.text.tokens import tokenise


@pytest.fixture(scope="module")
def classifier(people, tiny_encoder, tmp_path_factory):
    """Gives the folder of a model that transformers alone trained, in a scheme of tags."""

    def trained(scheme):
        tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder())
        spans = [tokenise([doc.text], "words").table[:, :2].tolist() for doc in people]
        rows = []
        for doc, own in zip(people, spans, strict=True):
            rows.append(row := ["O"] * len(own))
            for entity in doc.entities:
                inside = [n for n, (a, _) in enumerate(own) if entity.start <= a < entity.end]
                letters = schemes.SCHEMES[scheme].letters(len(inside))
                row[inside[0] : inside[-1] + 1] = [f"{x}-{entity.label}" for x in letters]
        names = sorted(
            {tag for row in rows for tag in row} | ({"B-LOC"} if scheme == "IOB1" else set())
        )
        words = [[doc.text[a:b] for a, b in own] for doc, own in zip(people, spans, strict=True)]
        batch = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        labels = [
            [-100 if word is None else names.index(row[word]) for word in batch.word_ids(number)]
            for number, row in enumerate(rows)
        ]
        torch.manual_seed(0)
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            tiny_encoder(), id2label=dict(enumerate(names))
        )
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(40):
            model(**batch, labels=torch.tensor(labels)).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        folder = tmp_path_factory.mktemp(scheme)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return trained


@pytest.mark.parametrize("scheme", ["BIO", "IO", "IOB1", "BILOU"])
def test_a_converted_model_finds_what_it_was_taught(scheme, classifier, people):
    assert onoma.evaluate(onoma.load(classifier(scheme)), people).f1 == 1


def test_conversion_happens_once_and_the_copy_needs_no_pytorch(
    classifier, people, run, monkeypatch
):
    folder = classifier("BIO")
    assert "Converting" in run("tag", folder, "--text", "张伟住在北京。").stderr
    assert "LOC, PER" in run("info", folder).stdout
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None); import onoma; "
        "print(ascii([e.text for e in onoma.load(sys.argv[1]).tag(sys.argv[2]).entities]))"
    )
    command = [sys.executable, "-c", script, folder, "Now Bob lives in Rome."]
    assert subprocess.check_output(command, text=True) == "['Bob', 'Rome']\n"

    continued = onoma.train(people, people, from_model=folder, epochs=1)
    assert onoma.evaluate(continued, people).f1 == 1

    # A folder that has been saved anew is converted anew.
    before = model_folder(folder)
    settings = folder / "config.json"
    settings.write_text(settings.read_text().replace("-PER", "-NAME"))
    assert onoma.load(folder).labels == ("LOC", "NAME")
    assert model_folder(folder) != before


@pytest.mark.parametrize(
    ("names", "best", "expected"),
    [
        ("O B-X I-X S-X [PAD]", [0], {"B": 1, "I": 2, "E": 2, "S": 3}),
        ("O I-X E-X", [0], {"B": 1, "I": 1, "E": 2, "S": 2}),
        ("O B-X I-X", [0, 2, 0], {"B": 1, "I": 2}),
        ("O B-X I-X", [0, 2] * 5, {"B": 2, "I": 2}),
    ],
)
def test_other_letters_stand_in_for_those_that_a_scheme_lacks(names, best, expected):
    columns = {("O", ""): 0} | {(letter, "X"): column for letter, column in expected.items()}
    assert converting._columns(names.split(), best) == columns


def test_plain_tags_with_no_outside_give_each_token_an_entity():
    assert converting._columns(["NOUN", "VERB"], [0, 1]) == {("B", "NOUN"): 0, ("B", "VERB"): 1}


def test_a_repository_s_code_is_never_run(tiny_encoder, run, tmp_path):
    folder = shutil.copytree(tiny_encoder(), tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    settings = json.loads((folder / "config.json").read_text())
    settings |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(settings))
    result = run("tag", folder, "--text", "a", stdin="y\n")
    assert (result.exit_code, "never runs" in result.stderr) == (2, True)
    assert not (tmp_path / "ran").exists()


def test_models_that_cannot_tag_are_refused(tiny_encoder, run):
    for task, words in [("", "--encoder"), ("ForTokenClassification", "id2label")]:
        result = run("tag", tiny_encoder("bert", task), "--text", "a")
        assert (result.exit_code, words in result.stderr) == (2, True)
