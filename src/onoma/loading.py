"""From the name of a model to a recognizer."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from onoma.errors import OnomaError
from onoma.packs import NAMES, find
from onoma.paths import StrPath, path_list
from onoma.recognizer import Recognizer
from onoma.recognizer.knowledge import Knowledge, split_stored
from onoma.runtime.folder import CARD, damaged, read_folder
from onoma.runtime.hub import converted_folder, is_foreign

if TYPE_CHECKING:
    from onoma.rules import Pack


NONE = "none"
"""In place of a model: rules alone."""


def load(
    model: StrPath | None,
    *,
    rules: StrPath | Sequence[StrPath] | None = None,
    kb: StrPath | None = None,
) -> Recognizer:
    """Open a model folder, a built-in pack, a Hugging Face token-classification model, or `none`.

    `rules` add to any that the model has, and win ties with them. `kb` replaces any that it has.
    """
    pack = find(str(model)) if _is_built_in(model, NAMES) else None
    if model is None or _is_built_in(model, [NONE]):
        folder = None
    else:
        folder = pack.model if pack else model_folder(model)
    bundle, knowledge = split_stored(read_folder(folder)) if folder else (None, Knowledge())
    if knowledge.book and knowledge.book.pack and not pack:
        knowledge = knowledge._replace(pack=_stored_pack(knowledge.book.pack, model))
    paths = path_list(rules)
    if pack:
        knowledge = knowledge._replace(pack=pack).with_rules([pack.rules])
    knowledge = knowledge.with_rules(paths).with_kb(kb, find_names=not (bundle or paths or pack))
    if not (bundle or knowledge.book):
        raise OnomaError("`none` stands for no model, so it needs --rules or --kb.")
    try:
        recognizer = Recognizer(bundle, knowledge)
    except (KeyError, ValueError) as error:
        if isinstance(error, OnomaError) or folder is None:
            raise
        raise damaged(folder, f"its card does not fit its files: {error}") from None
    if kb is not None and knowledge.linker:
        knowledge.linker.check_types(recognizer.labels, kb)
    return recognizer


def _is_built_in(model: StrPath | None, names: Sequence[str]) -> bool:
    """A model folder of the same name comes first."""
    return isinstance(model, str) and model in names and not Path(model, CARD).exists()


def _stored_pack(name: str, model: StrPath | None) -> "Pack":
    if name not in NAMES:
        raise OnomaError(
            f"{model}: The model builds on {name}, which this Onoma lacks. Upgrade it."
        )
    return find(name)


def model_folder(model: StrPath) -> Path:
    """Where a model's files are. A Hugging Face model is converted on first use."""
    if not is_foreign(model):
        return Path(model)
    folder = converted_folder(str(model))
    if not folder.exists():
        from onoma.nn.converting import convert

        convert(str(model), folder)
    return folder
