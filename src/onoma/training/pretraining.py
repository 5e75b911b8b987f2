"""Masked-language-model training, continued on the text of a domain."""

import hashlib
import math
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from onoma.arrays import Arrays, Ints, under
from onoma.config import Training
from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.features.pieces import Pieces
from onoma.formats.progress import progress
from onoma.nn import hub
from onoma.nn.devices import mixed_precision
from onoma.paths import StrPath
from onoma.runtime.folder import check_writable
from onoma.text.tokens import tokenise
from onoma.training.checkpoint import Progress, starting_point, write_checkpoint
from onoma.training.data import Texts, read_unlabelled
from onoma.training.optimiser import AdamW
from onoma.training.team import Team
from onoma.training.trainer import pace

_SETTINGS = Training(learning_rate=5e-5, weight_decay=0.01, clip=1.0)
_ROW_PIECES = 128
_BATCH_ROWS = 8
_MOST_HELD_OUT = 32
# BERT's recipe: of the pieces to be guessed, most are hidden, some replaced and the rest left.
_GUESSED, _HIDDEN, _REPLACED = 0.15, 0.8, 0.1
_SECONDS_BETWEEN_CHECKPOINTS = 120


class Losses(NamedTuple):
    """The mean loss for a guessed piece of held-out text."""

    before: float
    after: float


def pretrain(
    texts: Texts,
    output: StrPath,
    *,
    encoder: StrPath | None = None,
    epochs: int = 1,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    checkpoint: StrPath | None = None,
    resume: bool = False,
) -> Losses:
    """Adapt `encoder` to `texts`, and write it to the new folder `output`, for `train(encoder=)`.

    A step takes about 1,000 pieces. `steps` takes the place of `epochs`.
    """
    folder, team = Path(output), Team(device, heavy=True)
    if min(epochs, 1 if steps is None else steps) < 1 or seed < 0 or (resume and not checkpoint):
        raise OnomaError("epochs and steps must be at least 1, and resume needs checkpoint.")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise OnomaError(f"{folder}: This exists, so it is left as it is. Choose a new name.")
    check_writable(folder)
    docs = read_unlabelled(texts)
    if not docs:
        raise OnomaError("There is no text to pretrain on.")
    sample = tokenise([doc.text[:1000] for doc in docs[:: len(docs) // 1000 + 1]], "words")
    name = str(encoder or hub.default_model(sample))
    log.info("Encoder: %s.", name)
    opened = hub.open_model(name, "MaskedLM")
    rows = _rows(docs, hub.describe(opened, by_last=False))
    rows = rows[np.random.default_rng(seed).permutation(len(rows))]
    held_out, rows = np.split(rows, [min(max(len(rows) // 20, 1), _MOST_HELD_OUT)])
    steps = steps or epochs * math.ceil(len(rows) / _BATCH_ROWS)
    log.info("%s pieces; %s steps.", f"{rows.size:,}", f"{steps:,}")
    guess = partial(_loss, opened.model.to(team.device), opened.tokenizer)
    before = _measure(opened.model, guess, held_out)
    run = hashlib.sha256(ascii((name, steps, seed)).encode() + rows.tobytes()).hexdigest()
    team.agree_on(run)
    saved = Path(checkpoint) if checkpoint and not team.rank else None
    with torch.random.fork_rng(devices=[]):
        _fit(opened.model, guess, rows, steps, seed, team, Progress(run), saved, resume)
    losses = Losses(before, _measure(opened.model, guess, held_out))
    if not team.rank:
        _save(opened, folder)
    return losses


_Guess = Callable[[Ints, np.random.Generator], Tensor]


def _rows(docs: Sequence[Doc], arrays: Arrays) -> Ints:
    """All the text, cut as fine-tuning will cut it, in full rows that need no padding."""
    pieces, parts = Pieces(arrays), []
    with progress("Reading", len(docs)) as show:
        for number, doc in enumerate(docs):
            tokens = tokenise([doc.text], "words")
            own = pieces.of_tokens(tokens.characters, tokens.table)
            parts.append(np.array([piece for token in own for piece in token], np.int32))
            show(number, f"{number:,} documents")
    flat, opening, closing = np.concatenate(parts), arrays["opening"], arrays["closing"]
    room = min(_ROW_PIECES, int(arrays["positions"][0])) - len(opening) - len(closing)
    if len(flat) < 2 * room:
        raise OnomaError(f"The text has only {len(flat)} pieces, too few to pretrain on.")
    rows = flat[: len(flat) // room * room].reshape(-1, room)
    edges = [np.tile(edge.astype(np.int32), (len(rows), 1)) for edge in (opening, closing)]
    return np.hstack([edges[0], rows, edges[1]])


def _fit(
    model: Any,
    guess: _Guess,
    rows: Ints,
    steps: int,
    seed: int,
    team: Team,
    fresh: Progress,
    checkpoint: Path | None,
    resume: bool,
) -> None:
    optimiser = AdamW([list(model.train().parameters())], _SETTINGS, team)
    state = under("now", {name: weight.data for name, weight in model.named_parameters()})
    state |= {f"step.{number}": tensor for number, tensor in enumerate(optimiser.state())}
    reached = starting_point(checkpoint, fresh.run, state, team) if resume else fresh
    saved_at, mean = time.monotonic(), math.nan
    with progress("Pretraining", steps) as show:
        for step in range(reached.step, steps):
            random = np.random.default_rng([seed, step, team.rank])
            torch.manual_seed(int(random.integers(1 << 62)))
            batch = np.arange(_BATCH_ROWS * step, _BATCH_ROWS * (step + 1)) % len(rows)
            if len(own := batch[team.rank :: team.size]):
                loss = guess(rows[own], random)
                (loss * (len(own) / _BATCH_ROWS)).backward()
                mean = loss.item() if math.isnan(mean) else 0.95 * mean + 0.05 * loss.item()
            optimiser.step([_SETTINGS.learning_rate * pace(_SETTINGS, (step + 0.5) / steps)])
            reached.step = step + 1
            if checkpoint and time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
                write_checkpoint(checkpoint, reached, state)
                saved_at = time.monotonic()
            if not team.rank:
                show(step + 1, f"step {step + 1:,} of {steps:,}, loss {mean:.3f}")


def _loss(model: Any, tokenizer: Any, rows: Ints, random: np.random.Generator) -> Tensor:
    draws = random.random(rows.shape) + np.isin(rows, tokenizer.all_special_ids)
    guessed = np.argsort(draws, axis=None)[: max(round(_GUESSED * (draws < 1).sum()), 1)]
    inputs, fates = rows.flatten(), random.random(len(guessed))
    others = np.where(
        fates < _HIDDEN + _REPLACED, random.choice(inputs, len(fates)), inputs[guessed]
    )
    inputs[guessed] = np.where(fates < _HIDDEN, tokenizer.mask_token_id, others)
    ids, places, answers = (
        torch.from_numpy(array).long().to(model.device)
        for array in (inputs.reshape(rows.shape), guessed, rows.ravel()[guessed])
    )
    # Scoring the whole vocabulary is costly, so the last layer gets only the guessed places.
    last = model.get_output_embeddings()
    with (
        last.register_forward_pre_hook(lambda _, x: x[0].flatten(0, 1)[places]),
        mixed_precision(model.device),
    ):
        return functional.cross_entropy(model(ids).logits.float(), answers)


@torch.no_grad()
def _measure(model: Any, guess: _Guess, rows: Ints) -> float:
    model.eval()
    return guess(rows, np.random.default_rng(0)).item()


def _save(opened: hub.Opened, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".onoma-", dir=folder.parent) as scratch, hub.quietly():
        for part in opened:
            part.save_pretrained(Path(scratch, "encoder"))
        Path(scratch, "encoder").replace(folder)
