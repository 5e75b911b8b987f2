"""One training run, from annotated data to a recognizer."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import torch

from onoma.arrays import under
from onoma.config import Config
from onoma.errors import OnomaError, OnProblem, some_warnings
from onoma.features.dictionary import DICTIONARY, dictionary_arrays
from onoma.features.featuriser import Featuriser
from onoma.loading import load
from onoma.nn.devices import CPU
from onoma.nn.network import Network
from onoma.paths import StrPath, path_list
from onoma.recognizer import Recognizer
from onoma.recognizer.knowledge import Knowledge
from onoma.runtime.folder import Bundle
from onoma.training.checkpoint import Progress
from onoma.training.continuing import inherit
from onoma.training.counting import fit_by_counting
from onoma.training.data import Data, Texts, read_documents, read_unlabelled
from onoma.training.development import Development
from onoma.training.dictionaries import (
    for_training,
    read_dictionaries,
    with_dictionary_features,
)
from onoma.training.finishing import exported, finished
from onoma.training.preparing import Material, Prepared, digest, prepare
from onoma.training.recipes import choose_recipe
from onoma.training.supervision import Weak
from onoma.training.team import Team
from onoma.training.trainer import Trainer


def train(
    data: Data | None = None,
    dev: Data | None = None,
    *,
    preset: str | None = None,
    config: StrPath | Config | None = None,
    seed: int = 0,
    epochs: int | None = None,
    vectors: StrPath | None = None,
    encoder: StrPath | None = None,
    dictionary: StrPath | Sequence[StrPath] | None = None,
    rules: StrPath | Sequence[StrPath] | None = None,
    raw: Texts | None = None,
    coverage: float | None = None,
    device: str = "auto",
    from_model: StrPath | Recognizer | None = None,
    checkpoint: StrPath | None = None,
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
    entries = read_dictionaries(path_list(dictionary))
    recipe = choose_recipe(preset, config, vectors, encoder, parent)
    recipe = with_dictionary_features(recipe, given=bool(entries), continued=parent is not None)
    if raw and recipe.training.method == "counts":
        raise OnomaError("A model made by counting cannot learn from --raw. Choose another preset.")
    knowledge = (parent.knowledge if parent else Knowledge()).with_rules(path_list(rules))
    weak = Weak(read_unlabelled(raw), knowledge, parent) if raw else None
    team = Team(device, heavy=recipe.language_model is not None)
    with some_warnings() as report:
        docs = read_documents(
            data, dev, seed, parent, on_problem or report, weak.docs if weak else ()
        )
        share = weak.coverage(coverage, docs.train + docs.dev) if weak else 1.0
        listed = entries and for_training(entries, docs.train, docs.dev)
        material = Material(docs.train, weak.docs if weak else (), share, listed, vectors)
        prepared = prepare(material, recipe, epochs, parent, seed, on_problem or report)
    card, featuriser, for_trainer = prepared.card, prepared.featuriser, prepared
    if entries:  # From here on, only the trainer has the thinned dictionary.
        whole = under(DICTIONARY, dictionary_arrays(entries, card.reading.unit))
        featuriser = Featuriser(card.config, featuriser.arrays | whole)
        prepared = prepared._replace(featuriser=featuriser)
    development = Development(docs.dev, card, featuriser) if docs.dev else None
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(card.config, featuriser, card.head, prepared.pretrained)
        inherited = inherit(network, card, parent.bundle, docs.partly_labelled) if parent else None
        if prepared.start:
            prepared.start.load_into(network)
        if card.config.training.method == "counts":
            progress = _count(network, for_trainer, development)
        else:
            run = digest(prepared, docs.dev, network)
            team.agree_on(run)
            network.place(team.device)
            progress = Trainer(network, for_trainer, development, inherited, team).fit(
                run, Path(checkpoint) if checkpoint else None, resume
            )
            network.place(CPU)
    graph, weights = exported(network, prepared, progress, development)
    card = finished(card, progress, development, parent)
    return Recognizer(Bundle(card, graph, weights, featuriser.arrays), knowledge)


def _count(network: Network, prepared: Prepared, development: Development | None) -> Progress:
    fit_by_counting(network, prepared.featuriser, prepared.card.head, prepared.corpus)
    progress = Progress("")
    if development:
        progress.best_f1, progress.scoring = development(network.score, network.arrays())
    return progress
