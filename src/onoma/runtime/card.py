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
    config: Config
    reading: Reading
    head: HeadPlan
    scoring: Scoring = Scoring()
    seed: int = 0
    n_documents: int = 0
    n_entities: int = 0
    dev_f1: float | None = None
    history: tuple[Epoch, ...] = ()
    files: dict[str, str] = {}
    """The name of each of the folder's other files, by its job."""
