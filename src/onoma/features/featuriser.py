"""All the inputs of a network, made the same way in training and in tagging."""

from onoma.arrays import Arrays, under, within
from onoma.config import Config, Embedder, LanguageModel, Lookup
from onoma.features.dictionary import DICTIONARY, Dictionary
from onoma.features.hashing import Vocabulary
from onoma.features.keys import FeatureKeys
from onoma.features.layout import layout
from onoma.features.lexicon import Lexicon
from onoma.features.parts import Parts
from onoma.features.pieces import Pieces
from onoma.features.vectors import Vectors
from onoma.features.words import CHINESE_WORDS, WordVectors
from onoma.text.windows import Sequences

USER_VECTORS = "vectors"
SEEN = "seen"
"""Among a model's features: the hashes of its training entities, never their text."""


class LookupInputs:
    def __init__(
        self, config: Lookup, arrays: Arrays, lexicon: Lexicon | None, entries: Dictionary | None
    ) -> None:
        self.keys = FeatureKeys(config.features, lexicon, entries)
        self.vocabulary = Vocabulary(arrays["keys"])
        self._has_features = bool(config.features)
        self.vectors: dict[str, Vectors | WordVectors] = {}
        for name in [*config.pretrained, *([USER_VECTORS] if config.vector_width else [])]:
            own = within(arrays, name)
            self.vectors[name] = (
                WordVectors(own, lexicon) if lexicon and name == CHINESE_WORDS else Vectors(own)
            )

    def __call__(self, batch: Sequences) -> Arrays:
        inputs: Arrays = {name: table.look_up(batch) for name, table in self.vectors.items()}
        if self._has_features:
            inputs["rows"] = self.vocabulary.rows(self.keys(batch))
        return inputs


def _inputs(
    part: Embedder, arrays: Arrays, lexicon: Lexicon | None, entries: Dictionary | None
) -> LookupInputs | Parts | Pieces:
    if isinstance(part, Lookup):
        return LookupInputs(part, arrays, lexicon, entries)
    return Pieces(arrays) if isinstance(part, LanguageModel) else Parts(arrays)


class Featuriser:
    """Its whole state is `arrays`, whose names start with the number of their embedder."""

    def __init__(self, config: Config, arrays: Arrays) -> None:
        self.arrays = arrays
        self._encoder = config.encoder
        lexicon = Lexicon(within(arrays, "lexicon")) if "lexicon.keys" in arrays else None
        entries = Dictionary(own) if (own := within(arrays, DICTIONARY)) else None
        self.embedders = [
            _inputs(part, within(arrays, str(number)), lexicon, entries)
            for number, part in enumerate(config.embedders)
        ]

    def __call__(self, batch: Sequences) -> Arrays:
        inputs = layout(self._encoder, batch.offsets)
        for number, embedder in enumerate(self.embedders):
            inputs |= under(str(number), embedder(batch))
        return inputs
