"""The loop of gradient descent."""

import math
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from onoma.arrays import Ints, under
from onoma.config import Lookup, Training
from onoma.decoding.selection import Scoring
from onoma.errors import OnomaError
from onoma.features.pieces import Pieces
from onoma.nn.network import Network
from onoma.runtime.card import Epoch
from onoma.training.batches import slices
from onoma.training.checkpoint import Progress, starting_point, write_checkpoint
from onoma.training.continuing import Inheritance
from onoma.training.development import ENOUGH_ENTITIES, Development
from onoma.training.display import Display
from onoma.training.optimiser import Optimiser
from onoma.training.preparing import Prepared
from onoma.training.team import Team

# Past this many steps, the dense weights do better with smaller ones.
_LONG_RUN = 1500
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 60
_SECONDS_BETWEEN_CHECKPOINTS = 2.0


def count_epochs(settings: Training, n_tokens: int) -> int:
    wanted = round(settings.effort * (100_000 / n_tokens) ** 0.3)
    return settings.epochs or min(max(wanted, _FEWEST_EPOCHS), _MOST_EPOCHS)


def pace(settings: Training, done: float) -> float:
    """What the learning rates are multiplied by, once this share of the run is `done`."""
    if settings.schedule == "constant":
        return 1.0
    return min(done / settings.warm_up, (1 - done) / (1 - settings.warm_up))


class Trainer:
    """Each epoch's randomness comes from the seed and its number, so a resumed run is the same."""

    def __init__(
        self,
        network: Network,
        prepared: Prepared,
        development: Development | None,
        inherited: Inheritance | None,
        team: Team,
    ) -> None:
        card, corpus, _, featuriser, counts, start = prepared
        config = card.config
        self._settings = config.training
        self._network = network
        self._featuriser = featuriser
        self._corpus = corpus
        self._development = development
        self._seed = card.seed
        self._n_epochs = count_epochs(config.training, len(corpus))
        self._optimiser = Optimiser(network, config.training, inherited, team)
        self._team = team
        self._most_share = origin.pace if (origin := start or inherited) else 1.0
        self._costs = None
        if isinstance(first := featuriser.embedders[0], Pieces):
            self._costs = np.array([*map(len, first.of_tokens(*corpus.tokens[:2]))])
        self._keep = {
            f"{number}.rows": ((1 - part.feature_dropout) * n / (n + part.forget)).astype(
                np.float32
            )
            for number, (part, n) in enumerate(zip(config.embedders, counts, strict=True))
            if isinstance(part, Lookup) and part.features and (part.forget or part.feature_dropout)
        }

    def fit(self, run: str, checkpoint: Path | None, resume: bool) -> Progress:
        """Train, and leave the network with its best weights."""
        network, team = self._network, self._team
        fixed = {name for name, weight in network.named_parameters() if not weight.requires_grad}
        weights = {name: w for name, w in network.state_dict().items() if name not in fixed}
        best = {name: weight.clone() for name, weight in weights.items()}
        state = under("now", weights) | under("best", best) | under("step", self._optimiser.state())
        checkpoint = None if team.rank else checkpoint
        progress = starting_point(checkpoint, run, state, team) if resume else Progress(run)
        began = time.monotonic() - (progress.history[-1].seconds if progress.history else 0)
        saved_at = -math.inf
        with Display(self._n_epochs, shown=not team.rank) as display:
            while not self._is_done(progress):
                number = len(progress.history) + 1
                loss = self._epoch(number, display)
                f1 = None
                if self._development and self._is_measured(number):
                    f1, scoring = self._measure(self._development)
                    if f1 >= (progress.best_f1 or 0):
                        progress.best_epoch, progress.best_f1, progress.scoring = (
                            number,
                            f1,
                            scoring,
                        )
                if progress.best_epoch in (0, number):
                    _copy(weights, best)
                seconds = round(time.monotonic() - began, 2)
                progress.history.append(Epoch(number, round(loss, 6), f1, seconds))
                if checkpoint and time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                    write_checkpoint(checkpoint, progress, state)
                    saved_at = time.monotonic()
                display.epoch(progress.history[-1])
        _copy(best, weights)
        return progress

    def _measure(self, development: Development) -> tuple[float, Scoring]:
        """Only the leader measures, so that the whole team decides alike."""
        network, team = self._network, self._team
        own = (0.0, Scoring()) if team.rank else development(network.score, network.transitions())
        return team.gather(own)[0]

    def _is_done(self, progress: Progress) -> bool:
        done, patience = len(progress.history), self._settings.patience
        peak = next((e.epoch for e in progress.history if e.dev_f1 == progress.best_f1), done)
        stalled = bool(patience and progress.best_f1 and done - peak >= patience)
        return stalled or done >= self._n_epochs

    def _is_measured(self, number: int) -> bool:
        """A tiny dev set could pick a half-trained network by luck, so it sees only late ones."""
        assert self._development
        return self._development.n_entities >= ENOUGH_ENTITIES or number > 0.75 * self._n_epochs

    def _epoch(self, number: int, display: Display) -> float:
        random = np.random.default_rng([self._seed, number])
        torch.manual_seed(int(random.integers(1 << 62)) + self._team.rank)
        batches = self._corpus.epoch(self._settings, random, self._costs)
        typical = len(self._corpus) // len(batches)
        dense_share = self._most_share
        if self._settings.schedule == "cycle":
            dense_share = min(dense_share, math.sqrt(_LONG_RUN / (len(batches) * self._n_epochs)))
        self._network.train()
        total, seen = 0.0, 0
        for step, (tokens, offsets) in enumerate(batches, 1):
            team = self._team
            parts = slices(tokens, offsets, self._settings.accumulation * team.size)
            losses = [self._learn(*part, typical, random) for part in parts[team.rank :: team.size]]
            total, seen = total + sum(team.gather(sum(losses))), seen + len(tokens)
            if not math.isfinite(total):
                raise OnomaError(f"Training diverged in epoch {number}. Lower `learning_rate`.")
            done = (number - 1 + (step - 0.5) / len(batches)) / self._n_epochs
            self._optimiser.step(pace(self._settings, done), dense_share)
            display.step(number, step / len(batches), total / seen)
        return total / seen

    def _learn(
        self, tokens: Ints, offsets: Ints, typical: int, random: np.random.Generator
    ) -> float:
        """Add one batch's gradient to the coming step, and give its loss."""
        sequences, targets = self._corpus.batch(tokens, offsets)
        features = self._featuriser(sequences)
        for name, keep in self._keep.items():
            rows = features[name]
            rows *= random.random(rows.shape, np.float32) < keep.take(rows)
        scores = self._network(self._optimiser.watch(self._network.inputs(features)))
        loss = self._network.head.loss(scores, targets)
        self._optimiser.add(loss, features, typical)
        return loss.item()


def _copy(source: Mapping[str, Tensor], destination: Mapping[str, Tensor]) -> None:
    for name, tensor in source.items():
        destination[name].copy_(tensor)
