"""Named-entity recognition for Chinese and English.

Each name is imported on first use, so that reading a file does not wait for ONNX Runtime and
tagging does not need PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError, require_extra

if TYPE_CHECKING:
    from onoma.evaluation import evaluate, score
    from onoma.formats import read, write
    from onoma.loading import load
    from onoma.recognizer import Recognizer
    from onoma.suggesting import suggest
    from onoma.training import train
    from onoma.training.distilling import distill
    from onoma.training.pretraining import pretrain

__all__ = [
    "Doc",
    "Entity",
    "OnomaError",
    "Recognizer",
    "distill",
    "evaluate",
    "load",
    "pretrain",
    "read",
    "score",
    "suggest",
    "train",
    "write",
]

_HOMES = {
    "Recognizer": "recognizer",
    "distill": "training.distilling",
    "evaluate": "evaluation",
    "load": "loading",
    "pretrain": "training.pretraining",
    "read": "formats",
    "score": "evaluation",
    "suggest": "suggesting",
    "train": "training",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    if name == "pretrain":  # Its package would ask for the lesser extra, `train`.
        require_extra("transformers", "Pretraining")
    return getattr(import_module(f"onoma.{_HOMES[name]}"), name)


def _repr_html(doc: Doc) -> str:
    from onoma.formats.highlight import notebook_html

    return notebook_html(doc)


# Attached here because `doc` lies below the layer that draws it.
Doc._repr_html_ = _repr_html  # type: ignore[attr-defined]
