import re

import numpy as np
import pytest
from msgspec.structs import replace

import onoma
from onoma import Doc, Entity, OnomaError
from onoma.config import load_preset
from onoma.training import trainer
from onoma.training.trainer import Trainer, count_epochs


def same_weights(one, other):
    weights = other.bundle.weights
    return all(np.array_equal(array, weights[name]) for name, array in one.bundle.weights.items())


def found(model, text):
    return {(entity.text, entity.label) for entity in model.tag(text).entities}


def test_the_schedule_suits_the_size():
    settings = load_preset("standard").training
    tiny, middling, large = (count_epochs(settings, size) for size in (1500, 120_000, 2_000_000))
    assert tiny >= 30 > middling > large >= 2


def test_a_resumed_run_ends_as_an_unbroken_one(people, tmp_path, monkeypatch):
    settings = {"preset": "fast", "epochs": 4, "checkpoint": tmp_path / "state"}
    whole = onoma.train(people, dev=people, preset="fast", epochs=4)
    epoch, begun = Trainer._epoch, []

    def interrupted(self, number, display):
        begun.append(number)
        if begun == [1, 2, 3]:
            raise KeyboardInterrupt
        return epoch(self, number, display)

    monkeypatch.setattr(Trainer, "_epoch", interrupted)
    monkeypatch.setattr(trainer, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        onoma.train(people, dev=people, **settings)
    with pytest.raises(OnomaError, match="other data"):
        onoma.train(people[1:], dev=people, resume=True, **settings)
    resumed = onoma.train(people, dev=people, resume=True, **settings)
    assert begun == [1, 2, 3, 3, 4]
    assert same_weights(resumed, whole)
    assert not same_weights(onoma.train(people, dev=people, preset="fast", epochs=4, seed=1), whole)


def test_the_best_epoch_is_kept(people, monkeypatch):
    epoch = Trainer._epoch

    def ruined_at_the_end(self, number, display):
        loss = epoch(self, number, display)
        if number == 5:
            self._network.arrays()["head.output.weight"][...] = 0
        return loss

    monkeypatch.setattr(Trainer, "_epoch", ruined_at_the_end)
    model = onoma.train(people, dev=people, preset="fast", epochs=5)
    assert model.history[-1].dev_f1 < 0.5
    assert onoma.evaluate(model, people).f1 == max(record.dev_f1 for record in model.history) > 0.9


def test_tags_and_labels_that_only_dev_has(people):
    problems = []
    dev = [*people, Doc("雷住在北京。", [Entity(0, 1, "PER"), Entity(3, 5, "CITY")])]
    model = onoma.train(people, dev=dev, preset="hmm", on_problem=problems.append)
    assert [problem.kind for problem in problems] == ["label-not-in-train"]
    assert model.card.dev_f1 < 1


def test_one_sentence_is_enough():
    model = onoma.train([Doc("张三在北京", [Entity(0, 2, "PER")])], preset="fast")
    assert found(model, "张三在北京") == {("张三", "PER")}


def test_refuses_data_with_nothing_to_learn():
    with pytest.raises(OnomaError, match="no entities"):
        onoma.train([Doc("张三")])


def test_a_new_label_does_not_erase_the_old(model, people):
    drugs, names = (
        ["阿司匹林", "青霉素", "布洛芬", "胰岛素"],
        ["张伟", "李娜", "刘洋", "陈静", "王小明"],
    )
    docs = [
        Doc(f"{name}在吃{drug}。", [Entity(len(name) + 2, len(name) + 2 + len(drug), "DRUG")])
        for name in names
        for drug in drugs
    ]
    continued = onoma.train(docs, from_model=model)
    assert continued.labels == ("LOC", "PER", "DRUG")
    assert found(continued, "张伟在吃青霉素。") == {("张伟", "PER"), ("青霉素", "DRUG")}
    assert onoma.evaluate(continued, people).recall > 0.9


def test_a_role_is_added_on_top_of_the_names(model, people):
    docs = [Doc(d.text, [replace(d.entities[0], label="RESIDENT")]) for d in people[:30:2]]
    continued = onoma.train(docs, from_model=model)
    assert {("张伟", "PER"), ("张伟", "RESIDENT")} <= found(continued, "张伟住在北京。")
    assert len(continued.history) != len(model.history)


def test_continuing_in_another_language_brings_its_tables(people):
    english = onoma.train(people[30:], preset="fast", epochs=1)
    both = onoma.train(people[:30], from_model=english, epochs=1)
    assert "chinese" not in english.card.config.embedders[0].pretrained
    assert both.card.config.embedders == load_preset("fast").embedders


def test_spaces_as_tokens_agree_with_given_tokens(people):
    config = replace(load_preset("fast"), tokens="characters-and-spaces")
    model = onoma.train(people[30:], config=config, epochs=12)
    text = "Now Ann Lee lives in Oslo."
    tokens = [match.span() for match in re.finditer(r"\w+|\.", text)]
    assert found(model, Doc(text, tokens=tokens)) == {("Ann Lee", "PER"), ("Oslo", "LOC")}


@pytest.fixture(scope="module")
def structured():
    docs = []
    for city in ["北京", "上海", "南京", "广州"]:
        for name in "甲乙丙":
            spans = [Entity(2, 7, "ORG"), Entity(2, 7, "DEFENDANT"), Entity(2, 4, "LOC")]
            docs.append(Doc(f"被告{city}{name}公司", spans))
    for first in ["左手", "右手", "左肩"]:
        for second in "脚腰背":
            spans = [Entity(0, 5, "SYM", fragments=((0, 2), (4, 5))), Entity(3, 5, "SYM")]
            docs.append(Doc(f"{first}和{second}疼", spans))
    docs.append(Doc("见《" + "长" * 90 + "》。", [Entity(1, 93, "TITLE"), Entity(2, 92, "NAME")]))
    return docs * 2


@pytest.mark.parametrize("way", ["auto", "span", "continued"])
def test_nested_multi_type_and_discontinuous_entities(way, structured, model, tmp_path):
    path = tmp_path / "head.toml"
    path.write_text(f'preset = "fast"\n[head]\nkind = "{way}"')
    settings = {"from_model": model} if way == "continued" else {"config": path}
    trained = onoma.train(structured, dev=structured, epochs=25, **settings)
    assert onoma.evaluate(trained, structured).f1 == 1
    split = trained.tag("左手和脚疼").entities[0]
    assert (split.text, split.fragments) == ("左手 疼", ((0, 2), (4, 5)))
    assert (split.boundary_score is not None) == (way == "span")
    if way == "span":
        assert min(split.boundary_score, split.type_score) > 0.5


def words(text, labels):
    spans, at = [], 0
    for word in text.split():
        spans.append((at, at + len(word)))
        at += len(word)
    entities = [Entity(*span, label) for span, label in zip(spans, labels, strict=False)]
    return Doc(text.replace(" ", ""), entities, tokens=spans)


def test_each_given_token_gets_one_part_of_speech():
    docs = [words("我们 喜欢 北京", "PVN"), words("他 看 电影", "PVN")]
    doc = words("我 们喜 欢北京电 影", "")
    tagged = onoma.train(docs, preset="fast", epochs=5).tag(doc)
    assert [(entity.start, entity.end) for entity in tagged.entities] == doc.tokens


def test_segmentation_covers_the_text_and_never_peeks_at_given_tokens():
    model = onoma.train([words("我们 喜欢 北京", "WWW"), words("他 看 电影", "WWW")], preset="fast")
    doc = words("我 们喜 欢北京 啊哈", "")
    assert model.tag(doc).entities == model.tag(doc.text).entities
    assert "".join(entity.text for entity in model.tag(doc).entities) == doc.text


def test_an_extra_column_is_an_input():
    text, tokens = "a b c", [(0, 1), (2, 3), (4, 5)]
    docs = [
        Doc(
            text,
            [Entity(*tokens[at], "V")],
            tokens=tokens,
            columns=[["01"[n == at] for n in range(3)]],
        )
        for at in range(3)
    ]
    model = onoma.train(docs, preset="fast")
    assert onoma.evaluate(model, docs).f1 == 1
    with pytest.raises(OnomaError, match="--feature-column"):
        model.tag(text)


def test_a_real_corpus_is_learned_and_calibrated(corpora):
    model = onoma.train(corpora / "cluener/train.json", preset="fast")
    gold = list(onoma.read(corpora / "cluener/dev.json"))
    assert onoma.evaluate(model, gold).f1 > 0.71
    outcomes = np.array(
        [
            (entity.score, entity.key in {e.key for e in doc.entities})
            for doc, tagged in zip(gold, model.tag_many(gold), strict=True)
            for entity in tagged.entities
        ]
    )
    scores, correct = outcomes[abs(outcomes[:, 0] - 0.8) < 0.1].T
    assert correct.mean() == pytest.approx(scores.mean(), abs=0.06)


@pytest.mark.parametrize(("tolerated", "int8"), [(1.0, True), (-1.0, False)])
def test_dev_f1_decides_on_int8(tolerated, int8, people, monkeypatch):
    monkeypatch.setattr("onoma.training.finishing._MOST_INT8_LOSS_IF_SMALL", tolerated)
    model = onoma.train(people, people, preset="fast", epochs=3)
    assert (b"MatMulInteger" in model.bundle.network) == int8
