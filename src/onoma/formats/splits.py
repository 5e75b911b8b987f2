"""Dividing a corpus reproducibly, with each document and all its copies on one side."""

import hashlib
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, groupby

from onoma.doc import Doc
from onoma.errors import OnomaError, OnProblem, Problem, warn


def split_docs(
    docs: Iterable[Doc], shares: Sequence[float], seed: int = 0, on_problem: OnProblem = warn
) -> list[list[Doc]]:
    """A part for each share, none of them empty, each in the order of `docs`.

    A text's part depends on the seed and on the other texts, but not on their order.
    """
    if len(shares) < 2 or not all(0 < share < math.inf for share in shares):
        raise OnomaError("A split needs two or more shares above zero, as in 80/10/10.")
    docs = list(docs)
    ranks = _ranks(docs, _documents(docs), seed)
    if len(set(ranks)) < len(shares) <= len({doc.text for doc in docs}):
        ranks, fewer = _ranks(docs, range(len(docs)), seed), len(set(ranks))
        if len(set(ranks)) > fewer:
            message = "There are fewer documents than parts, so their sentences were shared out."
            on_problem(Problem("document-divided", message))
    keyed = list(zip(ranks, docs, strict=True))
    copies = Counter(key for key, _ in keyed)
    if len(copies) < len(shares):
        raise OnomaError(f"{len(copies)} distinct texts cannot fill {len(shares)} parts.")
    bounds = [len(keyed) * share / sum(shares) for share in accumulate(shares)]
    part_of, part, placed = {}, 0, 0
    for index, key in enumerate(sorted(copies)):
        full = placed + copies[key] / 2 > bounds[part]
        needed = len(copies) - index < len(shares) - part
        if index and (full or needed) and part < len(shares) - 1:
            part += 1
        part_of[key] = part
        placed += copies[key]
    parts: list[list[Doc]] = [[] for _ in shares]
    for key, doc in keyed:
        parts[part_of[key]].append(doc)
    return parts


def _documents(docs: Sequence[Doc]) -> list[Hashable]:
    """For each, what it shares with the other sentences of its document."""
    documents: list[Hashable] = []
    for path, grouped in groupby(docs, lambda doc: doc.origin and doc.origin.path):
        marks = [(doc.meta or {}).get("document") for doc in grouped]
        # Where the marker ends a document, as in wikigold, the first has no number.
        first = next((index for index, mark in enumerate(marks) if mark is not None), 0)
        for index, mark in enumerate(marks):
            marked = index < first or mark is not None
            documents.append((path, str(mark)) if marked else len(documents))
    return documents


def _ranks(docs: Sequence[Doc], documents: Sequence[Hashable], seed: int) -> list[bytes]:
    texts = defaultdict(list)
    for doc, document in zip(docs, documents, strict=True):
        texts[document].append(doc.text)
    ranks = {document: _rank("".join(pieces), seed) for document, pieces in texts.items()}
    return [ranks[document] for document in documents]


def plain_text(text: str) -> str:
    """Texts that differ only in spacing, case or width are copies."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _rank(text: str, seed: int) -> bytes:
    return hashlib.sha256(f"{seed} {plain_text(text)}".encode(errors="surrogatepass")).digest()
