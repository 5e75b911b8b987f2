"""A book of rules at work: on texts alone, or before and after a model."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec.structs import force_setattr, replace

from onoma.arrays import Ints
from onoma.decoding.constraints import Certainties
from onoma.doc import MODEL, Doc, Entity
from onoma.errors import OnomaError
from onoma.paths import StrPath
from onoma.rules.book import Book
from onoma.rules.contexts import Contexts
from onoma.rules.matching import CLAIM, START, Matcher, Matches
from onoma.rules.merging import Merger
from onoma.rules.pack import Pack
from onoma.rules.reading import read_book
from onoma.rules.short_forms import with_short_forms
from onoma.rules.values import validators
from onoma.text.views import Batch, plain

Model = Callable[[Sequence[str | Doc], Certainties | None], list[Doc]]


class Rules:
    """`model_labels` and `nested` describe the model that `tag` will be given, if any."""

    def __init__(
        self,
        book: Book,
        pack: Pack | None = None,
        model_labels: Sequence[str] = (),
        nested: bool = False,
    ) -> None:
        self.book, self.pack = book, pack
        known = validators(pack)
        named = {*book.values.values(), *(rule.options.validator for rule in book.rules)}
        if unknown := named - {*known, None}:
            raise OnomaError(
                f"The stored rules need the validator {unknown.pop()!r}. Upgrade Onoma."
            )
        self._values = {label: known[name] for label, name in book.values.items()}
        self._matcher = Matcher(book.rules, known)
        claims = self._matcher.claims
        own = [claim.label for claim in claims if not claim.rule.blocks]
        self._steps: list[Callable[[Doc], Doc]] = [pack.mend] if pack and pack.mend else []
        if book.short_forms:
            self._steps.append(
                partial(with_short_forms, labels=book.short_forms, layers=book.layers)
            )
        if book.contexts:
            self._steps.append(contexts := Contexts(book.contexts))
            own += contexts.labels
        self.labels = tuple(dict.fromkeys([*model_labels, *own]))
        self._merger = Merger(claims, self.labels, book.layers, nested)
        self._exclusions = self._merger.exclusions(len(model_labels))
        self._labels = [claim.label for claim in claims]
        self._sources = [claim.rule.name for claim in claims]

    def tag(self, texts: Sequence[str | Doc], model: Model | None = None) -> list[Doc]:
        """A `Doc` keeps all but its entities."""
        batch = Batch([text if isinstance(text, str) else text.text for text in texts])
        found = self._matcher(batch)
        blocking = self._merger.blocking[found.rows[:, CLAIM]]
        blocks = found.rows[blocking]
        if len(blocks):
            found = found.take(~blocking & self._merger.unblocked(found.rows, blocks))
        if model:
            docs = model(texts, self._certainties(found.rows, batch))
        else:
            docs = [Doc(t) if isinstance(t, str) else replace(t, entities=()) for t in texts]
        self._merge(docs, batch, found, blocks)
        for step in self._steps:
            docs = list(map(step, docs))
        if len(blocks) and self._steps:
            self._merge(docs, batch, found.take(np.arange(0)), blocks)
        return list(map(self._with_values, docs)) if self._values else docs

    def _certainties(self, rows: Ints, batch: Batch) -> Certainties | None:
        rows = rows[self._merger.certain[rows[:, CLAIM]]]
        if not len(rows):
            return None
        rows = rows[self._merger.settle(rows, len(batch.whole))[0]]
        rows[:, CLAIM] = self._merger.labels[rows[:, CLAIM]]
        return Certainties(rows, self._exclusions)

    def _merge(self, docs: list[Doc], batch: Batch, found: Matches, blocks: Ints) -> None:
        """Changes the documents, which are this call's own, in place."""
        rows, values = found
        given = [entity for doc in docs for entity in doc.entities]
        if given:
            own = np.array([(e.start, e.end, self._merger.given(e.label)) for e in given])
            own[:, :CLAIM] += batch.starts[:-1].repeat([len(d.entities) for d in docs])[:, None]
            free = self._merger.unblocked(own, blocks)
            rows = np.concatenate([rows, own[free]])
            values = np.concatenate([values, np.fromiter(given, object, len(given))[free]])
        kept, twins = self._merger.settle(rows, len(batch.whole))
        standing = rows[kept]
        edges = standing[:, START].searchsorted(batch.starts)
        bases = batch.starts[:-1].repeat(np.diff(edges))
        whole, labels, sources = batch.whole, self._labels, self._sources
        n_claims = len(labels)
        entities = [
            Entity(at - base, end - base, labels[n], whole[at:end], (), None, sources[n], value)
            if n < n_claims
            else replace(value, source=value.source or MODEL)
            for at, end, n, base, value in zip(
                *standing.T.tolist(), bases.tolist(), values[kept].tolist(), strict=True
            )
        ]
        for index in np.flatnonzero(twins >= 0).tolist():
            winner, twin = kept[index], twins[index]
            if rows[winner, CLAIM] >= n_claims:
                force_setattr(entities[index], "value", values[twin])
            elif not self._merger.certain[rows[winner, CLAIM]]:  # Else the model had no choice.
                force_setattr(entities[index], "score", values[twin].score)
        shared = (standing[1:, :CLAIM] == standing[:-1, :CLAIM]).all(axis=1)
        merged, bounds = tuple(entities), edges.tolist()
        for doc, first, stop in zip(docs, bounds, bounds[1:], strict=False):
            force_setattr(doc, "entities", merged[first:stop])
        # Labels on one span go in the order that any other Doc would give them.
        for text in set(edges.searchsorted(np.flatnonzero(shared), "right").tolist()):
            docs[text - 1] = replace(docs[text - 1])

    def _with_values(self, doc: Doc) -> Doc:
        entities = tuple(
            replace(entity, value=validator(plain(entity.text)))
            if entity.value is None and (validator := self._values.get(entity.label))
            else entity
            for entity in doc.entities
        )
        force_setattr(doc, "entities", entities)
        return doc


def read_rules(path: StrPath, pack: Pack | None = None) -> Rules:
    return Rules(read_book(path, pack), pack)
