"""One training run, from annotated data to a recognizer."""

import hashlib
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from onoma.config import Config, Lookup, load_config, load_preset
from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem, log
from onoma.features.hashing import hash_strings
from onoma.nn.network import Network
from onoma.recognizer import Recognizer, load
from onoma.recognizer.model import SEEN
from onoma.runtime.card import Card, Scoring
from onoma.runtime.folder import Bundle
from onoma.text.windows import gather
from onoma.training.alignment import Aligned, align
from onoma.training.batches import Corpus
from onoma.training.checkpoint import Progress
from onoma.training.continuing import inherit, with_old_labels
from onoma.training.counting import fit_by_counting
from onoma.training.development import ENOUGH_ENTITIES, Development
from onoma.training.display import Digest
from onoma.training.export import export, stored_weights
from onoma.training.splits import hold_out, shortened
from onoma.training.targets import plan_head
from onoma.training.trainer import Trainer
from onoma.training.vocabularies import starting_features, with_vocabularies

Place = str | PathLike[str]
Data = Place | Iterable[Doc] | Iterable[Place]

_UNMEASURED = Scoring(threshold=0.4)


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
    settings = _settings(preset, config, vectors, parent)
    if epochs:
        settings = replace(settings, training=replace(settings.training, epochs=epochs))
    digest = Digest()
    report = on_problem or digest
    docs, dev_docs = _splits(data, dev, seed, parent, report)
    unit = parent.card.reading.unit if parent else None if settings.tokens == "auto" else settings.tokens
    aligned = align(shortened(docs), unit, report)
    if parent:
        aligned = _as_parent_reads(aligned, parent.card)
    plan, gold = plan_head(settings.head, aligned, parent and parent.card.head, report)
    digest.close()
    corpus = Corpus(aligned, gold, with_spans=plan.kind == "span")
    if plan.viterbi and settings.head.decoding != "viterbi" or aligned.reading.n_columns:
        # Words, parts of speech and roles depend on their places too much to be swapped.
        settings = replace(settings, training=replace(settings.training, swap=0.0))
    if parent:
        arrays = parent.bundle.features
    else:
        settings, arrays = starting_features(settings, corpus, aligned.reading, vectors)
    featuriser, counts = with_vocabularies(settings, arrays, corpus)
    card = Card(
        onoma=version("onoma"),
        config=settings,
        reading=aligned.reading,
        head=plan,
        seed=seed,
        n_documents=len(docs),
        n_entities=len(aligned.mentions),
    )
    development = Development(dev_docs, card, featuriser) if dev_docs else None
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(settings, featuriser, plan)
        if parent:
            inherit(network, plan, parent.bundle)
        if settings.training.method == "counts":
            fit_by_counting(network, featuriser, plan, corpus)
            progress = Progress("")
            if development:
                progress.best_f1, progress.scoring = development(network)
        else:
            trainer = Trainer(
                config=settings,
                network=network,
                featuriser=featuriser,
                counts=counts,
                corpus=corpus,
                development=development,
                seed=seed,
            )
            run = _digest(card, corpus, dev_docs, network)
            progress = trainer.fit(run, Path(checkpoint) if checkpoint else None, resume)
    scoring = progress.scoring if development or plan.viterbi else _UNMEASURED
    if parent and not (development and development.n_entities >= ENOUGH_ENTITIES):
        scoring = parent.card.scoring
    card = replace(card, scoring=scoring, dev_f1=progress.best_f1, history=tuple(progress.history))
    seen = hash_strings([mention.entity.text for mention in aligned.mentions])
    features = featuriser.arrays | {SEEN: np.union1d(seen, arrays.get(SEEN, seen))}
    example = featuriser(gather(corpus.tokens, corpus.starts[:3], corpus.lengths[:3])[0])
    return Recognizer(Bundle(card, export(network, example), stored_weights(network), features))


def _settings(
    preset: str | None, config: Place | Config | None, vectors: Place | None, parent: Recognizer | None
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
        return parent.card.config
    if config and not isinstance(config, Config):
        config = load_config(config)
    settings = config or load_preset(preset or "standard")
    takes_vectors = any(isinstance(part, Lookup) for part in settings.embedders)
    if vectors and (settings.training.method == "counts" or not takes_vectors):
        raise OnomaError("--vectors needs a `lookup` embedder that is trained by gradient.")
    return settings


def _read(data: Data, name: str, on_problem: OnProblem) -> list[Doc]:
    docs: list[Doc] = []
    for item in [data] if isinstance(data, str | PathLike | Doc) else data:
        if isinstance(item, Doc):
            docs.append(item)
        elif isinstance(item, str | PathLike):
            from onoma.formats import read

            docs.extend(read(item, on_problem=on_problem))
        else:
            raise OnomaError(f"The {name} data must be paths or Docs, but has {item!r:.60}.")
    if not any(doc.entities for doc in docs):
        place = f"{docs[0].origin.path}: " if docs and docs[0].origin else ""
        raise OnomaError(f"{place}The {name} data has no entities. `onoma check` shows what is read.")
    return docs


def _splits(
    data: Data, dev: Data | None, seed: int, parent: Recognizer | None, on_problem: OnProblem
) -> tuple[list[Doc], list[Doc]]:
    docs = _read(data, "training", on_problem)
    labels = {entity.label for doc in docs for entity in doc.entities}
    if dev is not None:
        dev_docs = _read(dev, "development", on_problem)
    else:
        docs, dev_docs = hold_out(docs, seed)
        if dev_docs:
            log.info("No dev data was given, so %d documents are held out.", len(dev_docs))
        else:
            log.info("The data is too small to hold any out, so scores are not calibrated.")
    if parent and (absent := set(parent.labels) - labels):
        log.info("The data has no %s, so the model marks those itself.", ", ".join(sorted(absent)))
        docs = with_old_labels(docs, parent, absent)
        absent -= {entity.label for doc in dev_docs for entity in doc.entities}
        dev_docs = with_old_labels(dev_docs, parent, absent)
    labels.update(parent.labels if parent else ())
    for doc in dev_docs:
        for entity in doc.entities:
            if entity.label not in labels:
                labels.add(entity.label)
                message = f"The label {entity.label} is not in the training data; it counts as missed."
                on_problem(Problem("label-not-in-train", message, doc.place(entity)))
    return docs, dev_docs


def _as_parent_reads(aligned: Aligned, parent: Card) -> Aligned:
    old, new = parent.reading, aligned.reading
    if old.n_columns != new.n_columns:
        raise OnomaError(
            f"The model takes {old.n_columns} extra input column(s), but the data has "
            f"{new.n_columns}. Name the same ones with --feature-column."
        )
    margin, across_lines = max(old.margin, new.margin), old.across_lines or new.across_lines
    return aligned._replace(reading=replace(old, margin=margin, across_lines=across_lines))


def _digest(card: Card, corpus: Corpus, dev_docs: Sequence[Doc], network: Network) -> str:
    """Stands for all that decides a run's result."""
    digest = hashlib.sha256(msgspec.json.encode(card))
    for array in (corpus.tokens.characters.cased, corpus.tokens.table, corpus.gold.tags):
        digest.update(np.ascontiguousarray(array))
    for array in network.arrays().values():
        digest.update(array)
    digest.update(ascii([(doc.text, [e.key for e in doc.entities]) for doc in dev_docs]).encode())
    return digest.hexdigest()
