"""What a recognizer knows besides its network: rules and a knowledge base.

Their modules are imported on first use, so that a plain model does not wait for them.
"""

import zlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from onoma.arrays import Arrays
from onoma.decoding.plan import HeadPlan
from onoma.paths import StrPath
from onoma.runtime.folder import Bundle

if TYPE_CHECKING:
    from onoma.linking import Linker
    from onoma.rules import Pack, Rules
    from onoma.rules.book import Book

# Among a model's features, as compressed JSON.
_RULES, _KB = "stored.rules", "stored.kb"


class Knowledge(NamedTuple):
    book: "Book | None" = None
    pack: "Pack | None" = None
    linker: "Linker | None" = None

    def with_rules(self, paths: Sequence[StrPath]) -> "Knowledge":
        """Earlier files win ties, and all win them with the rules that were here."""
        book = self.book
        for path in reversed(paths):
            from onoma.rules.reading import read_book

            added = read_book(path, self.pack)
            book = added.over(book) if book else added
        return self._replace(book=book)

    def with_kb(self, path: StrPath | None, *, find_names: bool) -> "Knowledge":
        """With `find_names`, the knowledge base serves as a dictionary too."""
        if path is None:
            return self
        from onoma.linking import Linker, read_base
        from onoma.rules.book import ANY, Book, Entries, Options, Rule

        base = read_base(path)
        rules = []
        if find_names:
            entries = tuple(Entries(*pair) for pair in base.names_by_types().items())
            options = Options(ignore_width=True)
            rules = [Rule(PurePath(path).name, str(path), options, entries=entries)]
        own = Book(tuple(rules), short_forms=(ANY,))
        if self.book:  # Rules that say which labels have short forms keep the say.
            own = self.book if self.book.short_forms else self.book.over(own)
        return self._replace(book=own, linker=Linker(base))

    def rules(self, head: HeadPlan | None) -> "Rules | None":
        if self.book is None:
            return None
        from onoma.rules import Rules

        nested = head is not None and head.kind in ("layers", "span")
        return Rules(self.book, self.pack, head.labels if head else (), nested)

    def arrays(self) -> Arrays:
        """For `split_stored` to find."""
        stored: dict[str, object] = {}
        if self.book:
            rules = (replace(rule, place=PurePath(rule.place).name) for rule in self.book.rules)
            stored[_RULES] = replace(self.book, rules=tuple(rules))
        if self.linker:
            stored[_KB] = self.linker.base
        return {
            name: np.frombuffer(zlib.compress(msgspec.json.encode(value), 3), np.uint8)
            for name, value in stored.items()
        }


def split_stored(bundle: Bundle) -> tuple[Bundle, Knowledge]:
    """A folder's contents as the plain model, and the knowledge that was saved with it."""
    features = dict(bundle.features)
    knowledge = take_stored(features)
    return bundle._replace(features=features), knowledge


def take_stored(features: Arrays) -> Knowledge:
    """Takes out the arrays that `Knowledge.arrays` gave."""
    knowledge = Knowledge()
    if _RULES in features:
        from onoma.rules.book import Book

        data = zlib.decompress(features.pop(_RULES).data)
        knowledge = knowledge._replace(book=msgspec.json.decode(data, type=Book))
    if _KB in features:
        from onoma.linking import Base, Linker

        data = zlib.decompress(features.pop(_KB).data)
        knowledge = knowledge._replace(linker=Linker(msgspec.json.decode(data, type=Base)))
    return knowledge
