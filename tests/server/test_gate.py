import logging
from http.client import HTTPResponse
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from onoma.server import gate


def _status(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status


def _body(size):
    return b'{"text": "%b"}' % (b" " * (size - 12))


def test_the_limit_of_a_body_holds_with_or_without_a_length(serving):
    client = serving(body=1000)
    for size, status in ((1000, 200), (1001, 413), (1000, 200)):
        body = _body(size)
        assert client.post("/tag", content=body).status_code == status
        assert client.post("/tag", content=iter([body[:600], body[600:]])).status_code == status


def test_a_large_body_is_refused_before_it_is_sent(client, begin):
    assert _status(begin(client.base_url, length=10**12)) == 413


def test_a_client_that_sends_all_before_it_reads_gets_the_refusal(client):
    with pytest.raises(HTTPError) as caught:
        build_opener(ProxyHandler({})).open(f"{client.base_url}/tag", _body(30_000_000))
    assert caught.value.code == 413
    assert b"10,000,000 bytes" in caught.value.read()


def test_a_full_queue_refuses_and_recovers(serving, scripted, begin, counted):
    client = serving(queue=2)
    held = [begin(client.base_url, b'{"text": "wait"}') for _ in range(2)]
    counted(client, "onoma_queue_requests 2.0")
    refusal = client.post("/tag", json={"text": "a"})
    assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
    assert client.get("/health").status_code == 200
    scripted.go.set()
    assert list(map(_status, held)) == [200, 200]
    assert client.post("/tag", json={"text": "a"}).status_code == 200


def test_large_bodies_share_a_limit_that_spares_small_ones(serving, scripted, begin, counted):
    client, body = serving(body=70_000), _body(70_000).replace(b"    ", b"wait", 1)
    held = [begin(client.base_url, body) for _ in range(21)]
    counted(client, 'onoma_requests_total{path="/tag",status="503"} 1.0')
    assert client.post("/tag", json={"text": "a"}).status_code == 200
    scripted.go.set()
    assert sorted(map(_status, held)) == [200] * 20 + [503]
    assert client.post("/tag", content=body).status_code == 200


def test_clients_that_hang_up_free_their_places(client, begin, counted, caplog):
    waiting = begin(client.base_url, b'{"text": "wait"}')
    sending = begin(client.base_url, b'{"te', length=100)
    counted(client, "onoma_queue_requests 2.0")
    waiting.close()
    sending.close()
    counted(client, 'onoma_requests_total{path="/tag",status="499"} 2.0')
    counted(client, "onoma_queue_requests 0.0")
    assert not caplog.get_records("call")


def test_a_stalled_body_is_given_up(client, begin, monkeypatch):
    monkeypatch.setattr(gate, "PAUSE", 0.05)
    assert _status(begin(client.base_url, b'{"te', length=100)) == 408


def test_errors_are_logged_without_the_text(client, caplog, capfd):
    caplog.set_level(logging.DEBUG, "onoma")
    refusal = client.post("/tag", json={"text": "refuse secret"})
    assert (refusal.status_code, refusal.json()) == (422, {"detail": "refuse secret"})
    assert client.post("/tag", json={"text": "crash secret"}).status_code == 500
    assert client.post("/tag", json={"text": "a"}).status_code == 200
    assert "KeyError while answering /tag" in caplog.text
    assert "secret" not in caplog.text + "".join(capfd.readouterr())
