import asyncio

import pytest

from onoma import OnomaError
from onoma.server.batching import Batcher


def _run(scripted, work):
    async def main():
        try:
            return await asyncio.wait_for(work(Batcher(scripted, lambda size: None)), 120)
        finally:
            scripted.go.set()

    return asyncio.run(main())


def test_what_arrives_during_a_batch_forms_the_next(scripted):
    async def work(batcher):
        first = batcher.submit(["wait"])
        await asyncio.to_thread(scripted.waiting.wait)
        rest = []
        for texts in (["a", "b"], [], ["dropped"], ["c"]):
            rest.append(batcher.submit(texts))
            await asyncio.sleep(0)
        rest.pop(2).cancel()
        scripted.go.set()
        return await asyncio.gather(first, *rest)

    answers = _run(scripted, work)
    assert [[doc.text for doc in docs] for docs in answers] == [["wait"], ["a", "b"], [], ["c"]]
    assert scripted.batches == [["wait"], ["a", "b", "c"]]


@pytest.mark.parametrize(("long", "short"), [(5_000, 10), (50_000, 5_000), (500_000, 50_000)])
def test_long_texts_do_not_hold_up_shorter_ones(scripted, long, short):
    async def work(batcher):
        held = [batcher.submit(["wait".ljust(long)]) for _ in range(200)]
        await asyncio.to_thread(scripted.waiting.wait)
        (doc,) = await batcher.submit(["张伟".ljust(short)])
        return doc.entities[0].text, all(answer.cancel() for answer in held)

    assert _run(scripted, work) == ("张伟", True)


def test_an_error_reaches_only_its_own_request(scripted):
    async def work(batcher):
        answers = [batcher.submit([text]) for text in ("a", "refuse", "b")]
        return await asyncio.gather(*answers, return_exceptions=True)

    before, error, after = _run(scripted, work)
    assert scripted.batches[0] == ["a", "refuse"]
    assert (before[0].text, type(error), after[0].text) == ("a", OnomaError, "b")


def test_a_long_list_stops_when_it_is_cancelled(scripted):
    async def work(batcher):
        answer = batcher.submit(["wait", *["x" * 100] * 5_000])
        await asyncio.to_thread(scripted.waiting.wait)
        answer.cancel()
        scripted.go.set()
        await batcher.submit([" " * 500_000])  # It follows in the same lane.

    _run(scripted, work)
    assert len(scripted.batches[0]) < 5_000
