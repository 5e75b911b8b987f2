"""The state of a training run, kept in one file so that the run can be resumed."""

from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from onoma.arrays import Arrays
from onoma.decoding.selection import Scoring
from onoma.errors import OnomaError, log
from onoma.formats.files import open_output
from onoma.runtime.card import Epoch


class Progress(msgspec.Struct):
    run: str
    """A digest of data, settings and seed."""
    history: list[Epoch] = []
    best_epoch: int = 0
    best_f1: float | None = None
    scoring: Scoring = Scoring()


def write_checkpoint(path: Path, progress: Progress, state: Arrays) -> None:
    header = np.frombuffer(msgspec.json.encode(progress), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_output(path, binary=True) as file:
        file.write(safetensors.numpy.save({**state, "progress": header}))


def read_checkpoint(path: Path, run: str, state: Arrays) -> Progress:
    """Fill `state` in place."""
    if not path.exists():
        log.info("No epoch had been saved in %s, so training starts from the beginning.", path)
        return Progress(run)
    try:
        saved = safetensors.numpy.load_file(path)
        progress = msgspec.json.decode(saved["progress"].tobytes(), type=Progress)
    except (SafetensorError, KeyError, msgspec.DecodeError) as error:
        raise OnomaError(
            f"{path}: The checkpoint is damaged ({error}). Train without --resume."
        ) from None
    if progress.run != run:
        raise OnomaError(
            f"{path}: The checkpoint is from a run with other data, settings or seed. "
            "Repeat that run's command with --resume, or leave --resume out to start afresh."
        )
    for name, array in state.items():
        array[...] = saved[name].reshape(array.shape)
    log.info("Resuming after epoch %d.", len(progress.history))
    return progress
