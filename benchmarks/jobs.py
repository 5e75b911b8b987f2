"""A job is one training. Its fingerprint covers what decides whether a kept result still holds."""

import ast
import hashlib
import sys
from importlib import metadata
from pathlib import Path

import msgspec

from benchmarks.corpora import CORPORA
from benchmarks.peers import PEERS
from benchmarks.peers.selection import Budget

VARIANTS = Path(__file__).parent / "variants"
VECTORS = "vectors/glove-50d-subset.txt"

RECIPES = {"augmented": "standard", "distilled": "standard", "bert-adapted": "bert"}
"""Systems that take a step before training, and the preset that each then trains."""

_BUDGETS = {
    "huggingface": Budget(epochs=5),  # As many as `bert` takes on wikigold.
    "crfsuite": Budget(epochs=100),
    "bilstm": Budget(cpu_seconds=240),
    "spacy": Budget(cpu_seconds=300),
    "spancat": Budget(cpu_seconds=480),
}


class Job(msgspec.Struct, frozen=True):
    corpus: str
    system: str
    """A peer, a preset of Onoma's, the name of a file in `variants/`, or one of `RECIPES`."""
    seed: int = 0
    epochs: int | None = None
    vectors: bool = False
    sentences: int | None = None
    """Trains on a sample of this size, with no dev split."""

    @property
    def is_peer(self) -> bool:
        return self.system in PEERS

    @property
    def name(self) -> str:
        parts = [self.corpus, self.system]
        parts += ["vectors"] * self.vectors + [f"epochs{self.epochs}"] * bool(self.epochs)
        parts += [f"sentences{self.sentences}"] * bool(self.sentences)
        return ".".join(parts if self.is_peer else [*parts, f"seed{self.seed}"])

    @property
    def preset(self) -> str:
        return RECIPES.get(self.system, self.system)

    @property
    def teacher(self) -> "Job | None":
        return msgspec.structs.replace(self, system="bert") if self.system == "distilled" else None

    @property
    def variant(self) -> Path | None:
        path = VARIANTS / f"{self.system}.toml"
        return path if path.is_file() else None

    @property
    def budget(self) -> Budget:
        """A peer's limits. A set number of epochs is run to the end."""
        if self.epochs:
            return Budget(self.epochs, cpu_seconds=sys.maxsize, patience=sys.maxsize)
        return _BUDGETS[self.system]

    def fingerprint(self) -> str:
        """Onoma's own code is left out, as it changes with every commit: `--fresh` redoes it."""
        corpus = CORPORA[self.corpus]
        if not self.teacher:
            corpus = msgspec.structs.replace(corpus, unlabelled=())
        parts: list[object] = [self.name, corpus]
        if self.is_peer:
            name, packages = PEERS[self.system]
            parts += [self.budget, _code(name), [metadata.version(p) for p in packages]]
        else:
            from onoma.config import load_config, load_preset  # Kept out of the peers' timings.

            parts.append(load_config(self.variant) if self.variant else load_preset(self.preset))
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:10]


def _code(name: str) -> list[str]:
    """A peer's module and those beside it that it imports, without comments or layout."""
    tree = ast.parse((Path(__file__).parent / "peers" / f"{name}.py").read_text("utf-8"))
    imported = [node.module or "" for node in tree.body if isinstance(node, ast.ImportFrom)]
    shared = [path.split(".")[-1] for path in imported if path.startswith("benchmarks.peers.")]
    return [ast.unparse(tree), *(code for other in shared for code in _code(other))]
