"""The spaCy component `onoma`. spaCy imports this for every pipeline, so it loads nothing yet."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans, minibatch

from onoma.doc import Entity
from onoma.integrations.spacy_tokens import with_edges

if TYPE_CHECKING:
    from onoma.recognizer import Recognizer

_RULES_ALONE = "knowledge.safetensors"

Span.set_extension("onoma", default=None, force=True)


@Language.factory(
    "onoma",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
    default_config={"rules": [], "kb": None, "spans_key": None, "overwrite": False, "workers": 1},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    rules: str | list[str],
    kb: str | None,
    spans_key: str | None,
    overwrite: bool,
    workers: int,
) -> "Component":
    source = {"model": model, "rules": rules, "kb": kb}
    return Component(source, spans_key or name, overwrite=overwrite, workers=workers)


class Component:
    def __init__(
        self, source: dict[str, Any], spans_key: str, *, overwrite: bool, workers: int
    ) -> None:
        """`source` has the arguments of `onoma.load`."""
        self._source, self._overwrite, self._workers = source, overwrite, workers
        self.spans_key = spans_key

    @cached_property
    def recognizer(self) -> "Recognizer":
        """Loaded on first use: a saved pipeline has its own copy, and the first may be gone.

        Under the name `model`, spaCy would ask for it while looking for Thinc models.
        """
        from onoma.loading import load

        return load(**self._source)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.recognizer.labels

    @property
    def hide_labels(self) -> bool:
        """Or spaCy would ask for them, and so load the source, before it reads a saved pipeline."""
        return "recognizer" not in vars(self)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            tagged = self.recognizer.tag_many([doc.text for doc in batch], self._workers)
            for doc, found in zip(batch, tagged, strict=True):
                yield self._annotated(doc, found.entities)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """An ordinary model folder, with the rules and the knowledge base."""
        from safetensors.numpy import save_file

        folder = Path(path)
        (folder / _RULES_ALONE).unlink(missing_ok=True)
        if self.recognizer.has_network:
            self.recognizer.save(folder)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            save_file(self.recognizer.knowledge.arrays(), folder / _RULES_ALONE)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Component":
        from safetensors.numpy import load_file

        from onoma.loading import load
        from onoma.recognizer import Recognizer
        from onoma.recognizer.knowledge import take_stored

        if (rules := Path(path, _RULES_ALONE)).exists():
            self.recognizer = Recognizer(None, take_stored(load_file(rules)))
        else:
            self.recognizer = load(Path(path))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}
        return msgspec.msgpack.encode(files)

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> "Component":
        with tempfile.TemporaryDirectory() as folder:
            for name, content in msgspec.msgpack.decode(data, type=dict[str, bytes]).items():
                Path(folder, Path(name).name).write_bytes(content)
            return self.from_disk(folder)

    def _annotated(self, doc: Doc, entities: Sequence[Entity]) -> Doc:
        doc = with_edges(doc, [span for entity in entities for span in entity.spans])
        spans, fragments, whole = [], [], []
        for number, entity in enumerate(entities, 1):
            # The id ties fragments to their entity.
            marks = entity.label, entity.kb_id or "", str(number) if entity.fragments else ""
            spans.append(span := _span(doc, entity.start, entity.end, *marks))
            span._.onoma = msgspec.to_builtins(entity)
            fragments += [_span(doc, start, end, *marks) for start, end in entity.fragments]
            if not entity.fragments:
                whole.append(span)
        attrs = {"scores": [entity.score for entity in entities]}
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, attrs=attrs, spans=spans)
        if fragments:
            doc.spans[f"{self.spans_key}_fragments"] = fragments
        earlier = () if self._overwrite else doc.ents
        taken = {index for span in earlier for index in range(span.start, span.end)}
        free = [span for span in whole if taken.isdisjoint(range(span.start, span.end))]
        # Of two labels on one span the first wins, so a kind such as PERSON comes before its role.
        ranks = {label: rank for rank, label in enumerate(self.labels)}
        free.sort(key=lambda span: ranks.get(span.label_, len(ranks)))
        doc.set_ents([*earlier, *filter_spans(free)], default="outside")
        return doc


def _span(doc: Doc, start: int, end: int, label: str, kb_id: str, identifier: str) -> Span:
    span = doc.char_span(start, end, label, kb_id, span_id=identifier)
    assert span is not None
    return span
