"""A process that times one way of running a Hub model: `onoma|pipeline NAME TEXTS.json OUT.json`.

It writes the characters a second for each setting, on all the cores that it is given.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

Settings = Iterator[tuple[str, Callable[[Sequence[str]], object]]]


def with_onoma(name: str) -> Settings:
    import onoma

    model = onoma.load(name)
    yield "Onoma, `tag_many`", lambda texts: list(model.tag_many(texts))


def with_pipeline(name: str) -> Settings:
    """Its texts are sorted by length, which saves it most of its padding."""
    import transformers

    from benchmarks.peers.huggingface import BFLOAT16

    def tag(pipeline: Callable[..., object], size: int, texts: Sequence[str]) -> object:
        return pipeline(sorted(texts, key=len), batch_size=size)

    for dtype in ("float32", *["bfloat16"] * BFLOAT16):
        pipeline = transformers.pipeline("ner", name, aggregation_strategy="first", dtype=dtype)
        for size in (1, 8, 32):
            yield f"`pipeline`, {dtype}, batches of {size}", partial(tag, pipeline, size)


if __name__ == "__main__":
    system, model_name, sample, output = sys.argv[1:]
    sentences, rates = json.loads(Path(sample).read_text()), {}
    for title, work in {"onoma": with_onoma, "pipeline": with_pipeline}[system](model_name):
        work(sentences[:8])
        start = time.perf_counter()
        work(sentences)
        rates[title] = sum(map(len, sentences)) / (time.perf_counter() - start)
    Path(output).write_text(json.dumps(rates))
