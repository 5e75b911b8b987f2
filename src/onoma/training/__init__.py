"""Training a model. This needs the `train` extra."""

from importlib.util import find_spec

from onoma.errors import MissingExtraError

if not (find_spec("torch") and find_spec("onnx")):
    raise MissingExtraError.for_extra("train", "Training")

from onoma.training.run import train

__all__ = ["train"]
