import gc

import pytest

import onoma
from onoma import Doc, Entity, OnomaError
from onoma.suggesting import pool

NEW = ["赵铁柱搬去了齐齐哈尔。", "Zed Quill moved to Ouagadougou."]


def texts(docs):
    return [doc.text for doc in docs]


def test_the_unfamiliar_are_picked_and_come_with_predictions(model, people):
    unfamiliar = [*NEW, "钱多多从呼和浩特回来。", "昨晚孙悟空大闹天宫", "周五去巴黎见马丁"]
    docs = onoma.suggest(model, [*people[1::2], *unfamiliar], labelled=people[::2], count=3)
    assert len(set(texts(docs)) & set(unfamiliar)) >= 2
    assert docs == list(model.tag_many(texts(docs)))


def test_blanks_repeats_and_labelled_texts_are_left_out(model, people, tmp_path):
    onoma.write(people, tmp_path / "train.conll")
    given = [*texts(people), "", " \t", *NEW, "ZED QUILL  moved to Ｏuagadougou. ", *NEW]
    docs = onoma.suggest(model, given, labelled=tmp_path / "train.conll")
    assert sorted(texts(docs)) == sorted(NEW)


def test_the_list_ends_at_the_count_or_the_budget(model, people):
    everything = onoma.suggest(model, people)
    assert len(everything) == len(people)
    assert onoma.suggest(model, people, count=7, budget=10_000) == everything[:7]
    size = sum(map(len, texts(everything[:5])))
    assert onoma.suggest(model, people, budget=size) == everything[:5]
    assert onoma.suggest(model, people, budget=size + 1) == everything[:6]


def test_a_budget_alone_lifts_the_default_count(model):
    given = [f"第{number}号" for number in range(150)]
    assert len(onoma.suggest(model, given)) == 100
    assert len(onoma.suggest(model, given, budget=10_000)) == 150


def test_a_large_pool_is_not_held_and_its_best_outlast_it(model, people, monkeypatch):
    monkeypatch.setattr(pool, "_BATCH_CHARACTERS", 1000)
    held = []

    def candidates(docs, workers):
        for doc in docs:
            score = 0.5 if doc.text in NEW else 0.9999
            yield Doc(doc.text, [Entity(0, 3, "PER", score=score)], doc.id)

    monkeypatch.setattr(model, "candidates", candidates)

    def stream():
        yield NEW[0]
        for number in range(1000):
            yield Doc(f"{people[number % 60].text}{number}", id="filler")
        held.extend(o for o in gc.get_objects() if type(o) is Doc and o.id == "filler")
        yield from NEW

    picked = texts(onoma.suggest(model, stream(), labelled=people, count=20))
    assert [picked.count(text) for text in NEW] == [1, 1]
    assert 0 < len(held) < 300


@pytest.mark.parametrize("kind", ["span", "layers", "softmax"])
def test_every_head_will_do(people, kind, tmp_path):
    config = tmp_path / "model.toml"
    config.write_text(f'preset = "fast"\n[head]\nkind = "{kind}"\n')
    model = onoma.train(people, dev=people, config=config, epochs=2)
    assert sorted(texts(onoma.suggest(model, [*people, *NEW], labelled=people))) == sorted(NEW)


def test_a_limit_of_nothing_is_refused(model):
    with pytest.raises(OnomaError, match="at least 1"):
        onoma.suggest(model, NEW, count=0)
