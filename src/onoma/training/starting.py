"""The pretrained weights that a preset starts from; scripts/build_starts.py makes them."""

from typing import NamedTuple

from msgspec.structs import replace

from onoma.arrays import Arrays
from onoma.config import Config, Convolution, Lookup, load_preset
from onoma.errors import log
from onoma.features.builtin import builtin_table
from onoma.nn.network import Network
from onoma.text.tokens import Tokens, script_shares

# The English weights had the better teacher, and so have more to lose to large steps.
_PACES = {"chinese": 0.75, "english": 0.25}
# The head is all that is random, and its first errors would disturb the rest.
_HEAD_SCALE = 0.1


class Start(NamedTuple):
    arrays: Arrays
    """The `keys` of the table's first rows, and weights by their names in a network."""
    pace: float
    """The largest share of `learning_rate` that the dense weights may take."""

    def load_into(self, network: Network) -> None:
        """The table's other rows, and the projections of other vectors, stay as they are."""
        weights = network.arrays()
        weights["head.output.weight"] *= _HEAD_SCALE
        for name in self.arrays.keys() & weights.keys():
            weights[name][: len(self.arrays[name])] = self.arrays[name]


def choose_start(config: Config, tokens: Tokens) -> tuple[Config, Start | None]:
    """That of the data's main language. If it does not fit, the configuration loses `start`."""
    encoder = config.encoder
    if not (isinstance(encoder, Convolution) and encoder.start):
        return config, None
    han, latin = script_shares(tokens)
    language = "chinese" if han > latin else "english"
    if _shape(config, language) != _shape(load_preset(encoder.start), language):
        log.info("The network's shape is not that of `%s`, so it starts afresh.", encoder.start)
        return replace(config, encoder=replace(encoder, start=None)), None
    return config, Start(builtin_table(f"{encoder.start}-{language}"), _PACES[language])


def _shape(config: Config, language: str) -> object:
    part, encoder = config.embedders[0], config.encoder
    if not (isinstance(part, Lookup) and part.features and isinstance(encoder, Convolution)):
        return None
    tables = {name for name in part.pretrained if name.startswith(language)}
    return config.width, part.width, part.pretrained_width, tables, encoder.dilations
