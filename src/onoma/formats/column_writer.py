"""Writing a token on each line, with one column of tags or several layers of them."""

import re
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import msgspec

from onoma import schemes
from onoma.doc import Doc, Entity, Span
from onoma.errors import Problem
from onoma.formats.output import open_output
from onoma.formats.rows import DOCSTART
from onoma.formats.target import Target
from onoma.formats.tokens import UNSPACED, joined_text

PLAIN = "plain"
"""In place of a scheme: the label alone on each token, as for parts of speech."""

_TOKEN = re.compile(
    rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[\u0300-\u036f]|(?<=\w)['’.,-](?=[^\W{UNSPACED}]))+|\S"
)
_CHINESE = re.compile(f"[{UNSPACED}]")
_BREAKS = re.compile(r"[\t\r\n]")


class _Sentence(msgspec.Struct, array_like=True):
    comment: str
    lines: str
    """On each, a token, its features and its tags."""
    depth: int
    starts_document: bool


def write_columns(docs: Iterable[Doc], target: Target) -> None:
    _write(_sentences(docs, target, layered=False), 1, target)


def write_layered(docs: Iterable[Doc], target: Target) -> None:
    """Every line needs as many layers as the deepest sentence, so the sentences wait in a file."""
    depth = 1
    with tempfile.TemporaryFile() as spool:
        for sentence in _sentences(docs, target, layered=True):
            depth = max(depth, sentence.depth)
            spool.write(msgspec.json.encode(sentence) + b"\n")
        spool.seek(0)
        _write(map(msgspec.json.Decoder(_Sentence).decode, spool), depth, target)


def _write(sentences: Iterable[_Sentence], depth: int, target: Target) -> None:
    blank = "\t_" if target.scheme == PLAIN else "\t" + schemes.OUTSIDE
    with open_output(target.path) as file:
        for sentence in sentences:
            lines = sentence.lines.replace("\n", blank * (depth - sentence.depth) + "\n")
            if sentence.starts_document:
                file.write(DOCSTART + "\tO" * lines.count("\t", 0, lines.index("\n")) + "\n\n")
            file.write(f"{sentence.comment}{lines}\n")


def _sentences(docs: Iterable[Doc], target: Target, layered: bool) -> Iterator[_Sentence]:
    scheme = None if target.scheme == PLAIN else schemes.scheme_named(target.scheme or "BIO")
    document, warned = None, target.keep_text
    for doc in docs:
        entities = target.continuous(doc, "A column of tags")
        spans, features = _tokens(doc, entities, target)
        if not spans:
            continue
        line = _BREAKS.sub(" ", doc.text)
        words = [line[start:end] for start, end in spans]
        layers = _layers(doc, entities, spans, target, layered) if entities else []
        tags = [_tags(doc, layer, spans, scheme, target) for layer in layers]
        comment = f"# text = {line}\n" if target.keep_text else ""
        if not warned and joined_text(words, characters=True) != doc.text:
            warned = True
            message = "Columns do not record the spacing between tokens. --keep-text adds it."
            target.on_problem(Problem("spacing", message, doc.place()))
        columns = features + tags
        rows = map("\t".join, zip(words, *columns, strict=True)) if columns else words
        before, document = document, (doc.meta or {}).get("document")
        starts_document = isinstance(document, int) and document != before
        yield _Sentence(comment, "\n".join(rows) + "\n", len(tags), starts_document)


def _tokens(
    doc: Doc, entities: Sequence[Entity], target: Target
) -> tuple[Sequence[Span], list[list[str]]]:
    """The document's tokens, cut wherever an entity starts or ends, and their features."""
    text = doc.text
    if not (entities or text.strip()):
        return [], []
    chinese = not doc.tokens and 5 * len(_CHINESE.findall(text)) >= len(text)
    given = doc.tokens or ([] if chinese else [match.span() for match in _TOKEN.finditer(text)])
    edges, spaced = _new_edges(text, entities, given) if entities else ([], False)
    spans = given
    if target.characters or chinese or spaced:
        spans = list(pairwise(range(len(text) + 1)))
    elif edges:
        spans = []
        for start, end in given:
            cuts = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            spans += pairwise([start, *cuts, end])
    if not doc.columns:
        return spans, []
    starts = [start for start, _ in given]
    owners = [max(bisect_right(starts, start) - 1, 0) for start, _ in spans]
    return spans, [[column[owner] for owner in owners] for column in doc.columns]


def _new_edges(
    text: str, entities: Sequence[Entity], tokens: Sequence[Span]
) -> tuple[list[int], bool]:
    """The entities' edges that no token has; and whether one needs white space as a token."""
    edges = {edge for entity in entities for edge in (entity.start, entity.end)}
    edges.difference_update(chain.from_iterable(tokens))
    return sorted(edges), any(
        (e.start in edges and text[e.start].isspace()) or text[e.end - 1].isspace()
        for e in entities
    )


def _layers(
    doc: Doc, entities: Sequence[Entity], spans: Sequence[Span], target: Target, layered: bool
) -> list[list[schemes.Run]]:
    layers, unfit = schemes.layer_entities(entities, spans)
    for entity in unfit:
        target.lose(doc, entity, "No token lies at the edge of an entity")
    if layered or len(layers) == 1:
        return layers
    for run in (run for layer in layers[1:] for run in layer):
        reason = "One column of tags cannot hold entities that overlap"
        target.lose(doc, _entity(doc, run, spans), reason, "--to layered or --to jsonl")
    return layers[:1]


def _tags(
    doc: Doc,
    layer: list[schemes.Run],
    spans: Sequence[Span],
    scheme: schemes.Scheme | None,
    target: Target,
) -> list[str]:
    runs: list[schemes.Run] = []
    for run in layer:
        first, last, label = run
        if _BREAKS.search(label) or label != label.strip():
            reason, remedy = "A tag cannot have a tab, a line break or padding", "--to jsonl"
        elif scheme is None and last - first > 1:
            reason, remedy = "A plain tag covers one token only", "--scheme BIO"
        elif scheme and scheme.marks == "nothing" and runs and runs[-1][1:] == (first, label):
            reason, remedy = "IO cannot part entities that touch and share a label", "--scheme BIO"
        else:
            runs.append(run)
            continue
        target.lose(doc, _entity(doc, run, spans), reason, remedy)
    if scheme is not None:
        return schemes.encode(runs, len(spans), scheme)
    labels = {first: label for first, _, label in runs}
    return [labels.get(index, "_") for index in range(len(spans))]


def _entity(doc: Doc, run: schemes.Run, spans: Sequence[Span]) -> Entity:
    start, end = spans[run[0]][0], spans[run[1] - 1][1]
    return Entity(start, end, run[2], doc.text[start:end])
