"""`onoma info`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from onoma.config import Embedder, LanguageModel, Lookup, load_preset, preset_names, preset_text
from onoma.errors import OnomaError
from onoma.formats.output import open_output
from onoma.packs import NAMES

if TYPE_CHECKING:
    from onoma.recognizer.knowledge import Knowledge


@click.command("info")
@click.argument("name", metavar="[MODEL | PRESET]", required=False)
@click.option("--preset", help="Print this preset, even if a folder has its name.")
@click.option("--json", "as_json", is_flag=True, help="Print as JSON.")
def command(name: str | None, preset: str | None, as_json: bool) -> None:
    """List the presets, print one as a starting file for --config, or describe a model."""
    if preset or (name in preset_names() and not Path(name).is_dir()):
        chosen = preset or str(name)
        text = _json(load_preset(chosen)) if as_json else preset_text(chosen)
    elif name is None:
        presets = {name: load_preset(name).description for name in preset_names()}
        text = _json(presets) if as_json else _aligned(presets)
    else:
        text = _model(name, as_json)
    with open_output(None) as output:
        output.write(text)


def _model(name: str, as_json: bool) -> str:
    from onoma.loading import load
    from onoma.runtime.hub import is_foreign

    if not (name in NAMES or Path(name).exists() or is_foreign(name)):
        raise OnomaError(
            f"{name}: There is no such model folder or preset. The built-in models are "
            f"{', '.join(NAMES)}, and the presets {', '.join(preset_names())}."
        )
    model = load(name)
    card, network, weights, features = model.bundle
    knowledge = _knowledge(model.knowledge)
    if as_json:
        known = {key.lower().replace(" ", "_"): value for key, value in knowledge.items()}
        return _json({"labels": model.labels, **known, **msgspec.to_builtins(card)})
    int8 = any(array.dtype == "int8" for array in weights.values())
    embedders = [_embedder(part, int8) for part in card.config.embedders]
    size = len(network) + sum(array.nbytes for array in (*weights.values(), *features.values()))
    decoding = (
        "Viterbi" if card.head.viterbi else f"scores from {card.scoring.contiguous.threshold:.2f}"
    )
    return _aligned(
        {
            "Labels": ", ".join(model.labels),
            **knowledge,
            "Tokens": card.reading.unit,
            "Embedders": "; ".join(embedders),
            "Encoder": str(card.config.encoder.__struct_config__.tag),
            "Head": f"{card.head.kind}, {len(card.head.layers)} layer(s), {decoding}",
            "Trained on": f"{card.n_documents:,} documents with {card.n_entities:,} entities, "
            f"for {len(card.history)} epochs, with seed {card.seed}",
            "Dev F1": "not measured" if card.dev_f1 is None else f"{100 * card.dev_f1:.2f}",
            "Size": f"{size / 1e6:.1f} MB",
            "Format": f"version {card.format}, written by Onoma {card.onoma}",
        }
    )


def _knowledge(knowledge: "Knowledge") -> dict[str, str]:
    book, pack, linker = knowledge
    rows = {"Pack": f"{pack.name}: {pack.description}"} if pack else {}
    if book:
        n_entries = sum(len(entries.texts) for rule in book.rules for entries in rule.entries)
        rows["Rules"] = f"{len(book.rules) + len(book.contexts):,}, with {n_entries:,} entries"
    if linker:
        rows["Knowledge base"] = f"{len(linker.base.ids):,} entries"
    return rows


def _embedder(part: Embedder, int8: bool) -> str:
    if isinstance(part, Lookup):
        return ", ".join([*part.features, *part.pretrained, *["vectors"] * bool(part.vector_width)])
    if isinstance(part, LanguageModel):
        layers = [f"lowest {part.n_layers} layers"] * bool(part.n_layers)
        return ", ".join(
            [part.name, *layers, *["frozen"] * part.frozen, "int8" if int8 else "float"]
        )
    return str(part.__struct_config__.tag)


def _aligned(rows: dict[str, str]) -> str:
    width = max(map(len, rows)) + 2
    return "".join(f"{name:{width}}{value}\n" for name, value in rows.items())


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"
