import pytest

import onoma
from onoma import Doc, Entity
from onoma.training import distilling


def test_a_student_learns_from_text_alone(people, model_folder, run, tmp_path):
    (texts := tmp_path / "texts.csv").write_text(
        "\n".join(["body", *(d.text for d in people)]), "utf-8"
    )
    options = [
        "--column",
        "body",
        "--preset",
        "fast",
        "--copies",
        2,
        "--epochs",
        8,
        "-o",
        tmp_path / "student",
    ]
    assert run("distill", model_folder, "--unlabelled", texts, *options).exit_code == 0
    assert onoma.evaluate(onoma.load(tmp_path / "student"), people).f1 > 0.9


def test_gold_labels_stand_and_dev_text_is_never_taught(people, model, monkeypatch):
    given = {}
    monkeypatch.setattr(distilling, "train", lambda docs, dev, **_: given.update(docs=docs))
    gold = [Doc(people[0].text, people[0].entities[:1]), *people[1:8]]
    onoma.distill(model, gold, people[20:30], unlabelled=people[::2], copies=3)
    texts = [doc.text for doc in given["docs"]]
    assert given["docs"][:8] == gold
    assert all(doc == gold[0] for doc in given["docs"] if doc.text == gold[0].text)
    assert not {doc.text for doc in people[20:30]} & set(texts)
    assert {doc.text for doc in people[30::2]} <= set(texts)
    assert set(texts) - {doc.text for doc in people[:8] + people[::2]}, (
        "some copies have swapped entities"
    )


def test_the_student_has_the_labels_of_the_data(people, model):
    names = [Doc(doc.text, doc.entities[:1]) for doc in people[::3]]
    student = onoma.distill(model, names, unlabelled=people, preset="fast", copies=0, epochs=1)
    assert student.labels == ("PER",)


def test_refusals(model):
    drug = [Doc("aspirin helps", [Entity(0, 7, "DRUG")])]
    with pytest.raises(onoma.OnomaError, match="does not know the data's labels DRUG"):
        onoma.distill(model, drug)
    with pytest.raises(onoma.OnomaError, match="nothing to learn"):
        onoma.distill(model)
    with pytest.raises(onoma.OnomaError, match="Unknown preset"):
        onoma.distill(model, preset="quick")
