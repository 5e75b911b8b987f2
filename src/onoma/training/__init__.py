"""Training a model. This needs the `train` extra."""

from onoma.errors import require_extra

require_extra("train", "Training")

from onoma.training.run import train

__all__ = ["train"]
