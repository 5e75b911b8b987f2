"""A model with its rules and its knowledge base, as users hold it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, TypeVar

from onoma.decoding.decoder import Decoder
from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.features.featuriser import SEEN, Featuriser
from onoma.paths import StrPath
from onoma.recognizer.knowledge import Knowledge
from onoma.recognizer.pipeline import Pipeline
from onoma.runtime.card import Card, Epoch
from onoma.runtime.folder import Bundle, write_folder
from onoma.runtime.threads import all_cores, map_in_order

# One thread takes this much at a time. A much longer text is shared out window by window.
_CHUNK_CHARACTERS = 16_000
_CHUNK_TEXTS = 512

_Text = TypeVar("_Text", bound=str | Doc)


class Recognizer:
    """Finds entities. Threads may share one, and it can be sent to another process."""

    def __init__(self, bundle: Bundle | None, knowledge: Knowledge | None = None) -> None:
        """Without a `bundle`, the rules work alone."""
        self._bundle, self.knowledge = bundle, knowledge or Knowledge()
        self._pipeline = bundle and _pipeline(bundle)
        self._is_heavy = bool(bundle and bundle.card.config.language_model)
        self._rules = self.knowledge.rules(bundle.card.head if bundle else None)

    @property
    def bundle(self) -> Bundle:
        if self._bundle is None:
            raise OnomaError("These are rules alone, with no model to save, describe or continue.")
        return self._bundle

    @property
    def has_network(self) -> bool:
        return self._bundle is not None

    @property
    def card(self) -> Card:
        return self.bundle.card

    @property
    def labels(self) -> tuple[str, ...]:
        return self._rules.labels if self._rules else self.card.head.labels

    @property
    def history(self) -> tuple[Epoch, ...]:
        return self.card.history if self._bundle else ()

    def tag(self, text: str | Doc) -> Doc:
        """Tag one text, of any length."""
        if not isinstance(text, str | Doc):
            raise OnomaError(
                f"tag takes one string, not {type(text).__name__}. For many texts, use tag_many."
            )
        return self._tag([text], workers=all_cores() if self.is_long([text]) else 1)[0]

    def tag_many(self, texts: Iterable[str | Doc], workers: int | None = None) -> Iterator[Doc]:
        """Tag texts lazily and in order, on `workers` cores (by default, all).

        A `Doc` keeps all but its entities.
        """
        return self._stream(texts, workers, choose=True)

    def candidates(self, texts: Iterable[str | Doc], workers: int | None = None) -> Iterator[Doc]:
        """Like `tag_many`, but with every entity that the model thinks possible, and no rules."""
        return self._stream(texts, workers, choose=False)

    def has_seen(self, text: str) -> bool:
        """Whether the training data had an entity with just this text."""
        return fingerprint(text) in self._seen

    def save(self, folder: StrPath) -> None:
        """The folder holds the rules and the knowledge base too."""
        features = self.bundle.features | self.knowledge.arrays()
        write_folder(self.bundle._replace(features=features), Path(folder))

    def __reduce__(self) -> tuple[Any, ...]:
        return Recognizer, (self._bundle, self.knowledge)

    def __repr__(self) -> str:
        return f"<Recognizer of {', '.join(self.labels)}>"

    @cached_property
    def _seen(self) -> frozenset[int]:
        return frozenset(self._bundle.features[SEEN].tolist() if self._bundle else ())

    def _tag(self, texts: Sequence[str | Doc], *, workers: int, choose: bool = True) -> list[Doc]:
        if self._pipeline and not (self._rules and choose):
            docs = self._pipeline(texts, choose=choose, workers=workers)
        else:
            assert self._rules
            docs = self._rules.tag(
                texts, self._pipeline and partial(self._pipeline, workers=workers)
            )
        linker = self.knowledge.linker
        return list(map(linker, docs)) if linker and choose else docs

    def _stream(
        self, texts: Iterable[str | Doc], workers: int | None, *, choose: bool
    ) -> Iterator[Doc]:
        if isinstance(texts, str | bytes | Doc):
            raise OnomaError("tag_many takes many texts, but was given one. Use tag.")
        if workers is not None and workers < 1:
            raise OnomaError(f"workers must be at least 1, not {workers}.")
        cores = min(workers or all_cores(), all_cores())
        return chain.from_iterable(self._tagged_chunks(chunks(texts), cores, choose))

    def is_long(self, chunk: Sequence[str | Doc]) -> bool:
        """Whether the cores had better share this chunk than take one each."""
        return self._is_heavy or _size(chunk[-1]) > 4 * _CHUNK_CHARACTERS

    def _tagged_chunks(
        self, work: Iterator[list[str | Doc]], cores: int, choose: bool
    ) -> Iterator[list[Doc]]:
        for long, run in groupby(work, self.is_long):
            tag = partial(self._tag, choose=choose, workers=cores if long else 1)
            first = list(islice(run, 1 if long or cores == 1 else 2))
            yield from map_in_order(tag, chain(first, run), cores if len(first) == 2 else 1)  # noqa: B031


def _pipeline(bundle: Bundle) -> Pipeline:
    from onoma.runtime.session import Session  # Rules alone do not wait for ONNX Runtime.

    card = bundle.card
    return Pipeline(
        card,
        Featuriser(card.config, bundle.features),
        Session(bundle.network, bundle.weights),
        Decoder(card.head, bundle.weights),
    )


def fingerprint(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def _size(text: str | Doc) -> int:
    return len(text if isinstance(text, str) else text.text)


def chunks(texts: Iterable[_Text]) -> Iterator[list[_Text]]:
    """The texts in lists of a size that suits one worker."""
    chunk: list[_Text] = []
    size = 0
    for text in texts:
        if isinstance(text, str):
            size += len(text)
        elif isinstance(text, Doc):
            size += len(text.text)
        else:
            raise OnomaError(f"tag_many takes strings, but one of the texts is {text!r:.60}.")
        chunk.append(text)
        if size >= _CHUNK_CHARACTERS or len(chunk) == _CHUNK_TEXTS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
