"""Tagging in several processes, for work that holds the GIL too long to gain from threads."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, groupby, islice

from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.recognizer.model import Recognizer, chunks
from onoma.recognizer.packing import pack, unpack
from onoma.runtime.threads import all_cores, share

_Submit = Callable[[list[Doc]], Future[list[Doc]]]

_WORTH_FORKING = 8
"""Chunks. Threads do a shorter job."""

_model: Recognizer
"""In a forked process, what it tags with."""


class Team:
    """This process and forks of it, which share the model's memory. Only Linux forks safely."""

    def __init__(self, model: Recognizer, workers: int | None = None) -> None:
        self._model = model
        self._cores = min(workers or all_cores(), all_cores())
        self._pools = ExitStack()
        self._submit: _Submit | None = None

    def tag_many(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """Gives just what the model's `tag_many` does."""
        if self._cores == 1 or sys.platform != "linux":
            return self._model.tag_many(docs, self._cores)
        return chain.from_iterable(self._runs(docs))

    def close(self) -> None:
        self._pools.close()

    def _runs(self, docs: Iterable[Doc]) -> Iterator[Iterable[Doc]]:
        for long, run in groupby(chunks(docs), self._model.is_long):
            first = [] if long else list(islice(run, _WORTH_FORKING))
            jobs = chain(first, run)  # noqa: B031
            if len(first) < _WORTH_FORKING:
                yield self._model.tag_many(chain.from_iterable(jobs), self._cores)
                continue
            try:
                self._submit = self._submit or self._fork(first[0][0])
                yield from share(self._tag, jobs, self._submit, 4 * self._cores)
            except BrokenExecutor:
                raise OnomaError(
                    "A worker was killed, perhaps for want of memory. Try fewer --workers."
                ) from None

    def _tag(self, chunk: list[Doc]) -> list[Doc]:
        return list(self._model.tag_many(chunk, 1))

    def _fork(self, sample: Doc) -> _Submit:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        self._tag([sample])  # The forks find the compiled code loaded.
        forks = ProcessPoolExecutor(self._cores - 1, get_context("fork"), _join, (self._model,))
        self._pools.enter_context(forks).submit(int)  # This forks them all.
        # Jobs wait with these threads, two to a fork, because one that waits with the forks cannot
        # safely be taken back: Python 3.11 stumbles over it if a fork dies.
        couriers = ThreadPoolExecutor(2 * (self._cores - 1))
        self._pools.callback(couriers.shutdown, cancel_futures=True)

        def deliver(chunk: list[Doc]) -> list[Doc]:
            texts = [doc.text if doc.tokens is None else doc for doc in chunk]
            return unpack(chunk, forks.submit(_tag_in_fork, texts).result())

        return lambda chunk: couriers.submit(deliver, chunk)


def _join(model: Recognizer) -> None:
    global _model
    _model = model
    gc.freeze()  # A collection would write to, and so copy, every shared page.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A progress bar's thread may have held the old streams' locks.
    sys.stdout = sys.stderr = os.fdopen(2, "w", closefd=False)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _tag_in_fork(texts: list[str | Doc]) -> bytes:
    return pack(list(_model.tag_many(texts, 1)))
