import socket
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
from msgspec.structs import replace

import onoma
from onoma import Entity, OnomaError, Recognizer
from onoma.server.access import Access
from onoma.server.app import create_app
from onoma.server.limits import Limits
from onoma.server.running import http_server

RULES = r"""
[[dictionary]]
label = "PER"
entries = ["张伟", "Ann Lee", "=cmd", "<img src=x>"]

[[dictionary]]
label = "LOC"
entries = ["北京"]

[[pattern]]
label = "DATE"
regex = '\d{4}年\d+月\d+日'
validator = "date"
"""
ADDED = {
    "左手和脚疼": [
        Entity(0, 5, "SYM", fragments=((0, 2), (4, 5)), score=0.6),
        Entity(3, 5, "SYM", score=0.9),
    ],
    "北京大学": [Entity(0, 4, "ORG", score=0.8, kb_id="U1")],
}


class Scripted(Recognizer):
    """Rules, a few harder entities, and texts that make it wait or fail."""

    labels = ("PER", "LOC", "DATE", "SYM", "ORG")

    def __init__(self, knowledge):
        super().__init__(None, knowledge)
        self.batches, self.waiting, self.go = [], threading.Event(), threading.Event()

    def tag_many(self, texts, workers=None):
        self.batches.append(batch := [])
        for doc in super().tag_many(texts, workers):
            batch.append(doc.text)
            if doc.text.startswith("wait"):
                self.waiting.set()
                self.go.wait()
            if doc.text.startswith(("refuse", "crash")):
                raise (OnomaError if doc.text.startswith("refuse") else KeyError)(doc.text)
            yield replace(doc, entities=[*doc.entities, *ADDED.get(doc.text, ())])


@pytest.fixture(scope="session")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("server") / "rules.toml"
    path.write_text(RULES, "utf-8")
    return path


@pytest.fixture
def scripted(rules):
    return Scripted(onoma.load("none", rules=rules).knowledge)


@pytest.fixture(scope="session")
def _endings():
    """uvicorn takes a fifth of a second to stop, for which no test need wait."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serving(scripted, _endings):
    """Starts a server on a free port of loopback, and gives a client of it."""

    def start(model=scripted, key=None, local_name="localhost", **limits):
        server = http_server(create_app(model, "tiny", Access(key, local_name), Limits(**limits)))
        listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        _endings.callback(thread.join)
        stack.callback(server.handle_exit, 0, None)
        client = httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)
        return stack.enter_context(client)

    with ExitStack() as stack:
        yield start
        scripted.go.set()


@pytest.fixture
def client(serving):
    return serving()


@pytest.fixture
def begin():
    """Sends part or all of a request by hand, and gives the connection."""

    def begin(url, body=b"", length=None, headers=b""):
        url = httpx.URL(url)
        connection = stack.enter_context(socket.create_connection((url.host, url.port), 120))
        head = b"POST /tag HTTP/1.1\r\nHost: localhost\r\n%bContent-Length: %d\r\n\r\n"
        connection.sendall(head % (headers, length or len(body)) + body)
        return connection

    with ExitStack() as stack:
        yield begin


@pytest.fixture(scope="session")
def counted():
    """Waits until the metrics have a line."""

    def counted(client, line):
        for _ in range(3000):
            if line in (lines := client.get("/metrics").text.splitlines()):
                return
            time.sleep(0.01)
        pytest.fail(f"{line} is not among {lines}")

    return counted
