"""Servers in processes of their own, and clients that each send a request when the last returns."""

import asyncio
import json
import os
import re
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import uvloop

from benchmarks.processes import CHECKOUT, CORES, CommandError, environment

_HEAD = b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
_LENGTH = re.compile(rb"content-length: (\d+)")


class Run(NamedTuple):
    latencies: list[float]
    seconds: float
    errors: int

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def ms(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.latencies, percentile))


class Server(NamedTuple):
    pid: int
    port: int

    def resident_mb(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def load(self, *groups: tuple[Iterable[bytes], int]) -> list[Run]:
        """Groups of clients at once. Each is some requests, and how many clients share them."""

        async def together() -> list[Run]:
            return await asyncio.gather(*(self._group(iter(r), count) for r, count in groups))

        return uvloop.run(together())

    async def _group(self, requests: Iterator[bytes], n_clients: int) -> Run:
        latencies, errors = [], 0

        async def client() -> None:
            nonlocal errors
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port, limit=1 << 28)
            for request in requests:
                sent = time.perf_counter()
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(_LENGTH.findall(head)[0]))
                latencies.append(time.perf_counter() - sent)
                errors += not head.startswith(b"HTTP/1.1 200")
            writer.close()

        began = time.perf_counter()
        await asyncio.gather(*(client() for _ in range(n_clients)))
        return Run(latencies, time.perf_counter() - began, errors)


@contextmanager
def started(command: Sequence[str]) -> Iterator[Server]:
    """The command must give its address on standard error when it is ready."""
    options = {"cwd": CHECKOUT, "env": environment(len(CORES)), "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:(\d+)", said)):
                if not (line := process.stderr.readline()):
                    raise CommandError(f"{' '.join(command[:5])} did not start:\n{said}")
                said += line
            yield Server(process.pid, int(address[1]))
        finally:
            process.terminate()


def request(texts: str | list[str]) -> bytes:
    key = "text" if isinstance(texts, str) else "texts"
    body = json.dumps({key: texts}, ensure_ascii=False).encode()
    return b"%bContent-Length: %d\r\n\r\n%b" % (_HEAD, len(body), body)


def during(seconds: float, requests: Iterable[bytes]) -> Iterator[bytes]:
    end = time.perf_counter() + seconds
    return takewhile(lambda _: time.perf_counter() < end, requests)
