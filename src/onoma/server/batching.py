"""Tagging for many clients at once: requests of like size share a batch, and a lane of threads."""

import asyncio
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from onoma.doc import Doc
from onoma.recognizer import Recognizer
from onoma.runtime.threads import all_cores

Texts = Sequence[str] | Sequence[Doc]
_Answer = asyncio.Future[list[Doc]]
_Outcome = list[Doc] | Exception

_LANES = (1_000, 20_000, 400_000)
"""The most characters in a request of each lane but the last."""
_BATCH = 4_000
_WORTH_A_THREAD = 1_000
"""Fewer characters than this wait for the batch that is running, and gather more."""


class _Job(NamedTuple):
    texts: Texts
    size: int
    answer: _Answer


class Batcher:
    """Nothing waits for a batch to fill: a batch is what arrived while the last was tagged."""

    def __init__(self, model: Recognizer, on_batch: Callable[[int], None]) -> None:
        """`on_batch` is told the number of requests in each batch."""
        # The longest texts take turns, each on all cores, which bounds their memory.
        threads = [*(all_cores() for _ in _LANES), 1]
        self._lanes = [_Lane(model, count, on_batch) for count in threads]

    def submit(self, texts: Texts) -> _Answer:
        """Cancel the result to give up the work that is still to do."""
        size = sum(1 + len(text if isinstance(text, str) else text.text) for text in texts)
        job = _Job(texts, size, asyncio.get_running_loop().create_future())
        self._lanes[bisect_left(_LANES, size)].add(job)
        return job.answer


class _Lane:
    """Its state belongs to the event loop. Only `_tag` runs on the threads."""

    def __init__(self, model: Recognizer, threads: int, on_batch: Callable[[int], None]) -> None:
        self._model, self._threads, self._on_batch = model, threads, on_batch
        self._pool = ThreadPoolExecutor(threads)
        self._cores = all_cores()
        self._waiting: OrderedDict[_Answer, _Job] = OrderedDict()
        self._size = self._busy = 0

    def add(self, job: _Job) -> None:
        self._waiting[job.answer] = job
        self._size += job.size
        job.answer.add_done_callback(self._remove)
        # After the other requests that came in with this one.
        job.answer.get_loop().call_soon(self._start)

    def _remove(self, answer: _Answer) -> None:
        if job := self._waiting.pop(answer, None):
            self._size -= job.size

    def _start(self) -> None:
        while self._waiting and self._busy < self._threads:
            if self._busy and self._size < _WORTH_A_THREAD:
                return
            batch = self._take()
            self._busy += 1
            self._on_batch(len(batch))
            workers = 1 if self._waiting and self._threads > 1 else self._cores // self._busy
            done = asyncio.wrap_future(self._pool.submit(self._tag, batch, workers))
            done.add_done_callback(partial(self._finish, batch))

    def _take(self) -> list[_Job]:
        batch, before = [], self._size
        while self._waiting and before - self._size < _BATCH:
            batch.append(job := next(iter(self._waiting.values())))
            self._remove(job.answer)
        return batch

    def _tag(self, batch: list[_Job], workers: int) -> list[_Outcome]:
        texts = (text for job in batch for text in job.texts)
        wanted = takewhile(lambda _: len(batch) > 1 or not batch[0].answer.cancelled(), texts)
        try:
            docs = self._model.tag_many(wanted, workers)
            return [list(islice(docs, len(job.texts))) for job in batch]
        except Exception as error:
            if len(batch) == 1:
                return [error]
        # The error may quote its text, so it must reach no other client.
        return [self._tag([job], workers)[0] for job in batch]

    def _finish(self, batch: list[_Job], done: asyncio.Future[list[_Outcome]]) -> None:
        self._busy -= 1
        self._start()
        for job, outcome in zip(batch, done.result(), strict=True):
            if job.answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.answer.set_exception(outcome)
            else:
                job.answer.set_result(outcome)
