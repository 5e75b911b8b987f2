import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/serving.md").read_text("utf-8")


@pytest.fixture
def start():
    def start(*arguments, **variables):
        command = [sys.executable, "-m", "onoma", "serve", *map(str, arguments), "--port", "0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(command, env=os.environ | variables, text=True, **pipes)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process, re.search(r"http://(\S+)", process.stdout.readline())[1]

    with ExitStack() as stack:
        yield start


@pytest.fixture(autouse=True)
def _no_key(monkeypatch):
    monkeypatch.delenv("ONOMA_API_KEY", raising=False)


def test_the_manuals_example_is_in_flight_at_sigterm_and_nothing_is_logged(start):
    body = re.search(r"/tag -d '(.*)'", MANUAL)[1].encode()
    process, address = start("zh-judicial")
    with closing(HTTPConnection(address)) as busy, closing(HTTPConnection(address)) as idle:
        busy.request("POST", "/tag?q=secret", body[:5], {"Content-Length": len(body)})
        idle.request("GET", "/secret")
        idle.getresponse().read()
        process.send_signal(signal.SIGTERM)
        assert idle.sock.recv(1) == b""
        busy.send(body[5:])
        assert json.load(busy.getresponse()) == json.loads(MANUAL.split("```json")[1].split("`")[0])
    assert (process.stdout.read(), process.wait()) == ("", 0)


def test_a_key_a_knowledge_base_and_ipv6(start, tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        host = "::1"
    except OSError:
        host = "localhost"
    (tmp_path / "kb.csv").write_text("id,name,type\nC1,Oslo,LOC\n")
    _, address = start("none", "--kb", tmp_path / "kb.csv", "--host", host, ONOMA_API_KEY="k\r\n")
    with closing(HTTPConnection(address)) as connection:
        connection.request("POST", "/tag", '{"text": "In Oslo"}', {"Authorization": "Bearer k"})
        assert json.load(connection.getresponse())["entities"][0]["kb_id"] == "C1"
        connection.request("GET", "/info")
        assert connection.getresponse().status == 401


@pytest.mark.parametrize(
    ("host", "key", "message"),
    [
        ("0.0.0.0", " ", "needs an API key"),
        ("::", "", "needs an API key"),
        ("127.0.0.1", "芝麻", "printable ASCII"),
        ("a..b", "", "is not an address"),
    ],
)
def test_bad_settings_are_refused_before_the_model_is_read(run, monkeypatch, host, key, message):
    monkeypatch.setenv("ONOMA_API_KEY", key)
    result = run("serve", "no-such-model", "--host", host, "--port", 0)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_port_in_use(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "no-such-model", "--port", taken.getsockname()[1])
    assert (result.exit_code, "Choose another --port" in result.stderr) == (2, True)


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = run("serve", "zh-judicial", "--port", 0)
    assert (result.exit_code, "pip install '.[serve]'" in result.stderr) == (2, True)
