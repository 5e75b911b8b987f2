"""One training run, from annotated data to a recognizer."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from onoma.arrays import Ints
from onoma.config import Config, Lookup, load_config, load_preset
from onoma.decoding.selection import Scoring
from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, some_warnings
from onoma.features.featuriser import Featuriser
from onoma.loading import load
from onoma.nn.network import Network
from onoma.recognizer import Recognizer
from onoma.recognizer.model import SEEN, fingerprint
from onoma.runtime.card import Card
from onoma.runtime.folder import Bundle
from onoma.text.windows import gather
from onoma.training.alignment import align
from onoma.training.batches import Corpus
from onoma.training.checkpoint import Progress
from onoma.training.continuing import as_parent_reads, inherit
from onoma.training.counting import fit_by_counting
from onoma.training.data import Data, Place, read_documents
from onoma.training.development import ENOUGH_ENTITIES, UNMEASURED, Development
from onoma.training.export import export, stored_weights
from onoma.training.splits import shortened
from onoma.training.targets import plan_head
from onoma.training.trainer import Trainer
from onoma.training.vocabularies import starting_features, with_vocabularies


class _Prepared(NamedTuple):
    card: Card
    corpus: Corpus
    featuriser: Featuriser
    counts: list[Ints]


def train(
    data: Data,
    dev: Data | None = None,
    *,
    preset: str | None = None,
    config: Place | Config | None = None,
    seed: int = 0,
    epochs: int | None = None,
    vectors: Place | None = None,
    from_model: Place | Recognizer | None = None,
    checkpoint: Place | None = None,
    resume: bool = False,
    on_problem: OnProblem | None = None,
) -> Recognizer:
    """Train on annotated files or documents. Without `dev`, a tenth of the data is held out.

    The run's state is written to the file `checkpoint` as it goes; `resume` takes it up again.
    `on_problem` hears of every annotation that cannot be learned as it is. By default, the first
    few of each kind are logged, with their total.
    """
    if seed < 0 or (epochs is not None and epochs < 1) or (resume and not checkpoint):
        raise OnomaError("seed must be at least 0, epochs at least 1, and resume needs checkpoint.")
    parent = load(from_model) if isinstance(from_model, str | PathLike) else from_model
    recipe = _recipe(preset, config, vectors, parent)
    with some_warnings() as report:
        docs = read_documents(data, dev, seed, parent, on_problem or report)
        prepared = _prepare(docs.train, recipe, epochs, vectors, parent, seed, on_problem or report)
    card, corpus, featuriser, counts = prepared
    development = Development(docs.dev, card, featuriser) if docs.dev else None
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(card.config, featuriser, card.head)
        inherited = inherit(network, card, parent.bundle, docs.partly_labelled) if parent else None
        if card.config.training.method == "counts":
            fit_by_counting(network, featuriser, card.head, corpus)
            progress = Progress("")
            if development:
                progress.best_f1, progress.scoring = development(network)
        else:
            trainer = Trainer(
                card=card,
                network=network,
                featuriser=featuriser,
                counts=counts,
                corpus=corpus,
                development=development,
                inherited=inherited,
            )
            run = _digest(prepared, docs.dev, network)
            progress = trainer.fit(run, Path(checkpoint) if checkpoint else None, resume)
    card = _finished(card, progress, development, parent)
    example = featuriser(gather(corpus.tokens, corpus.starts[:3], corpus.lengths[:3])[0])
    graph = export(network, example)
    return Recognizer(Bundle(card, graph, stored_weights(network), featuriser.arrays))


def _recipe(
    preset: str | None,
    config: Place | Config | None,
    vectors: Place | None,
    parent: Recognizer | None,
) -> Config:
    if preset and config:
        raise OnomaError(
            f'Give a preset or a configuration, not both. The file can say: preset = "{preset}"'
        )
    if parent:
        if preset or config or vectors:
            raise OnomaError(
                "A model that is continued keeps its own parts, so --from goes without --preset, "
                "--config and --vectors."
            )
        if parent.card.config.training.method == "counts":
            raise OnomaError("A model made by counting cannot be continued; train on all the data.")
        return parent.card.recipe
    if isinstance(config, Config):
        settings = config
    else:
        settings = load_config(Path(config)) if config else load_preset(preset or "standard")
    takes_vectors = any(isinstance(part, Lookup) for part in settings.embedders)
    if vectors and (settings.training.method == "counts" or not takes_vectors):
        raise OnomaError("--vectors needs a `lookup` embedder that is trained by gradient.")
    return settings


def _prepare(
    docs: Sequence[Doc],
    recipe: Config,
    epochs: int | None,
    vectors: Place | None,
    parent: Recognizer | None,
    seed: int,
    on_problem: OnProblem,
) -> _Prepared:
    """All that is decided from the data before any weight is trained."""
    config = replace(
        recipe, training=replace(recipe.training, epochs=epochs or recipe.training.epochs)
    )
    tokens = parent.card.reading.unit if parent else config.tokens
    aligned = align(shortened(docs), None if tokens == "auto" else tokens, on_problem)
    if parent:
        aligned = aligned._replace(reading=as_parent_reads(aligned.reading, parent.card.reading))
    plan, gold = plan_head(config.head, aligned, parent.card.head if parent else None, on_problem)
    corpus = Corpus(aligned, gold, with_spans=plan.kind == "span")
    if plan.covers_text or plan.labels_tokens or aligned.reading.n_columns:
        # Words, parts of speech and roles depend on their places too much to be swapped.
        config = replace(config, training=replace(config.training, swap=0.0))
    known = parent.bundle.features if parent else {}
    config, arrays = starting_features(config, corpus, aligned.reading, vectors, known)
    seen = np.array([fingerprint(mention.entity.text) for mention in aligned.mentions], np.uint32)
    arrays = arrays | {SEEN: np.union1d(seen, arrays.get(SEEN, seen))}
    card = Card(
        onoma=version("onoma"),
        recipe=recipe,
        config=config,
        reading=aligned.reading,
        head=plan,
        seed=seed,
        n_documents=len(docs),
        n_entities=len(aligned.mentions),
    )
    return _Prepared(card, corpus, *with_vocabularies(config, arrays, corpus))


def _finished(
    card: Card, progress: Progress, development: Development | None, parent: Recognizer | None
) -> Card:
    scoring = progress.scoring
    if not (development or card.head.viterbi):
        scoring = Scoring(UNMEASURED, UNMEASURED)
    if parent:
        before = parent.card
        measured = development and development.n_entities >= ENOUGH_ENTITIES
        if not measured and before.head.viterbi == card.head.viterbi:
            scoring = before.scoring
        card = replace(
            card,
            n_documents=card.n_documents + before.n_documents,
            n_entities=card.n_entities + before.n_entities,
        )
    return replace(card, scoring=scoring, dev_f1=progress.best_f1, history=tuple(progress.history))


def _digest(prepared: _Prepared, dev_docs: Sequence[Doc], network: Network) -> str:
    """Stands for all that decides a run's result."""
    card, corpus, featuriser, _ = prepared
    digest = hashlib.sha256(msgspec.json.encode(card))
    tokens = corpus.tokens
    arrays = featuriser.arrays | network.arrays()
    for array in (
        tokens.characters.cased,
        tokens.table,
        *corpus.gold,
        *map(arrays.get, sorted(arrays)),
    ):
        digest.update(np.ascontiguousarray(array).data)
    digest.update(ascii([(doc.text, [e.key for e in doc.entities]) for doc in dev_docs]).encode())
    return digest.hexdigest()
