"""All that a run decides from the data before any weight is trained."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from onoma.arrays import Ints, under
from onoma.config import Config
from onoma.doc import Doc
from onoma.errors import OnProblem
from onoma.features.dictionary import DICTIONARY, dictionary_arrays
from onoma.features.featuriser import SEEN, Featuriser
from onoma.features.pieces import MARGIN
from onoma.nn.network import Network
from onoma.paths import StrPath
from onoma.recognizer import Recognizer
from onoma.recognizer.model import fingerprint
from onoma.runtime.card import Card
from onoma.training.alignment import align
from onoma.training.batches import Corpus
from onoma.training.continuing import as_parent_reads
from onoma.training.dictionaries import Listed
from onoma.training.recipes import with_language_model
from onoma.training.splits import shortened
from onoma.training.starting import Start, choose_start
from onoma.training.targets import plan_head
from onoma.training.vocabularies import starting_features, with_vocabularies


class Material(NamedTuple):
    docs: Sequence[Doc]
    raw: Sequence[Doc]
    coverage: float
    entries: Listed
    vectors: StrPath | None


class Prepared(NamedTuple):
    card: Card
    corpus: Corpus
    pretrained: Any
    """The language model, if there is one."""
    featuriser: Featuriser
    counts: list[Ints]
    start: Start | None


def prepare(
    material: Material,
    recipe: Config,
    epochs: int | None,
    parent: Recognizer | None,
    seed: int,
    on_problem: OnProblem,
) -> Prepared:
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
    config, start = (config, None) if parent else choose_start(config, corpus.tokens)
    if start:
        known = known | {"0.keys": start.arrays["keys"]}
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
    return Prepared(card, corpus, pretrained, *with_vocabularies(config, arrays, corpus), start)


def digest(prepared: Prepared, dev_docs: Sequence[Doc], network: Network) -> str:
    """Stands for all that decides a run's result."""
    card, corpus, featuriser = prepared.card, prepared.corpus, prepared.featuriser
    total = hashlib.sha256(msgspec.json.encode(card))
    tokens = corpus.tokens
    arrays = featuriser.arrays | network.arrays()
    for array in (
        tokens.characters.cased,
        tokens.table,
        *corpus.gold,
        *(np.append(*layer[:2]) for layer in corpus.unknown),
        *map(arrays.get, sorted(arrays)),
    ):
        total.update(np.ascontiguousarray(array).data)
    total.update(ascii([(doc.text, [e.key for e in doc.entities]) for doc in dev_docs]).encode())
    return total.hexdigest()
