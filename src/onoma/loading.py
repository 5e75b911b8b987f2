"""From the name of a model to a recognizer."""

from os import PathLike
from pathlib import Path

from onoma.recognizer import Recognizer
from onoma.runtime.folder import damaged, read_folder
from onoma.runtime.hub import converted_folder, is_foreign


def load(model: str | PathLike[str]) -> Recognizer:
    """Open a model folder, or a Hugging Face token-classification model by name or folder."""
    folder = model_folder(model)
    bundle = read_folder(folder)
    try:
        return Recognizer(bundle)
    except (KeyError, ValueError) as error:
        raise damaged(folder, f"its card does not fit its files: {error}") from None


def model_folder(model: str | PathLike[str]) -> Path:
    """Where a model's files are. A Hugging Face model is converted on first use."""
    if not is_foreign(model):
        return Path(model)
    folder = converted_folder(str(model))
    if not folder.exists():
        from onoma.nn.converting import convert

        convert(str(model), folder)
    return folder
