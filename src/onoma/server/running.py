"""The server as a process: its socket, its start and its end."""

import errno
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from onoma.errors import OnomaError, log
from onoma.recognizer import Recognizer
from onoma.server.access import KEY_VARIABLE, Access, is_loopback
from onoma.server.app import create_app
from onoma.server.limits import Limits

_WARM_UP = ["张伟于2024年3月5日到北京。", "Ann Lee lives in Oslo.", "Ann住在北京。" * 80]


def serve(load: Callable[[], Recognizer], name: str, host: str, port: int, limits: Limits) -> None:
    """Ends the process at SIGTERM or Ctrl-C. A bad address is refused before `load` is called."""
    host = host.strip("[]").lower()
    listener, access = _bind(host, port, _key())
    with listener:
        model = load()
        # Compiled code is loaded on first use, for which no client should wait.
        for texts in (_WARM_UP[:1], _WARM_UP):
            list(model.tag_many(texts))
        server = http_server(create_app(model, name, access, limits))
        _tune_interpreter()
        # uvicorn raises the signal again when it has finished, for whichever handler it found.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        listener.listen(server.config.backlog)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("Serving %s at %s%s", name, url, " with an API key" if access.key else "")
        server.run([listener])
    # A usual exit would wait for any thread that is still tagging for a client who has left.
    os._exit(130 if server.force_exit else 0)


def http_server(app: ASGIApp) -> uvicorn.Server:
    # uvicorn logs nothing, as an address or an error can hold text. The gate logs failures.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level="critical",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        ws="none",
    )
    return uvicorn.Server(config)


def _key() -> str | None:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise OnomaError(f"{KEY_VARIABLE} must be printable ASCII, to be sent in a header.")
    return key or None


def _bind(host: str, port: int, key: str | None) -> tuple[socket.socket, Access]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise OnomaError(
            f"--host {host!r} is not an address or a known name. Try 127.0.0.1, or 0.0.0.0 for all."
        ) from None
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0])  # IPv4 first.
    local = is_loopback(str(address[0]))
    if not (local or key):
        raise OnomaError(
            f"Other machines can reach {host}, so it needs an API key. "
            f"Set {KEY_VARIABLE} to a long random string."
        )
    listener = socket.socket(family, kind, protocol)
    # On Windows, this would let two servers share a port.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        option = "--host" if error.errno == errno.EADDRNOTAVAIL else "--port"
        raise OnomaError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another {option}."
        ) from None
    return listener, Access(key, host if local else None)


def _tune_interpreter() -> None:
    # Short texts take the GIL dozens of times, and would wait 5 ms for a long one each time.
    sys.setswitchinterval(0.0002)
    # The model lasts, so the collector need not walk it. Garbage can hold whole bodies.
    gc.freeze()
    gc.set_threshold(5_000, 10, 10)
