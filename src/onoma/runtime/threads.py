"""Ordered, bounded work on several cores. The compiled code and ONNX Runtime release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    work: Callable[[_Job], _Result], jobs: Iterable[_Job], workers: int
) -> Iterator[_Result]:
    """Like `map`, on `workers` threads of which the caller's is one."""
    if workers == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(workers - 1)
    try:
        yield from share(work, jobs, lambda job: pool.submit(work, job), 2 * workers)
    finally:
        pool.shutdown(cancel_futures=True)


def share(
    work: Callable[[_Job], _Result],
    jobs: Iterable[_Job],
    submit: Callable[[_Job], Future[_Result]],
    ahead: int,
) -> Iterator[_Result]:
    """Like `map`, with up to `ahead` jobs offered to other workers through `submit`."""
    pending: deque[tuple[_Job, Future[_Result]]] = deque()

    def oldest() -> _Result:
        # Rather than wait, take over the jobs that no other worker has begun.
        for index in range(len(pending)):
            job, future = pending[index]
            if pending[0][1].done():
                break
            if not future.done() and future.cancel():
                done: Future[_Result] = Future()
                done.set_result(work(job))
                pending[index] = job, done
        return pending.popleft()[1].result()

    for job in jobs:
        pending.append((job, submit(job)))
        if len(pending) > ahead:
            yield oldest()
    while pending:
        yield oldest()
