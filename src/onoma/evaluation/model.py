"""What evaluation asks of a model. `Recognizer` is one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from onoma.doc import Doc


class Model(Protocol):
    @property
    def labels(self) -> Sequence[str]: ...

    def tag_many(self, docs: Iterable[Doc], /, workers: int | None = None) -> Iterator[Doc]: ...

    def candidates(self, docs: Iterable[Doc], /) -> Iterator[Doc]: ...

    def has_seen(self, text: str, /) -> bool: ...
