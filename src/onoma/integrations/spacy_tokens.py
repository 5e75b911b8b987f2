"""Splitting spaCy's tokens where entities begin or end inside them.

spaCy's own retokenizer takes time in proportion to the document for each split, gives the new
tokens their neighbours' tags and sentence starts, and leaves `doc.spans` on the wrong tokens.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from onoma.doc import Span as Offsets

_INHERITED = ["TAG", "POS", "MORPH", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
_INSIDE, _BEGINS = 1, 3


def with_edges(doc: Doc, spans: Sequence[Offsets]) -> Doc:
    """The document, or else a copy in which these spans begin and end at the edges of tokens."""
    off = [span for span in spans if doc.char_span(*span) is None]
    if not off:
        return doc
    starts, ends = {start for start, _ in off}, {end for _, end in off}
    cuts, text = starts | ends, doc.text
    words, spaces, parents = [], [], []
    for token in doc:
        stop = token.idx + len(token)
        # The space after a token becomes a token, if a span begins or ends with it.
        space = bool(token.whitespace_)
        if space and (stop in starts or stop + 1 in ends):
            stop, space = stop + 1, False
        inner = [cut for cut in range(token.idx + 1, stop) if cut in cuts]
        words += [text[start:end] for start, end in pairwise([token.idx, *inner, stop])]
        spaces += [False] * len(inner) + [space]
        parents += [token.i] * (len(inner) + 1)
    split = Doc(doc.vocab, words, spaces, user_data=doc.user_data)
    _carry_over(doc, split, np.array(parents))
    return split


def _carry_over(doc: Doc, split: Doc, parents: np.ndarray) -> None:
    """A token's first part takes its place, and the others depend on that one."""
    firsts = parents.searchsorted(np.arange(len(doc) + 1))
    later = firsts[parents] != np.arange(len(split))
    parted = np.diff(firsts)[parents] > 1
    structure = ["HEAD", "DEP"] if doc.has_annotation("DEP") else ["SENT_START"]
    names: list[int | str] = [*_INHERITED, "ENT_IOB", "LEMMA", "NORM", *structure]
    table = doc.to_array(names).view(np.int64)[parents]
    column = dict(zip(names, table.T, strict=True))
    column["ENT_IOB"][later & (column["ENT_IOB"] == _BEGINS)] = _INSIDE
    for name, own in (("LEMMA", "ORTH"), ("NORM", "NORM")):
        fresh = parted & (column[name] != 0)
        column[name][fresh] = split.to_array(own).view(np.int64)[fresh]
    if "HEAD" in column:
        heads = np.where(later, parents, parents + column["HEAD"])
        column["HEAD"][:] = firsts[heads] - np.arange(len(split))
        column["DEP"].view(np.uint64)[later] = doc.vocab.strings.add("dep")
    else:
        column["SENT_START"][later] = -1 if doc.has_annotation("SENT_START") else 0
    split.from_array(names, table.view(np.uint64))
    for key, group in doc.spans.items():
        spans = [
            Span(split, firsts[s.start], firsts[s.end], s.label, kb_id=s.kb_id, span_id=s.id)
            for s in group
        ]
        split.spans[key] = SpanGroup(split, name=group.name, attrs=group.attrs, spans=spans)
    if len(doc.tensor):
        split.tensor = doc.tensor[parents]
    for name in ("cats", "sentiment", "user_hooks", "user_span_hooks", "user_token_hooks"):
        setattr(split, name, getattr(doc, name))
    split._context = doc._context  # What `nlp.pipe(as_tuples=True)` gives back.
