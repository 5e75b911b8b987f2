"""The tools that Onoma is compared with. Each is a module with `train` and `load`."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Literal, Protocol, cast

from benchmarks.peers.selection import Budget, Curve
from onoma import Doc

Unit = Literal["character", "word"]
Found = tuple[int, int, str]
"""Start, end and label. Peers answer in tuples, so that their timings hold none of Onoma's work."""
Tagger = Callable[[Sequence[Doc]], list[list[Found]]]

PEERS = {
    "crfsuite": ("crfsuite", ("python-crfsuite",)),
    "bilstm": ("bilstm", ("torch", "pytorch-crf")),
    "spacy": ("spacy_ner", ("spacy",)),
    "huggingface": ("huggingface", ("torch", "transformers")),
    "spancat": ("spacy_spancat", ("spacy",)),
}
"""Each peer's module, and the packages whose versions its results depend on."""


class Peer(Protocol):
    def train(
        self, docs: Sequence[Doc], dev: Sequence[Doc], unit: Unit, budget: Budget, folder: Path
    ) -> Curve: ...

    def load(self, folder: Path, unit: Unit) -> Tagger: ...


def peer(name: str) -> Peer:
    return cast(Peer, import_module(f"{__name__}.{PEERS[name][0]}"))
