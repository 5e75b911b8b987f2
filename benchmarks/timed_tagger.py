"""A process that holds one warm model: `JOB MODEL TEXTS.json WORKERS many|each`.

It prints a line when it is ready. For each line that it then reads, it prints one figure:
characters a second (`many`), or the median seconds for a text given alone (`each`).
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import msgspec

import onoma
from benchmarks import samples, systems
from benchmarks.jobs import Job

_PASS_SECONDS = 1.0
_SINGLE_TEXTS = 200

Timer = Callable[[Sequence[str]], float]


def timer(job: Job, model: Path, workers: int) -> Timer:
    """Onoma goes from strings to `Doc`s with scores; a peer, from strings to tuples."""
    if job.is_peer:
        tag = systems.load(job, model)

        def time_peer(texts: Sequence[str]) -> float:
            docs = [onoma.Doc(text) for text in texts]
            return _seconds(lambda: tag(docs))

        return time_peer
    recognizer = onoma.load(model)

    def time_onoma(texts: Sequence[str]) -> float:
        if len(texts) == 1:
            return _seconds(lambda: recognizer.tag(texts[0]))
        return _seconds(lambda: list(recognizer.tag_many(texts, workers=workers)))

    return time_onoma


def serve(seconds: Timer, texts: Sequence[str], mode: str) -> None:
    def rate(n_characters: float) -> float:
        sample = list(samples.first(texts, n_characters))
        return sum(map(len, sample)) / seconds(sample)

    # The systems' speeds are a hundredfold apart, so each gets as much text as fills a pass.
    rate(2000)
    size = rate(rate(2000) * _PASS_SECONDS / 4) * _PASS_SECONDS
    print("ready", flush=True)
    for _ in sys.stdin:
        if mode == "many":
            print(rate(size), flush=True)
        else:
            print(median(seconds([text]) for text in texts[:_SINGLE_TEXTS]), flush=True)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    spec, folder, sample_file, n_workers, kind = sys.argv[1:]
    serve(
        timer(msgspec.json.decode(spec, type=Job), Path(folder), int(n_workers)),
        json.loads(Path(sample_file).read_text()),
        kind,
    )
