"""One training run, from annotated data to a recognizer."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from onoma.arrays import Arrays, Ints, under
from onoma.config import Config
from onoma.decoding.selection import Scoring
from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, log, some_warnings
from onoma.features.dictionary import DICTIONARY, dictionary_arrays
from onoma.features.featuriser import SEEN, Featuriser
from onoma.features.pieces import MARGIN
from onoma.loading import load, places
from onoma.nn.devices import CPU, choose_device
from onoma.nn.export import export, export_checked
from onoma.nn.network import Network
from onoma.recognizer import Recognizer
from onoma.recognizer.knowledge import Knowledge
from onoma.recognizer.model import fingerprint
from onoma.runtime.card import Card
from onoma.runtime.folder import Bundle
from onoma.runtime.session import Session
from onoma.text.windows import gather
from onoma.training.alignment import align
from onoma.training.batches import Corpus
from onoma.training.checkpoint import Progress
from onoma.training.continuing import as_parent_reads, inherit
from onoma.training.counting import fit_by_counting
from onoma.training.data import Data, Place, Texts, read_documents, read_unlabelled
from onoma.training.development import ENOUGH_ENTITIES, UNMEASURED, Development
from onoma.training.dictionaries import (
    Listed,
    for_training,
    read_dictionaries,
    with_dictionary_features,
)
from onoma.training.recipes import choose_recipe, with_language_model
from onoma.training.splits import shortened
from onoma.training.supervision import Weak
from onoma.training.targets import plan_head
from onoma.training.team import Team
from onoma.training.trainer import Trainer
from onoma.training.vocabularies import starting_features, with_vocabularies

_MOST_INT8_LOSS = 0.002
_TYPICAL = 12
"""The sequences on which a language model's range of values is measured."""


class _Material(NamedTuple):
    docs: Sequence[Doc]
    raw: Sequence[Doc]
    coverage: float
    entries: Listed
    vectors: Place | None


class _Prepared(NamedTuple):
    card: Card
    corpus: Corpus
    pretrained: Any
    """The language model, if there is one."""
    featuriser: Featuriser
    counts: list[Ints]


def train(
    data: Data | None = None,
    dev: Data | None = None,
    *,
    preset: str | None = None,
    config: Place | Config | None = None,
    seed: int = 0,
    epochs: int | None = None,
    vectors: Place | None = None,
    encoder: Place | None = None,
    dictionary: Place | Sequence[Place] | None = None,
    rules: Place | Sequence[Place] | None = None,
    raw: Texts | None = None,
    coverage: float | None = None,
    device: str = "auto",
    from_model: Place | Recognizer | None = None,
    checkpoint: Place | None = None,
    resume: bool = False,
    on_problem: OnProblem | None = None,
) -> Recognizer:
    """Train on annotated files or documents. Without `dev`, a tenth of the data is held out.

    `encoder` is a Hugging Face model's name or folder; with no `preset`, it implies `bert`.
    A `dictionary` becomes a feature. The model keeps the `rules`, which also label any `raw` text:
    they are taken to find the share `coverage` of its entities, and the rest of it is unknown.
    The run's state is written to the file `checkpoint` as it goes; `resume` takes it up again.
    `on_problem` hears of every annotation that cannot be learned as it is. By default, the first
    few of each kind are logged, with their total.
    """
    if seed < 0 or (epochs is not None and epochs < 1) or (resume and not checkpoint):
        raise OnomaError("seed must be at least 0, epochs at least 1, and resume needs checkpoint.")
    if not raw and (data is None or coverage is not None):
        raise OnomaError("Give annotated data, or --raw text with --rules. --coverage is for that.")
    parent = load(from_model) if isinstance(from_model, str | PathLike) else from_model
    entries = read_dictionaries(places(dictionary))
    recipe = choose_recipe(preset, config, vectors, encoder, parent)
    recipe = with_dictionary_features(recipe, given=bool(entries), continued=parent is not None)
    if raw and recipe.training.method == "counts":
        raise OnomaError("A model made by counting cannot learn from --raw. Choose another preset.")
    knowledge = (parent.knowledge if parent else Knowledge()).with_rules(places(rules))
    weak = Weak(read_unlabelled(raw), knowledge, parent) if raw else None
    place = choose_device(device, heavy=recipe.language_model is not None)
    team = Team(place)
    with some_warnings() as report:
        docs = read_documents(
            data, dev, seed, parent, on_problem or report, weak.docs if weak else ()
        )
        share = weak.coverage(coverage, docs.train + docs.dev) if weak else 1.0
        listed = entries and for_training(entries, docs.train, docs.dev)
        material = _Material(docs.train, weak.docs if weak else (), share, listed, vectors)
        prepared = _prepare(material, recipe, epochs, parent, seed, on_problem or report)
    card, corpus, pretrained, featuriser, counts = prepared
    if entries:  # From here on, only the trainer has the thinned dictionary.
        whole = under(DICTIONARY, dictionary_arrays(entries, card.reading.unit))
        prepared = prepared._replace(featuriser=Featuriser(card.config, featuriser.arrays | whole))
    development = Development(docs.dev, card, prepared.featuriser) if docs.dev else None
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(card.config, featuriser, card.head, pretrained)
        inherited = inherit(network, card, parent.bundle, docs.partly_labelled) if parent else None
        if card.config.training.method == "counts":
            fit_by_counting(network, featuriser, card.head, corpus)
            progress = Progress("")
            if development:
                progress.best_f1, progress.scoring = development(network.score, network.arrays())
        else:
            run = _digest(prepared, docs.dev, network)
            network.place(place)
            trainer = Trainer(
                card=card,
                network=network,
                featuriser=featuriser,
                counts=counts,
                corpus=corpus,
                development=development,
                inherited=inherited,
                team=team,
            )
            progress = trainer.fit(run, Path(checkpoint) if checkpoint else None, resume)
            del trainer
            network.place(CPU)
    graph, weights = _exported(network, prepared, progress, development)
    card = _finished(card, progress, development, parent)
    return Recognizer(Bundle(card, graph, weights, prepared.featuriser.arrays), knowledge)


def _prepare(
    material: _Material,
    recipe: Config,
    epochs: int | None,
    parent: Recognizer | None,
    seed: int,
    on_problem: OnProblem,
) -> _Prepared:
    """All that is decided from the data before any weight is trained."""
    docs, raw, coverage, entries, vectors = material
    config = replace(
        recipe, training=replace(recipe.training, epochs=epochs or recipe.training.epochs)
    )
    tokens = parent.card.reading.unit if parent else config.tokens
    options = {"margin": MARGIN} if config.language_model else {}
    sure = shortened(docs)
    pieces = sure + shortened(raw)
    aligned = align(pieces, None if tokens == "auto" else tokens, on_problem, **options)
    if parent:
        aligned = aligned._replace(reading=as_parent_reads(aligned.reading, parent.card.reading))
    plan, gold = plan_head(config.head, aligned, parent.card.head if parent else None, on_problem)
    corpus = Corpus(aligned, gold, with_spans=plan.kind == "span")
    if coverage < 1:
        corpus.leave_open(len(sure), coverage, plan)
    if plan.covers_text or plan.labels_tokens or aligned.reading.n_columns:
        # Words, parts of speech and roles depend on their places too much to be swapped.
        config = replace(config, training=replace(config.training, swap=0.0))
    known = parent.bundle.features if parent else {}
    if entries:
        known = known | under(DICTIONARY, dictionary_arrays(entries, aligned.reading.unit))
    pretrained = None
    if config.language_model:
        config, known, pretrained = with_language_model(config, corpus.tokens, known)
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
        n_documents=len(docs) + len(raw),
        n_entities=len(aligned.mentions),
    )
    return _Prepared(card, corpus, pretrained, *with_vocabularies(config, arrays, corpus))


def _exported(
    network: Network, prepared: _Prepared, progress: Progress, development: Development | None
) -> tuple[bytes, Arrays]:
    """In int8 if that is safe, and then `progress` takes the dev figures of that."""
    card, corpus, _, featuriser, _ = prepared
    part = card.config.language_model
    typical = np.linspace(0, len(corpus.starts) - 1, _TYPICAL if part else 3).astype(int)
    example = featuriser(gather(corpus.tokens, corpus.starts[typical], corpus.lengths[typical])[0])
    if not part or part.precision == "float":
        return export(network, example)
    log.info("Converting the model for tagging.")
    if not development and part.precision == "auto":
        return export_checked(network, example)
    graph, weights = export(network, example, int8=True)
    if development:
        f1, scoring = development(Session(graph, weights), weights)
        loss = (progress.best_f1 or 0) - f1
        if loss > _MOST_INT8_LOSS and part.precision == "auto":
            log.info("In int8, dev F1 falls by %.2f, so the model stays in floats.", 100 * loss)
            return export(network, example)
        log.info("The model tags in int8, which changes dev F1 by %+.2f.", -100 * loss)
        progress.best_f1, progress.scoring = f1, scoring
    return graph, weights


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
    card, corpus, _, featuriser, _ = prepared
    digest = hashlib.sha256(msgspec.json.encode(card))
    tokens = corpus.tokens
    arrays = featuriser.arrays | network.arrays()
    for array in (
        tokens.characters.cased,
        tokens.table,
        *corpus.gold,
        *(np.append(*layer[:2]) for layer in corpus.unknown),
        *map(arrays.get, sorted(arrays)),
    ):
        digest.update(np.ascontiguousarray(array).data)
    digest.update(ascii([(doc.text, [e.key for e in doc.entities]) for doc in dev_docs]).encode())
    return digest.hexdigest()
