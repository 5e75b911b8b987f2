"""Which parts make up a model, and how it is trained. A preset is a TOML file of these keys."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from onoma.errors import OnomaError

Size = Annotated[int, Meta(ge=1, le=8192)]
Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Table = Literal["chinese", "chinese-words", "english", "english-cased", "english-words"]

FEATURES = (
    *("token", "bigram", "shape", "capitalised", "prefix", "suffix", "short-suffix", "gap"),
    *("word-starting", "word-passing", "word-ending", "word-position", "word-class", "word"),
    *("entry-starting", "entry-passing", "entry-ending"),
)
_FEATURE = re.compile(r"([a-z-]+|column-\d+)(?:@([+-]\d))?")


def parse_feature(feature: str) -> tuple[str, int]:
    """A feature's name and the position it looks at: `token@-1` is the previous token."""
    match = _FEATURE.fullmatch(feature)
    if not match or not (match[1] in FEATURES or match[1].startswith("column-")):
        raise ValueError(f"Unknown feature `{feature}`; choose from {', '.join(FEATURES)}")
    return match[1], int(match[2] or 0)


class _Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class _Part(_Section, tag_field="kind", frozen=True):
    pass


class Lookup(_Part, tag="lookup", frozen=True):
    """The sum of a learned vector for each feature, and of projected pretrained vectors."""

    features: tuple[str, ...] = ()
    width: Size | None = None
    """With none, and no encoder, each feature has a weight for each tag: a linear model."""
    pretrained: tuple[Table, ...] = ()
    pretrained_width: Size = 128
    vector_width: Size | None = None
    """The width of the user's vectors. If it is set beforehand, another width is refused."""
    min_count: Count = 1
    """Rarer features are left out; a token itself never is."""
    forget: Annotated[float, Meta(ge=0)] = 0.0
    """In training, a feature seen n times is hidden with probability forget / (forget + n)."""
    feature_dropout: Share = 0.0
    vector_dropout: Share = 0.0

    def __post_init__(self) -> None:
        for feature in self.features:
            parse_feature(feature)


class Spelling(_Part, tag="spelling", frozen=True):
    """A convolution over a word's letters, max-pooled."""

    letter_width: Size = 30
    width: Size = 30


class Radicals(_Part, tag="radicals", frozen=True):
    """The last states of a BiLSTM over a character's components."""

    component_width: Size = 50
    hidden_width: Size = 25


class LanguageModel(_Part, tag="language-model", frozen=True):
    """The states of a pretrained Hugging Face transformer."""

    name: str = "auto"
    """On the Hub, or a folder. `auto` follows the language of the data."""
    n_layers: Size | None = None
    """Keeps only this many of the lowest layers."""
    frozen: bool = False
    """Learns a mix of the layers' states, which are computed once, and leaves the weights alone."""
    precision: Literal["auto", "int8", "float"] = "auto"
    """Of tagging. `auto` takes int8 unless that costs more than 0.2 points of dev F1."""
    width: Size | None = None
    """Filled in from the model."""


class NoEncoder(_Part, tag="none", frozen=True):
    pass


class Convolution(_Part, tag="convolution", frozen=True):
    """Residual convolutions over three tokens, one layer for each dilation."""

    dilations: Annotated[tuple[Size, ...], Meta(min_length=1)] = (1, 2, 4, 1)
    dropout: Share = 0.0
    start: Literal["standard", "fast"] | None = None
    """Begins from this preset's pretrained weights, if the network has that preset's shape."""


class Recurrent(_Part, tag="recurrent", frozen=True):
    cell: Literal["lstm", "gru", "rnn"] = "lstm"
    hidden_width: Size = 100
    """In each direction."""
    n_layers: Size = 1
    projection_width: Size | None = None
    """Adds a linear layer with tanh."""
    dropout: Share = 0.0


class Transformer(_Part, tag="transformer", frozen=True):
    n_layers: Size = 2
    n_heads: Size = 4
    hidden_width: Size = 256
    dropout: Share = 0.1


class Head(_Section, frozen=True):
    kind: Literal["auto", "crf", "softmax", "layers", "span"] = "auto"
    scheme: Literal["BIOES", "BIO"] = "BIOES"
    decoding: Literal["likeliest", "viterbi"] = "likeliest"
    """`likeliest` keeps each entity whose probability passes a threshold chosen on dev."""


class Training(_Section, frozen=True):
    method: Literal["gradient", "counts"] = "gradient"
    epochs: Count | None = None
    effort: Positive = 10.0
    """With `epochs` unset: the epochs for 100,000 tokens. Ten times the data gets half."""
    patience: Count | None = None
    """Stop after this many epochs without a better dev F1."""
    batch_tokens: Count = 800
    batch_sentences: Count | None = None
    """Takes the place of `batch_tokens`."""
    accumulation: Count = 1
    """A step takes this many batches, one after another."""
    learning_rate: Positive = 0.003
    language_model_learning_rate: Positive = 5e-5
    lookup_learning_rate: Positive = 0.03
    schedule: Literal["cycle", "constant"] = "cycle"
    warm_up: Annotated[float, Meta(gt=0, lt=1)] = 0.1
    """The share of a `cycle` over which the learning rates rise."""
    weight_decay: Annotated[float, Meta(ge=0)] = 0.0
    clip: Positive = 5.0
    dropout: Share = 0.0
    """On the embedders' joined output."""
    join: Share = 0.0
    """The share of sentences that run on into another, as they do in a long text."""
    swap: Share = 0.0
    """The share of entities that are replaced by another of their type, anew in each epoch."""


Embedder = Lookup | Spelling | Radicals | LanguageModel
Encoder = NoEncoder | Convolution | Recurrent | Transformer


class Config(_Section, kw_only=True, frozen=True):
    description: str = ""
    tokens: Literal["auto", "words", "parts", "characters", "characters-and-spaces"] = "auto"
    embedders: Annotated[tuple[Embedder, ...], Meta(min_length=1)]
    encoder: Encoder = NoEncoder()
    head: Head = Head()
    training: Training = Training()

    @property
    def is_linear(self) -> bool:
        """Whether the one embedder gives the tags' scores itself."""
        return any(isinstance(part, Lookup) and part.width is None for part in self.embedders)

    @property
    def language_model(self) -> LanguageModel | None:
        return next((part for part in self.embedders if isinstance(part, LanguageModel)), None)

    @property
    def width(self) -> int:
        """Of the embedders' outputs, side by side."""
        return sum(
            2 * part.hidden_width if isinstance(part, Radicals) else part.width or 0
            for part in self.embedders
        )

    def __post_init__(self) -> None:
        first = self.embedders[0]
        if self.is_linear and (len(self.embedders) > 1 or self.encoder != NoEncoder()):
            raise ValueError(
                "A `lookup` with no width scores tags directly, so it takes no encoder and no "
                "other embedder; give it a width"
            )
        if any(isinstance(part, LanguageModel) for part in self.embedders[1:]):
            raise ValueError("A `language-model` must be the first of the embedders")
        if isinstance(self.encoder, Transformer) and self.width % self.encoder.n_heads:
            raise ValueError(f"`n_heads` must divide the embedders' total width, {self.width}")
        countable = self.is_linear and isinstance(first, Lookup) and not first.pretrained
        if self.training.method == "counts" and not (
            countable and self.head.kind in ("crf", "layers")
        ):
            raise ValueError(
                "The method `counts` needs one lookup with no width or pretrained table, "
                "no encoder, and the head `crf` or `layers`"
            )


def preset_names() -> list[str]:
    folder = files("onoma") / "presets"
    return sorted(entry.name.removesuffix(".toml") for entry in folder.iterdir())


def preset_text(name: str) -> str:
    if name not in preset_names():
        raise OnomaError(f"Unknown preset {name!r}. Choose from {', '.join(preset_names())}.")
    return (files("onoma") / "presets" / f"{name}.toml").read_text("utf-8")


def load_preset(name: str) -> Config:
    return _parse(preset_text(name), name)


def load_config(path: str | Path) -> Config:
    """Read a TOML file. With `preset = "name"`, it gives only what differs from that preset."""
    try:
        return _parse(Path(path).read_text("utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise OnomaError(f"{path}: TOML files are UTF-8; save this one so.") from None
    except OSError as error:
        raise OnomaError(f"{path}: {error.strerror}.") from None


def _parse(text: str, path: str) -> Config:
    try:
        keys = tomllib.loads(text)
        if "preset" in keys:
            keys = _overlay(tomllib.loads(preset_text(str(keys.pop("preset")))), keys)
        return msgspec.convert(keys, Config)
    except tomllib.TOMLDecodeError as error:
        raise OnomaError(f"{path}: This is not valid TOML: {error}.") from None
    except (msgspec.ValidationError, OnomaError) as error:
        raise OnomaError(
            f"{path}:{_line_of(str(error), text)}: {str(error).rstrip('.')}. "
            "`onoma info standard` prints a file to start from."
        ) from None


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = base | changes
    for name in ("encoder", "head", "training"):
        old, new = base.get(name, {}), changes.get(name)
        # Another kind of encoder has other keys, so it starts afresh.
        if isinstance(new, dict) and (
            name != "encoder" or new.get("kind") in (None, old.get("kind"))
        ):
            merged[name] = old | new
    return merged


def _line_of(message: str, text: str) -> int:
    """The first line that holds a word that the message quotes, trying the most telling first."""
    lines = [line.partition("#")[0] for line in text.splitlines()]
    for quoted in re.findall(r"[`']([^`']+)[`']", message):
        word = re.sub(r"\[\d+\]", "", quoted).rpartition(".")[2]
        for number, line in enumerate(lines, 1):
            if re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", line):
                return number
    return 1
