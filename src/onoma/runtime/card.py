"""What a model folder's onoma.json says."""

import msgspec

from onoma.config import Config
from onoma.decoding.plan import HeadPlan
from onoma.decoding.selection import Scoring
from onoma.text.tokens import Reading

FORMAT_VERSION = 1


class Epoch(msgspec.Struct, frozen=True):
    epoch: int
    loss: float
    """The mean for a token."""
    dev_f1: float | None
    seconds: float
    """Since training began."""


class Card(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    onoma: str
    """The version that trained the model."""
    recipe: Config
    """As the user gave it, which is where `--from` starts."""
    config: Config
    """Fitted to the data's languages and columns, and to the command line."""
    reading: Reading
    head: HeadPlan
    scoring: Scoring = Scoring()
    seed: int = 0
    n_documents: int = 0
    n_entities: int = 0
    dev_f1: float | None = None
    history: tuple[Epoch, ...] = ()
    checksum: int = 0
    """Of all that must agree with the weights. Labels may be renamed, and `scoring` edited."""
    files: dict[str, str] = {}
    """The name of each of the folder's other files, by its job."""
