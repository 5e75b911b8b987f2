"""The state of a training run, kept in one file so that the run can be resumed."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from onoma.decoding.selection import Scoring
from onoma.errors import OnomaError, log
from onoma.runtime.card import Epoch
from onoma.training.team import Team


class Progress(msgspec.Struct):
    run: str
    """A digest of data, settings and seed."""
    history: list[Epoch] = []
    best_epoch: int = 0
    best_f1: float | None = None
    scoring: Scoring = Scoring()
    step: int = 0
    """Pretraining counts these, because one of its epochs may take days."""


def write_checkpoint(path: Path, progress: Progress, state: Mapping[str, Tensor]) -> None:
    """The file appears only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        tensors = {name: tensor.contiguous() for name, tensor in state.items()}
        save_file(tensors, partial, {"progress": msgspec.json.encode(progress).decode()})
        partial.replace(path)
    except SafetensorError as error:
        raise OnomaError(f"{path}: The checkpoint cannot be written ({error}).") from None
    finally:
        partial.unlink(missing_ok=True)


def starting_point(
    path: Path | None, run: str, state: Mapping[str, Tensor], team: Team
) -> Progress:
    """Fill `state` in place. Only the leader has a `path`; the others learn it all from there."""
    progress = team.gather(_read(path, run, state) if path else Progress(run))[0]
    team.follow(state.values())
    return progress


def _read(path: Path, run: str, state: Mapping[str, Tensor]) -> Progress:
    if not path.exists():
        log.info("Nothing had been saved in %s, so training starts from the beginning.", path)
        return Progress(run)
    try:
        saved = safe_open(path, "pt")
        progress = msgspec.json.decode((saved.metadata() or {})["progress"], type=Progress)
    except (SafetensorError, KeyError, msgspec.DecodeError) as error:
        raise OnomaError(
            f"{path}: The checkpoint is damaged ({error}). Train without --resume."
        ) from None
    if progress.run != run:
        raise OnomaError(
            f"{path}: The checkpoint is from a run with other data, settings or seed. "
            "Repeat that run's command with --resume, or leave --resume out to start afresh."
        )
    for name, tensor in state.items():
        tensor.copy_(saved.get_tensor(name))
    reached = f"step {progress.step}" if progress.step else f"epoch {len(progress.history)}"
    log.info("Resuming after %s.", reached)
    return progress
