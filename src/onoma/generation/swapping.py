"""More training data from a corpus: the same sentences with other entities in them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from random import Random

import msgspec

from onoma.doc import Doc, Span, labels_of
from onoma.errors import OnomaError
from onoma.generation.fillers import Filler, suggestion, take_stock
from onoma.generation.replacing import Replacement, excerpt, replace_spans, token_range
from onoma.generation.slots import HAN, Slot, slot_of

_TRIES = 20
_CHARACTERS = re.compile(r"\S")
_WORDS = re.compile(rf"[{HAN}]+|[^\W{HAN}]+(?:[-'’.&][^\W{HAN}]+)*\.?|\S")
_WORDS_AND_HAN = re.compile(rf"[^\W{HAN}]+|\S")
_HAN_WORD = re.compile(f"[{HAN}]{{2}}")
_POSITIONAL = re.compile(r"[BEMSLU](?:-|$)")


class _Mention(msgspec.Struct, frozen=True):
    """An entity that can leave its sentence."""

    span: Span
    slot: Slot
    content: Doc


def swap_entities(
    docs: Iterable[Doc],
    labels: Collection[str] | str | None = None,
    fillers: Sequence[Filler] = (),
    *,
    donors: Iterable[Doc] = (),
    copies: int = 1,
    rate: float = 1.0,
    seed: int = 0,
) -> Iterator[Doc]:
    """Up to `copies` changed copies of each document; the originals are not among them.

    Each entity with one of `labels` (None means all) is replaced, with probability `rate`: by a
    value of that label's fillers or, if it has none, by another such entity of `docs` or `donors`,
    which brings its tokens, columns and inner entities. Repeats of a name change together.
    An entity stays if it has fragments, or if another entity or a token lies partly in it.
    """
    docs = list(docs)
    wanted = _wanted_labels(docs, labels, fillers)
    found = [(doc, mentions) for doc in docs if (mentions := _mentions(doc, wanted))]
    rng = Random(seed)
    spare = [m for _, mentions in found for m in mentions]
    spare += [m for doc in donors for m in _mentions(doc, wanted)]
    stock = _Donors(docs, spare, fillers, copies, rng)
    return (
        copy for doc, mentions in found for copy in _copies(doc, mentions, stock, copies, rate, rng)
    )


def _wanted_labels(
    docs: Sequence[Doc], labels: Collection[str] | str | None, fillers: Sequence[Filler]
) -> set[str]:
    present = labels_of(docs)
    wanted = present if labels is None else {labels} if isinstance(labels, str) else set(labels)
    for label in sorted(wanted - present):
        raise OnomaError(f"The data has no {label} entity to swap. {suggestion(label, present)}")
    for filler in fillers:
        if filler.label not in wanted:
            raise OnomaError(
                f"{filler.place or filler.label}: {filler.label} has a filler but is not swapped. "
                f"{suggestion(filler.label, wanted)}"
            )
    return wanted


def _mentions(doc: Doc, labels: set[str]) -> list[_Mention]:
    """The outermost entities of these labels that can be swapped, in order."""
    candidates = [e for e in doc.entities if e.label in labels and not e.fragments]
    if not candidates:
        return []
    edges = sorted(
        (edge, index)
        for index, entity in enumerate(doc.entities)
        for span in entity.spans
        for edge in span
    )
    mentions, reached = [], 0
    for entity in candidates:
        span = start, end = entity.start, entity.end
        if start < reached or not _on_token_edges(doc, span):
            continue
        within = edges[bisect_right(edges, (start, len(edges))) : bisect_left(edges, (end, 0))]
        inner = [doc.entities[index] for index in sorted({i for _, i in within})]
        if all(start <= other.start and other.end <= end for other in inner):
            mentions.append(_Mention(span, slot_of(entity, doc), excerpt(doc, span, inner)))
            reached = end
    return mentions


def _on_token_edges(doc: Doc, span: Span) -> bool:
    if doc.tokens is None:
        return True
    tokens = doc.tokens[token_range(doc.tokens, span)]
    return bool(tokens) and (tokens[0][0], tokens[-1][1]) == span


def _copies(
    doc: Doc, mentions: Sequence[_Mention], donors: "_Donors", copies: int, rate: float, rng: Random
) -> Iterator[Doc]:
    seen = {doc.text}
    # A column with one value throughout, such as the predicate, describes the sentence.
    fixed = {at: column[0] for at, column in enumerate(doc.columns or ()) if len(set(column)) == 1}
    for _ in range(copies):
        chosen: dict[tuple[str, Doc], Doc | None] = {}
        taken = {mention.content.text for mention in mentions}
        replacements: list[Replacement] = []
        for mention in mentions:
            name = mention.slot.label, mention.content
            if name not in chosen:
                chosen[name] = donors.draw(mention, taken) if rng.random() < rate else None
            if (new := chosen[name]) is not None:
                taken.add(new.text)
                replacements.append((mention.span, _with_columns(new, fixed) if fixed else new))
        if replacements and (copy := replace_spans(doc, replacements)).text not in seen:
            seen.add(copy.text)
            yield copy


def _with_columns(content: Doc, fixed: Mapping[int, str]) -> Doc:
    columns = [
        [fixed[at]] * len(column) if at in fixed else column
        for at, column in enumerate(content.columns or ())
    ]
    return msgspec.structs.replace(content, columns=columns)


class _Donors:
    """What may take a mention's place."""

    def __init__(
        self,
        docs: Sequence[Doc],
        mentions: Sequence[_Mention],
        fillers: Sequence[Filler],
        copies: int,
        rng: Random,
    ) -> None:
        self._rng = rng
        filled = {filler.label for filler in fillers}
        marked: dict[Slot, list[str]] = defaultdict(list)
        # Each name counts once, or the commonest would crowd out the rest.
        distinct: dict[tuple[Slot, int | None], dict[str, Doc]] = defaultdict(dict)
        for mention in mentions:
            if mention.slot.label in filled:
                marked[mention.slot].append(mention.content.text)
            else:
                distinct[_kind(mention)].setdefault(mention.content.text, mention.content)
        self._contents = {kind: list(named.values()) for kind, named in distinct.items()}
        self._stock = take_stock(marked, fillers, copies * len(mentions), rng)
        self._token = _token_pattern(docs) if marked else _WORDS

    def draw(self, mention: _Mention, taken: Collection[str]) -> Doc | None:
        """Something other than the mention itself, and if possible not among the `taken` texts."""
        fallback = None
        for _ in range(_TRIES):
            if mention.slot in self._stock:
                value = self._rng.choice(self._rng.choice(self._stock[mention.slot]))
                new = self._shaped(value, mention.content)
            else:
                new = self._rng.choice(self._contents[_kind(mention)])
            if new is not None and new.text != mention.content.text:
                if new.text not in taken:
                    return new
                fallback = new
        return fallback

    def _shaped(self, value: str, old: Doc) -> Doc | None:
        """A filler's value with the tokens and columns that its place needs, if they are known."""
        if old.entities:  # The value's own inner entities would go unmarked.
            return None
        if old.tokens is None:
            return Doc(value)
        tokens = [match.span() for match in self._token.finditer(value)]
        if not old.columns or len(tokens) == len(old.tokens):
            return Doc(value, tokens=tokens, columns=old.columns)
        if any(len(set(column)) > 1 or _POSITIONAL.match(column[0]) for column in old.columns):
            return None
        return Doc(value, tokens=tokens, columns=[[c[0]] * len(tokens) for c in old.columns])


def _kind(mention: _Mention) -> tuple[Slot, int | None]:
    """Files may differ in having tokens and in their columns; a donor must have the same."""
    content = mention.content
    return mention.slot, None if content.tokens is None else len(content.columns or ())


def _token_pattern(docs: Sequence[Doc]) -> re.Pattern[str]:
    """How to cut a new value into tokens like those of the corpus."""
    tokens = {doc.text[start:end] for doc in docs for start, end in doc.tokens or ()}
    if all(len(token) == 1 for token in tokens):
        return re.compile(".") if " " in tokens else _CHARACTERS
    has_han = any(re.match(f"[{HAN}]", token) for token in tokens)
    return _WORDS_AND_HAN if has_han and not any(map(_HAN_WORD.match, tokens)) else _WORDS
