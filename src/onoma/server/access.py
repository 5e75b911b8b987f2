"""Who may ask: the checks on a request's host, origin and key."""

import re
import secrets
from ipaddress import ip_address

import msgspec
from fastapi import HTTPException

KEY_VARIABLE = "ONOMA_API_KEY"

Headers = dict[bytes, bytes]

_OPEN = re.compile(r"/(|health|openapi\.json|assets/[^/]*)")
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d*)?")


class Access(msgspec.Struct, frozen=True):
    key: str | None = None
    local_name: str | None = "localhost"
    """What the server was told to listen on, if that is a loopback address."""

    def check(self, method: str, path: str, headers: Headers) -> None:
        # A site can point its own name at this machine, and its pages could then read the answers.
        if self.local_name and not _is_local(headers.get(b"host", b""), self.local_name):
            raise HTTPException(403, "The Host header must be localhost or a loopback address.")
        if self.key is None:
            if method == "POST" and _is_cross_site(headers):
                raise HTTPException(403, "Pages of other sites may not use this server.")
        elif not _OPEN.fullmatch(path) and not _has_key(headers, self.key):
            raise HTTPException(
                401,
                "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`.",
                {"WWW-Authenticate": "Bearer"},
            )


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False


def _is_local(header: bytes, own_name: str) -> bool:
    host = _HOST.fullmatch(header.decode("latin-1").lower())
    name = host[1] or host[2] if host else ""
    return name in ("localhost", "127.0.0.1", own_name) or is_loopback(name)


def _is_cross_site(headers: Headers) -> bool:
    """Browsers say where a request comes from, in one way or the other. Programs do not."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2] != headers.get(b"host")


def _has_key(headers: Headers, key: str) -> bool:
    scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
    return scheme.lower() == b"bearer" and secrets.compare_digest(given.strip(), key.encode())
