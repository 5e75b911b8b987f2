"""Dividing a corpus reproducibly, with every copy of a text on one side."""

import hashlib
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from onoma.doc import Doc
from onoma.errors import OnomaError


def split_docs(docs: Iterable[Doc], shares: Sequence[float], seed: int = 0) -> list[list[Doc]]:
    """A part for each share, none of them empty, each in the order of `docs`.

    A text's part depends on the seed and on the other texts, but not on their order.
    """
    if len(shares) < 2 or not all(0 < share < math.inf for share in shares):
        raise OnomaError("A split needs two or more shares above zero, as in 80/10/10.")
    keyed = [(_rank(doc.text, seed), doc) for doc in docs]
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


def _rank(text: str, seed: int) -> bytes:
    """Texts that differ only in spacing, case or width are copies."""
    plain = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hashlib.sha256(f"{seed} {plain}".encode(errors="surrogatepass")).digest()
