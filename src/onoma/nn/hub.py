"""The one place that opens Hugging Face models. No repository's own code is ever run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from onoma.arrays import Arrays
from onoma.errors import OnomaError, require_extra
from onoma.text.tokens import Tokens, script_shares

require_extra("transformers", "A pretrained transformer")

import transformers
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
from transformers.pytorch_utils import Conv1D

_MOST_POSITIONS = 512


def default_model(tokens: Tokens) -> str:
    """Chinese BERT reads the odd English word, but English BERT reads almost no Chinese."""
    han, letters = script_shares(tokens)
    if han >= 3 * letters:
        return "google-bert/bert-base-chinese"
    if han <= 0.02:
        return "google-bert/bert-base-cased"
    return "google-bert/bert-base-multilingual-cased"


class Opened(NamedTuple):
    model: Any
    tokenizer: Any


def open_model(name: str, task: str = "", n_layers: int | None = None) -> Opened:
    """`task` is what follows `AutoModelFor`. With none, the model is the bare encoder."""
    with _explained(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        _check_config(name, config, task, n_layers)
        config.num_hidden_layers = n_layers or config.num_hidden_layers
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        _check_tokenizer(name, tokenizer, config)
        model, report = getattr(transformers, _auto(task)).from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
        )
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if missing:
        raise OnomaError(
            f"{name}: The model has no trained weights for {missing[0]} and {len(missing) - 1} "
            f"more, which {_auto(task)} needs. Choose another model."
        )
    return Opened(model, tokenizer)


def describe(opened: Opened, *, by_last: bool) -> Arrays:
    """What `Pieces` needs in order to encode tokens, and `empty_model` to rebuild the model."""
    config, tokenizer = opened.model.config, opened.tokenizer
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    framed = backend.encode("a")
    inner = [at for at, special in enumerate(framed.special_tokens_mask) if not special]
    # RoBERTa and its like keep their first two positions for padding.
    positions = getattr(config, "max_position_embeddings", _MOST_POSITIONS) - 2
    settings = {key: value for key, value in config.to_dict().items() if key != "_name_or_path"}
    return {
        "tokenizer": np.frombuffer(backend.to_str().encode(), np.uint8),
        "architecture": np.frombuffer(json.dumps(settings, sort_keys=True).encode(), np.uint8),
        "opening": np.array(framed.ids[: inner[0]], np.int64),
        "closing": np.array(framed.ids[inner[-1] + 1 :], np.int64),
        "unknown": np.array([tokenizer.unk_token_id or 0]),
        "positions": np.array([min(positions, _MOST_POSITIONS)]),
        "by_last": np.array([by_last]),
    }


def empty_model(arrays: Arrays) -> Any:
    """The encoder that `describe` described, with weights that are yet to be filled in."""
    config = transformers.AutoConfig.for_model(**json.loads(arrays["architecture"].tobytes()))
    return bare(transformers.AutoModel.from_config(config, dtype=torch.float32))


def bare(model: Any) -> Any:
    """The encoder alone, with every product of matrices an `nn.Linear`."""
    model = model.base_model
    if hasattr(model, "pooler"):
        model.pooler = None
    model.config.use_cache = False
    for name, module in list(model.named_modules()):
        if isinstance(module, Conv1D):  # GPT-2's name for a transposed linear layer.
            linear = nn.Linear(module.nx, module.nf, device="meta")
            linear.weight, linear.bias = nn.Parameter(module.weight.T.contiguous()), module.bias
            model.set_submodule(name, linear)
    return model


def is_causal(model: nn.Module) -> bool:
    """Whether a piece sees only those before it, so that a word is known by its last."""
    return any(getattr(module, "is_causal", False) for module in model.modules())


def _auto(task: str) -> str:
    return f"AutoModelFor{task}" if task else "AutoModel"


def _check_config(name: str, config: Any, task: str, n_layers: int | None) -> None:
    kinds = config.architectures or []
    if task == "TokenClassification" and not any(kind.endswith(task) for kind in kinds):
        raise OnomaError(
            f"{name}: This is not a token-classification model, so it cannot tag. "
            f"To train it on your data: onoma train DATA --encoder {name} -o MODEL"
        )
    if task == "MaskedLM" and type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        raise OnomaError(
            f"{name}: A `{config.model_type}` is no masked language model, as BERT is."
        )
    if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
        raise OnomaError(f"{name}: A `{config.model_type}` is no encoder of text, such as BERT.")
    if (n_layers or 0) > config.num_hidden_layers:
        raise OnomaError(
            f"{name}: The model has {config.num_hidden_layers} layers, not {n_layers}."
        )


def _check_tokenizer(name: str, tokenizer: Any, config: Any) -> None:
    if not getattr(tokenizer, "is_fast", False):
        raise OnomaError(
            f"{name}: Its {type(tokenizer).__name__} gives no offsets and cannot be stored in a "
            "model folder. Choose a model that has a tokenizer.json."
        )
    # Given no vocabulary, transformers makes a tokenizer of the special tokens alone.
    if not len(tokenizer.all_special_ids) < len(tokenizer) <= config.vocab_size:
        raise OnomaError(
            f"{name}: The tokenizer has {len(tokenizer):,} pieces, but the model "
            f"{config.vocab_size:,}. Save the model's own tokenizer beside it."
        )


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' reports and bars. Downloads still show theirs."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, disable=True))
    try:
        yield
    finally:
        transformers.logging.set_tqdm_hook(hook)
        transformers.logging.set_verbosity(verbosity)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except OnomaError:
        raise
    except Exception as error:  # Damaged files fail in whichever library reads them.
        raise OnomaError(f"{name}: {_cause(name, error)}") from error


def _cause(name: str, error: BaseException) -> str:
    if "trust_remote_code" in str(error):
        return "The model needs code from its own repository, which Onoma never runs."
    if Path(name).is_dir() and not Path(name, "config.json").is_file():
        return "This folder has no config.json, so it is not a Hugging Face model."
    reason: BaseException | None = error
    while reason and not Path(name).is_dir():
        if isinstance(reason, LocalEntryNotFoundError):
            return (
                "There is no such folder, and the Hugging Face Hub cannot be reached or refuses. "
                "Check the name and the network, or give the folder of a downloaded model."
            )
        if isinstance(reason, HfHubHTTPError | HFValidationError):
            return (
                "There is no such folder, and no such model on the Hugging Face Hub. "
                "Check the name; a private model needs `hf auth login`."
            )
        reason = reason.__cause__ or reason.__context__
    return f"The model cannot be opened: {(str(error).strip() or repr(error)).splitlines()[0]}"
