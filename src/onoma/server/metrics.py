"""Figures for Prometheus. No label's value comes from a client."""

from collections import Counter as Tally
from collections.abc import Iterator, Sequence
from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, Metric
from prometheus_client.registry import Collector

from onoma.doc import Doc

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics(Collector):
    """The counts are plain numbers, as only the event loop touches them."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self._requests: Tally[tuple[str, int]] = Tally()
        self._entities: Tally[str] = Tally()
        self._texts = self._characters = 0
        seconds = Histogram(
            "onoma_request_seconds",
            "Time to answer.",
            ["path"],
            registry=registry,
            buckets=_SECONDS,
        )
        self._seconds = cache(seconds.labels)
        self.batches = Histogram(
            "onoma_batch_requests",
            "Requests that were tagged together.",
            registry=registry,
            buckets=[2**power for power in range(9)],
        )
        self.queue = Gauge(
            "onoma_queue_requests", "Requests that wait or are being answered.", registry=registry
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def answered(self, path: str, status: int, seconds: float) -> None:
        self._requests[path, status] += 1
        self._seconds(path).observe(seconds)

    def tagged(self, docs: Sequence[Doc]) -> None:
        self._texts += len(docs)
        for doc in docs:
            self._characters += len(doc.text)
            for entity in doc.entities:
                self._entities[entity.label] += 1

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily("onoma_requests", "Requests.", labels=["path", "status"])
        for (path, status), count in self._requests.items():
            requests.add_metric([path, str(status)], count)
        entities = CounterMetricFamily("onoma_entities", "Entities found.", labels=["label"])
        for label, count in self._entities.items():
            entities.add_metric([label], count)
        yield from (requests, entities)
        yield CounterMetricFamily("onoma_texts", "Texts tagged.", self._texts)
        yield CounterMetricFamily("onoma_characters", "Characters tagged.", self._characters)
