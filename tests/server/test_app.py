import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

import onoma
from onoma.server import app


def test_answers_are_what_tag_writes(serving, model, people, tmp_path):
    texts = ["", " \n", "\ufeff", "😀😀张伟住在北京。", *(doc.text for doc in people)]
    onoma.write(model.tag_many(texts), tmp_path / "out.jsonl")
    expected = list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines()))
    assert expected[-1]["entities"]
    client = serving(model)
    assert client.post("/tag", json={"texts": texts}).json() == expected
    assert client.post("/tag", json={"texts": []}).json() == []
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda text: client.post("/tag", json={"text": text}).json(), texts)
        assert list(answers) == expected
    assert client.get("/info").json()["dev_f1"] == model.card.dev_f1


@pytest.mark.parametrize(
    "body",
    [
        rb'{"text": "\ud83d\u5f20\u4f1f"}',
        '\ufeff{"text": "😀张伟"}\r\n'.encode(),
        '{"text": "\\u0000张伟"}'.encode("utf-16"),
    ],
)
def test_bodies_as_other_programs_send_them(client, body):
    doc = client.post("/tag", content=body).json()
    assert doc["text"] == json.loads(body)["text"]
    assert [(e["start"], e["end"], e["text"]) for e in doc["entities"]] == [(1, 3, "张伟")]


def test_malformed_bodies_are_refused_with_the_cause(client):
    cases = [
        (b"", 400, "not JSON"),
        (b'{"text": "a', 400, "not JSON"),
        ('{"text": "张伟"}'.encode("gbk"), 400, "not UTF-8"),
        (b"[" * 200_000, 400, "nested too deeply"),
        (b'{"text": %b}' % (b"9" * 5000), 400, "not JSON"),
        (b"null", 422, "got `null`"),
        (b"{}", 422, "missing required field `text`"),
        (b'{"text": 1.5}', 422, "got `float`"),
        (b'{"text": NaN}', 422, "not a finite number"),
        (b'{"text": ["a"]}', 422, "got `array`"),
        (b'{"texts": "a"}', 422, "got `str`"),
        (b'{"texts": ["a", 1]}', 422, "$.texts[1]"),
        (b'{"text": "a", "texts": ["a"]}', 422, "unknown field"),
        (rb'{"\ud83d": 1}', 422, "Send"),
    ]
    for body, status, cause in cases:
        answer = client.post("/tag", content=body)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), body[:40]


def test_too_many_texts(client, monkeypatch):
    monkeypatch.setattr(app, "MAX_TEXTS", 3)
    assert client.post("/tag", json={"texts": [""] * 3}).status_code == 200
    assert client.post("/tag", json={"texts": [""] * 4}).status_code == 413


def test_health_and_info(serving):
    client = serving(body=500)
    assert client.get("/health").json() == {"status": "ok"}
    assert client.head("/health").status_code == 200
    info = client.get("/info").json()
    assert (info["model"], info["labels"][0], info["rules"]) == ("tiny", "PER", 3)
    assert info["limits"] == {"body": 500, "queue": 1024}


def test_metrics_count_and_hold_no_text(client):
    client.post("/tag?q=secret", json={"texts": ["张伟secret", "北京"]})
    client.post("/tag", content=b"secret")
    client.get("/secret")
    page = client.get("/metrics").text
    assert "secret" not in page
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    expected = {
        ("onoma_requests_total", "/tag", "200"): 1,
        ("onoma_requests_total", "/tag", "400"): 1,
        ("onoma_requests_total", "other", "404"): 1,
        ("onoma_request_seconds_count", "/tag"): 2,
        ("onoma_texts_total",): 2,
        ("onoma_characters_total",): 10,
        ("onoma_entities_total", "PER"): 1,
        ("onoma_batch_requests_sum",): 1,
        ("onoma_queue_requests",): 0,
    }
    assert {key: values[key] for key in expected} == expected
