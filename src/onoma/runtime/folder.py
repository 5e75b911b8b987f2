"""Reading and writing a model folder.

Every file but the card has its checksum in its name, and the card lists those names. So replacing
the card switches the folder from one whole model to another in a single step, and damage shows.
"""

import os
import re
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec
import safetensors.numpy

from onoma.arrays import Arrays
from onoma.errors import OnomaError
from onoma.runtime.card import FORMAT_VERSION, Card

CARD = "onoma.json"
CHECKPOINT = ".checkpoint"
_FILES = {"network": "onnx", "weights": "safetensors", "features": "safetensors"}
_OWN_FILE = re.compile(rf"({'|'.join(_FILES)})-[0-9a-f]{{8}}\.(onnx|safetensors)")


class Bundle(NamedTuple):
    """A model folder's contents."""

    card: Card
    network: bytes
    """An ONNX graph that names its weights but does not hold them."""
    weights: Arrays
    features: Arrays


class _Version(msgspec.Struct):
    format: int


def read_card(folder: Path) -> Card:
    if not folder.exists():
        raise OnomaError(f"{folder}: There is no such model folder. `onoma train` makes one.")
    if not (folder / CARD).is_file():
        raise OnomaError(f"{folder}: This is not a model folder; it has no {CARD}.")
    data = (folder / CARD).read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Version).format
        if version > FORMAT_VERSION:
            raise OnomaError(
                f"{folder}: The model has format version {version}, from a newer Onoma; this one "
                f"reads up to version {FORMAT_VERSION}. Upgrade Onoma."
            )
        card = msgspec.json.decode(data, type=Card)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(folder / CARD, str(error)) from None
    if card.checksum != _checksum(data):
        raise damaged(folder / CARD, "more than its labels' names and its scoring has been edited")
    return card


def _checksum(card: bytes) -> int:
    """Taken from the keys as stored, so that it outlasts keys that later releases add."""
    keys = msgspec.json.decode(card)
    head = keys["head"] | {"labels": len(keys["head"]["labels"])}
    return zlib.crc32(msgspec.json.encode([keys["config"], keys["reading"], head], order="sorted"))


def read_folder(folder: Path) -> Bundle:
    card = read_card(folder)
    contents = {}
    for job in _FILES:
        name = card.files.get(job, job)
        if not (_OWN_FILE.fullmatch(name) and (folder / name).is_file()):
            raise damaged(folder / name, "the file is missing")
        contents[job] = (folder / name).read_bytes()
        if name != _name(job, contents[job]):
            raise damaged(folder / name, "its checksum does not match")
    weights, features = (safetensors.numpy.load(contents[job]) for job in ("weights", "features"))
    return Bundle(card, contents["network"], weights, features)


def damaged(path: Path, fault: str) -> OnomaError:
    return OnomaError(f"{path}: The model is damaged ({fault}). Copy it afresh, or train it again.")


def check_destination(folder: Path) -> None:
    """Refuse a path that holds anything but a model, or that cannot be written."""
    names = {path.name for path in folder.iterdir()} - {CHECKPOINT} if folder.is_dir() else set()
    is_model = CARD in names and any(map(_OWN_FILE.fullmatch, names))
    if folder.exists() and not is_model and (names or not folder.is_dir()):
        raise OnomaError(
            f"{folder}: This exists and is not a model folder, so it is left as it is. "
            "Choose a new name."
        )
    check_writable(folder)


def check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise OnomaError(f"{folder}: {nearest} is not a folder that can be written to.")


def checkpoint_path(folder: Path) -> Path:
    """Beside the model; or inside it, if it is the only place that can be written to."""
    folder = folder.resolve()
    if folder.is_dir() and not os.access(folder.parent, os.W_OK):
        return folder / CHECKPOINT
    return Path(f"{folder}{CHECKPOINT}")


def write_folder(bundle: Bundle, folder: Path) -> None:
    """Write a new model, or replace one. Files that the user added to the folder stay."""
    check_destination(folder)
    contents = {
        "network": bundle.network,
        "weights": safetensors.numpy.save(bundle.weights),
        "features": safetensors.numpy.save(bundle.features),
    }
    names = {job: _name(job, data) for job, data in contents.items()}
    checksum = _checksum(msgspec.json.encode(bundle.card))
    card = msgspec.json.encode(msgspec.structs.replace(bundle.card, files=names, checksum=checksum))
    files = {names[job]: data for job, data in contents.items()}
    files[CARD] = msgspec.json.format(card) + b"\n"
    folder.parent.mkdir(parents=True, exist_ok=True)
    beside = folder if folder.exists() else folder.parent
    with tempfile.TemporaryDirectory(prefix=".onoma-", dir=beside) as scratch:
        staged = Path(scratch, "model")
        staged.mkdir()
        for name, data in files.items():
            with (staged / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        if folder.exists():
            for name in files:  # The card is last.
                (staged / name).replace(folder / name)
        else:
            staged.rename(folder)
    for path in folder.iterdir():
        if _OWN_FILE.fullmatch(path.name) and path.name not in files:
            path.unlink()


def _name(job: str, data: bytes) -> str:
    return f"{job}-{zlib.crc32(data):08x}.{_FILES[job]}"
