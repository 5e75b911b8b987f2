import json

import pytest

from onoma import Doc, Entity, OnomaError
from onoma.formats.texts import read_texts

TEXT = "我见张三了"


def task(*annotations):
    return {"data": {"text": TEXT}, "annotations": list(annotations)}


def result(start, end, label):
    return [{"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}]


ROWS = {
    "native": {"text": TEXT, "entities": [{"start": 2, "end": 4, "label": "PER"}]},
    "doccano": {"text": TEXT, "label": [[2, 4, "PER"]]},
    "spaCy pair with a span group": [TEXT, {"spans": {"sc": [[2, 4, "PER"]]}}],
    "old doccano": {"data": TEXT, "labels": [[2, 4, "PER"]]},
    "doccano relations": {
        "text": TEXT,
        "entities": [{"id": 1, "start_offset": 2, "end_offset": 4, "label": "PER"}],
    },
    "Label Studio": task({"result": result(2, 4, "PER")}),
    "Label Studio JSON-MIN": {"text": TEXT, "label": [{"start": 2, "end": 4, "labels": ["PER"]}]},
    "Prodigy": {
        "text": TEXT,
        "spans": [{"start": 2, "end": 4, "label": "PER"}],
        "answer": "accept",
    },
    "spaCy": {"text": TEXT, "ents": [{"start": 2, "end": 4, "label": "PER"}]},
    "spaCy groups": {"text": TEXT, "spans": {"sc": [{"start": 2, "end": 4, "label": "PER"}]}},
    "spaCy pairs": [TEXT, {"entities": [[2, 4, "PER"]]}],
    "Hugging Face": {"tokens": list(TEXT), "ner_tags": ["O", "O", "B-PER", "I-PER", "O"]},
    "CLUENER": {"text": TEXT, "label": {"PER": {"张三": [[2, 3]]}}},
    "CMeEE": {
        "text": TEXT,
        "entities": [{"start_idx": 2, "end_idx": 3, "type": "PER", "entity": "张三"}],
    },
    "CMeEE 2": {
        "text": TEXT,
        "entities": [{"start_idx": 2, "end_idx": 4, "type": "PER", "entity": "张三"}],
    },
    "CAIL": {
        "context": TEXT,
        "entities": [{"label": "X", "span": []}, {"label": "PER", "span": ["2;4"]}],
    },
    "W2NER": {"sentence": list(TEXT), "ner": [{"index": [2, 3], "type": "PER"}]},
}
LAYOUTS = {
    "lines": lambda row: [row, row],
    "array": lambda row: json.dumps([row, row]),
    "indented array": lambda row: json.dumps([row, row], indent=2),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ROWS)
def test_every_dialect_gives_the_same_data(summary_of, problems, name, layout):
    assert summary_of(LAYOUTS[layout](ROWS[name])) == [[TEXT, "张三/PER"]] * 2
    assert problems == []


def test_uer(summary_of):
    assert summary_of('"LABEL","TEXT_A"\n"B-PER I-PER","张 三"\n') == [["张三", "张三/PER"]]
    assert summary_of("text_a\tlabel\n我 见 张 三 了\tO O B-PER I-PER O\n") == [[TEXT, "张三/PER"]]
    with pytest.raises(OnomaError, match="data:2: There are 2 tokens but 3 tags"):
        summary_of("text_a\tlabel\n我 见\tO O B-PER\n")


def test_rows_with_no_entities_give_their_texts_and_keep_other_keys(docs_of):
    other = {"label": "news", "answer": "reject", "tags": ["a"], "words": ["b"], "labels": {"x": 1}}
    assert docs_of([{"id": 7, "text": "Hi", **other}]) == [Doc("Hi", id=7, meta=other)]


def test_w2ner_gaps_become_fragments(docs_of):
    (doc,) = docs_of([{"sentence": list("左手和脚疼"), "ner": [{"index": [0, 1, 4], "type": "S"}]}])
    assert doc.entities == (Entity(0, 5, "S", "左手 疼", ((0, 2), (4, 5))),)


def test_numbered_tags_need_names(summary_of, save):
    rows = [{"tokens": ["Ann", "Lee", "ran"], "pos_tags": [4, 4, 9], "ner_tags": [1, 2, 0]}]
    names, expected = ["O", "B-PER", "I-PER"], [["Ann Lee ran", "Ann Lee/PER"]]
    with pytest.raises(OnomaError, match=r"data:1: .*--tag-names"):
        summary_of(rows)
    with pytest.raises(OnomaError, match=r"data:1: Unknown tag '2'.* 0 to 1"):
        summary_of(rows, tag_names=names[:2])
    assert summary_of(rows, tag_names=names) == expected
    info = {"features": {"ner_tags": {"feature": {"names": names, "_type": "ClassLabel"}}}}
    save([info], "dataset_info.json")
    assert summary_of(rows) == expected


def test_a_scheme_shown_only_by_later_rows_is_not_called_ill_formed(docs_of, problems):
    tags = [["B-X", "E-X", "O"], ["B-X", "M-X", "E-X"]]
    assert len(docs_of([{"tokens": list("甲乙丙"), "ner_tags": row} for row in tags])) == 2
    assert problems == []


def test_rows_that_are_left_out_are_reported(summary_of, problems):
    rows = [{"label": []}, ROWS["Prodigy"], {**ROWS["Prodigy"], "answer": "reject"}]
    assert summary_of(rows) == [[TEXT, "张三/PER"]]
    assert [problem.place[-2:] for problem in problems] == [":1", ":3"]


def test_label_studio_prefers_the_ground_truth(summary_of, problems):
    annotations = [
        {"result": result(2, 4, "PER"), "ground_truth": True},
        {"result": result(0, 1, "X")},
        {"result": [], "was_cancelled": True},
    ]
    assert summary_of([task(*annotations)]) == [[TEXT, "张三/PER"]]
    assert "has 2 annotations" in problems[0].message


def test_unfinished_tasks_are_not_gold_but_give_their_texts(summary_of, problems, save):
    guess = {"predictions": [{"result": result(2, 4, "PER")}]}
    rows = [task() | guess, task({"result": [], "was_cancelled": True}), task({"result": []})]
    assert summary_of(rows) == [[TEXT]]
    assert [problem.place[-2:] for problem in problems] == [":1", ":2"]
    assert [doc.text for doc in read_texts(save(rows))] == [TEXT] * 3


def entity(**fields):
    return json.dumps({"text": TEXT, "entities": [{"start": 0, "end": 4, "label": "X", **fields}]})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (entity(end=0), "empty or reversed"),
        (entity(end=9), "in a text of 5"),
        (entity(start=-1), "in a text of 5"),
        (entity(start=0.5), "whole numbers"),
        (entity(start="\ud800"), "surrogates"),
        (entity(label=None), "label must be a name"),
        (entity(text="李四"), "quotes '李四'"),
        (entity(fragments=[[0, 3], [2, 4]]), "overlap"),
        (entity(fragments=[[0, 0], [2, 4]]), "empty or reversed"),
        (entity(fragments=[[0, 1], [2, 3]]), "is not that of"),
        (entity()[:-1], "not valid JSON"),
        ('{"text": 5}', "must be a string"),
        ('{"text": "a", "entities": "b"}', "must be a list"),
        ('{"text": "a", "tokens": [[0, 2]]}', "outside the text"),
        ('{"sentence": ["a"], "ner": [{"index": [1], "type": "X"}]}', "has 1 tokens"),
        ("7", "must be an object"),
        ('{"text": "a", "n": ' + "1" * 5000 + "}", "too many digits"),
        ('{"text": "a", "meta": ' + "[" * 150 + "]" * 150 + "}", "nested more than 100"),
        ('{"text": "a", "meta": ' + "[" * 100_000, "nested more than 100"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_faulty_row_is_named(docs_of, line, message):
    with pytest.raises(OnomaError, match=f"data:2: .*{message}"):
        docs_of(f"{entity()}\n{line}\n{entity()}\n")


def test_an_array_that_is_cut_short(docs_of):
    with pytest.raises(OnomaError, match="never closed"):
        docs_of(f"[{entity()},\n")


def test_rows_of_an_indented_array_know_their_lines(docs_of):
    docs = docs_of(json.dumps([{"text": "a"}] * 3, indent=1))
    assert [doc.origin.line for doc in docs] == [2, 5, 8]


def test_a_text_of_two_million_characters(docs_of):
    (doc,) = docs_of([{"text": "甲" * 2_000_000, "label": [[1_999_999, 2_000_000, "X"]]}])
    assert doc.entities[0].text == "甲"
