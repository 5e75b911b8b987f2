"""A preset's own network, pretrained to give spaCy's labels from the features that it will have."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional

from onoma.arrays import Arrays, under, within
from onoma.config import Config, Training
from onoma.features.builtin import builtin_table, builtin_vectors
from onoma.features.featuriser import Featuriser
from onoma.features.keys import needs_lexicon
from onoma.formats.progress import progress
from onoma.nn.devices import CPU, mixed_precision
from onoma.nn.embedders import LookupEmbedder
from onoma.nn.encoders import ConvolutionEncoder
from onoma.training.optimiser import AdamW
from onoma.training.team import Team
from onoma.training.trainer import pace
from starts.lessons import Lesson

# Each row is in every model that is trained, so only the commonest values of a feature get one.
_MOST_ROWS = {"chinese": 3000, "english": 800}
_LEFT_OUT = ("bigram", "word")
_HIDDEN, _DROPOUT = 0.2, 0.05
_SETTINGS = Training(learning_rate=0.004, warm_up=0.05, weight_decay=0.05, clip=1.0)
_LOSS_WEIGHTS = {"entities": 1.5, "words": 0.4}


def pretrained(
    config: Config, language: str, lessons: Sequence[Lesson], n_tags: Mapping[str, int]
) -> Arrays:
    """The `keys` of the rows, and the weights by the names that they have in a network."""
    featuriser = _featuriser(config, language, lessons)
    (lookup,), width = featuriser.embedders, config.width
    vector_widths = {name: table.width for name, table in lookup.vectors.items()}
    embedder = LookupEmbedder(
        n_rows=None, spread=0, vector_widths=vector_widths, width=width, dropout=2 * _DROPOUT
    )
    embedder.table = nn.Parameter(0.02 * torch.randn(len(lookup.vocabulary) + 1, width))
    n_layers = len(config.encoder.dilations)
    encoder = ConvolutionEncoder(width=width, n_layers=n_layers, dropout=_DROPOUT)
    heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in n_tags.items()})
    network = nn.ModuleDict({"embedders": nn.ModuleList([embedder]), "encoder": encoder})

    def loss(lesson: Lesson) -> Tensor:
        features = _inputs(featuriser, lesson)
        inputs = within(features, "0")
        rows = inputs["rows"].long()
        shown = (rows > 0) & (torch.rand(rows.shape) > _HIDDEN)
        sizes = shown.sum(dim=1)
        offsets = sizes.cumsum(0) - sizes
        inputs["sums"] = functional.embedding_bag(rows[shown], embedder.table, offsets, mode="sum")
        with mixed_precision(CPU):
            states = encoder(encoder.dropout(embedder(inputs).float()), features)
            scores = {name: head(states).float() for name, head in heads.items()}
        return sum(
            _LOSS_WEIGHTS[name] * functional.cross_entropy(scores[name], torch.from_numpy(tags))
            for name, tags in lesson.tags.items()
        )

    _descend([*network.parameters(), *heads.parameters()], loss, lessons)
    weights = {name: weight.half().numpy() for name, weight in network.state_dict().items()}
    return weights | {"keys": lookup.vocabulary.keys}


def _descend(
    weights: list[Tensor], loss: Callable[[Lesson], Tensor], lessons: Sequence[Lesson]
) -> None:
    optimiser = AdamW([weights], _SETTINGS, Team("cpu", heavy=False))
    with progress("Pretraining", len(lessons)) as show:
        for step, lesson in enumerate(lessons):
            (own := loss(lesson)).backward()
            optimiser.step([_SETTINGS.learning_rate * pace(_SETTINGS, (step + 0.5) / len(lessons))])
            show(step, f"loss {own.item():.3f}")


def _featuriser(config: Config, language: str, lessons: Sequence[Lesson]) -> Featuriser:
    (part,) = config.embedders
    features = [name for name in part.features if language == "chinese" or not needs_lexicon(name)]
    part = replace(
        part,
        features=tuple(name for name in features if name not in _LEFT_OUT),
        pretrained=tuple(name for name in part.pretrained if name.startswith(language)),
    )
    config = replace(config, embedders=(part,))
    arrays = under("lexicon", builtin_table("lexicon")) | {"0.keys": np.zeros(0, np.uint32)}
    for name in part.pretrained:
        arrays |= under(f"0.{name}", builtin_vectors(name, part.pretrained_width))
    (lookup,) = Featuriser(config, arrays).embedders
    kept = []
    for keys in np.concatenate([lookup.keys(lesson.batch) for lesson in lessons[::4]]).T:
        values, counts = np.unique(keys[keys > 0], return_counts=True)
        order = np.argsort(-counts, kind="stable")[: _MOST_ROWS[language]]
        kept.append(values[order[counts[order] >= 10]])
    return Featuriser(config, arrays | {"0.keys": np.concatenate(kept)})


def _inputs(featuriser: Featuriser, lesson: Lesson) -> dict[str, Tensor]:
    """One sentence in five runs on into the next, as in a long text."""
    batch = lesson.batch._replace(offsets=np.delete(lesson.batch.offsets, np.s_[1:-1:5]))
    return {name: torch.from_numpy(array) for name, array in featuriser(batch).items()}
