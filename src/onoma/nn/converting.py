"""A Hugging Face token-classification model as a model folder."""

from pathlib import Path

from onoma.errors import OnomaError


def convert(name: str, folder: Path) -> None:
    raise OnomaError(f"{name}: There is no such model folder. `onoma train` makes one.")
