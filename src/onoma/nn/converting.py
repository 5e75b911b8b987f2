"""A Hugging Face token-classification model as a model folder."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from onoma.errors import OnomaError, log, require_extra

require_extra("transformers", "Converting a Hugging Face model")

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from onoma.arrays import Arrays, under, within
from onoma.config import Head, LanguageModel, load_preset
from onoma.decoding.plan import HeadPlan, Layer
from onoma.features.featuriser import SEEN, Featuriser
from onoma.features.pieces import MARGIN, Pieces
from onoma.nn import hub
from onoma.nn.export import check_export, export_checked
from onoma.nn.network import Network
from onoma.runtime.card import Card
from onoma.runtime.folder import Bundle, check_destination, write_folder
from onoma.schemes import OUTSIDE, UnknownTagError, decode, split_tag
from onoma.text.tokens import Reading, tokenise
from onoma.text.windows import Sequences, segments

# Shows the range of the model's values, and how it spells the start of an entity.
_PROBE = (
    "On 3 March 2019, Angela Merkel flew from Berlin to New York to address the United Nations.",
    "Shares of Toyota Motor Corp. fell 4.2% in Tokyo, said Maria Santos, a Brazilian analyst.",
    "the patient was given 20 mg of aspirin for chest pain; call 555-0142 or write to us!",
    "Liverpool beat Real Madrid in the Champions League, and Paris was quiet.",
    "2021年5月，王小明从北京大学毕业，到上海的中国人民银行工作。",
    "张伟说：“我昨天在广州看了电影，花了80元。”",
)
_SAME_AS = {"M": "I", "L": "E", "U": "S", "W": "S"}
_NO_TAG = re.compile(r"\[.*\]|<.*>|X|PAD")
"""What some models give to special or later pieces."""
_NEVER = -1e4


def convert(name: str, folder: Path) -> None:
    check_destination(folder)
    opened = hub.open_model(name, "TokenClassification")
    log.info("Converting %s. This is done once, and kept in %s.", name, folder)
    model, arrays = opened.model, hub.describe(opened, by_last=False)
    names = [model.config.id2label.get(number, "") for number in range(model.config.num_labels)]
    if not all(names) or names[0] == "LABEL_0":
        raise OnomaError(f"{name}: Its config.json must name the tags in `id2label`, from 0 on.")
    tokens = tokenise(_PROBE, "words")
    probe = Sequences(tokens.characters, tokens.table, segments(tokens, across_lines=False))
    logits = _logits(name, model, Pieces(arrays)(probe))
    columns = _columns(names, logits.argmax(dim=1).tolist())
    labels = tuple(sorted({label for _, label in columns if label}))
    head = Head(scheme="BIOES" if any(letter == "E" for letter, _ in columns) else "BIO")
    plan = HeadPlan("crf", head.scheme, True, labels, (Layer(tuple(range(len(labels)))),))
    part = LanguageModel(name=name, width=model.classifier.in_features)
    config = replace(load_preset("bert"), embedders=(part,), head=head)
    featuriser = Featuriser(config, under("0", arrays) | {SEEN: np.zeros(0, np.uint32)})
    encoder = hub.bare(model)
    check_export(name, encoder)
    network = Network(config, featuriser, plan, encoder)
    _copy_head(model.classifier, columns, within(network.arrays(), "head"), plan)
    reading = Reading(unit="words", margin=MARGIN, across_lines=False)
    card = Card(onoma=version("onoma"), recipe=config, config=config, reading=reading, head=plan)
    write_folder(
        Bundle(card, *export_checked(network, featuriser(probe)), featuriser.arrays), folder
    )


@torch.no_grad()
def _logits(name: str, model: nn.Module, probe: Arrays) -> Tensor:
    """The model's own scores for each token, which must be a linear function of its states."""
    pieces = torch.from_numpy(probe["pieces"])
    mask = torch.arange(pieces.shape[1]) < torch.from_numpy(probe["lengths"])[:, None]
    logits: Tensor = model(pieces, attention_mask=mask).logits
    states = model.get_submodule(str(model.base_model_prefix))(pieces, attention_mask=mask)[0]
    head = getattr(model, "classifier", None)
    if not (isinstance(head, nn.Linear) and torch.allclose(head(states), logits, atol=1e-3)):
        raise OnomaError(
            f"{name}: Only a model whose head is one linear layer can be converted. "
            "Its encoder can still be trained on your data, with `onoma train --encoder`."
        )
    return logits.flatten(0, 1)[probe["cells"]]


def _columns(names: Sequence[str], best: Sequence[int]) -> dict[tuple[str, str], int]:
    """The model's column for each letter and label.

    Where its scheme lacks a letter, another's column serves. One with plain tags and no O, as for
    parts of speech, gives each token an entity.
    """
    tags = [_tag(name, "I" if OUTSIDE in names else "B") for name in names]
    columns = {
        tag: n for n, tag in enumerate(tags) if not _NO_TAG.fullmatch(names[n]) or tag[0] == "B"
    }
    letters = {letter for letter, _ in columns}
    spelled = [
        f"{letter}-{label}" if label else letter for letter, label in map(tags.__getitem__, best)
    ]
    starts = [spelled[start][0] for start, _, label in decode(spelled) if ("I", label) in columns]
    # IOB1 has the letters of BIO, and shows only in how the model starts many entities.
    is_iob1 = not letters & {"E", "S"} and starts.count("I") >= 5 + 4 * starts.count("B")
    stand_ins = {"B": "I"}
    if letters & {"E", "S"}:
        stand_ins |= {"E": "I"} if "E" not in letters else {}
        stand_ins |= {"S": "B" if "B" in letters else "E"} if "S" not in letters else {}
    for (letter, label), column in list(columns.items()):
        for missing, other in stand_ins.items():
            if letter == other and (is_iob1 or (missing, label) not in columns):
                columns[missing, label] = column
    return columns


def _tag(name: str, plain: str) -> tuple[str, str]:
    try:
        letter, label = (OUTSIDE, "") if name == OUTSIDE else split_tag(name)
    except UnknownTagError:
        return plain, name
    return _SAME_AS.get(letter, letter), label


def _copy_head(
    source: nn.Linear, columns: dict[tuple[str, str], int], head: Arrays, plan: HeadPlan
) -> None:
    tags, _ = next(plan.tag_sets())
    head["output.weight"][...], head["output.bias"][...] = 0, _NEVER
    for row, (letter, number) in enumerate(tags.tags):
        label = plan.labels[number] if number >= 0 else ""
        if (column := columns.get((letter, label))) is not None:
            head["output.weight"][row] = source.weight[column].detach()
            head["output.bias"][row] = 0 if source.bias is None else source.bias[column].item()
        if plan.scheme == "BIO" and letter == "B" and column == columns.get(("I", label)):
            head["transitions.0"][np.flatnonzero(tags.labels == number), row] = _NEVER
