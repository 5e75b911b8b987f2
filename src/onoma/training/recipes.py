"""From the options of a run to its configuration."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from onoma.arrays import Arrays, under, within
from onoma.config import Config, LanguageModel, Lookup, load_config, load_preset
from onoma.errors import OnomaError, log
from onoma.nn.export import check_export
from onoma.paths import StrPath
from onoma.recognizer import Recognizer
from onoma.text.tokens import Tokens


def choose_recipe(
    preset: str | None,
    config: StrPath | Config | None,
    vectors: StrPath | None,
    encoder: StrPath | None,
    parent: Recognizer | None,
) -> Config:
    if preset and config:
        raise OnomaError(
            f'Give a preset or a configuration, not both. The file can say: preset = "{preset}"'
        )
    if parent:
        if preset or config or vectors or encoder:
            raise OnomaError(
                "A model that is continued keeps its own parts, so --from goes without --preset, "
                "--config, --vectors and --encoder."
            )
        if parent.card.config.training.method == "counts":
            raise OnomaError("A model made by counting cannot be continued; train on all the data.")
        return parent.card.recipe
    if isinstance(config, Config):
        recipe = config
    elif config:
        recipe = load_config(Path(config))
    else:
        recipe = load_preset(preset or ("bert" if encoder else "standard"))
    takes_vectors = any(isinstance(part, Lookup) for part in recipe.embedders)
    if vectors and (recipe.training.method == "counts" or not takes_vectors):
        raise OnomaError("--vectors needs a `lookup` embedder that is trained by gradient.")
    if encoder and not recipe.language_model:
        raise OnomaError("--encoder needs a `language-model` embedder, as in the preset `bert`.")
    return _with(recipe, name=str(encoder)) if encoder else recipe


def with_language_model(
    config: Config, tokens: Tokens, known: Arrays
) -> tuple[Config, Arrays, Any]:
    """Open the encoder that `config` names, or rebuild that of a parent's `known` features."""
    from onoma.nn import hub

    part = config.embedders[0]
    assert isinstance(part, LanguageModel)
    if known:
        model = hub.empty_model(within(known, "0"))
    else:
        name = hub.default_model(tokens) if part.name == "auto" else part.name
        config = _with(config, name=name)
        log.info("Encoder: %s.", name)
        opened = hub.open_model(name, n_layers=part.n_layers)
        known = under("0", hub.describe(opened, by_last=hub.is_causal(opened.model)))
        model = hub.bare(opened.model)
        check_export(name, model)
    if part.frozen:  # Each changed sentence would have to be computed anew.
        config = replace(config, training=replace(config.training, swap=0.0, join=0.0))
    try:
        return _with(config, width=model.config.hidden_size), known, model
    except ValueError as error:
        raise OnomaError(f"{error}.") from None


def _with(config: Config, **changes: object) -> Config:
    first, *others = config.embedders
    return replace(config, embedders=(replace(first, **changes), *others))
