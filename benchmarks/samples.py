"""Raw text to tag, made from a corpus."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from benchmarks.corpora import CORPORA


def texts(corpus_name: str, root: Path) -> list[str]:
    """The texts of every split, shuffled so that any run of them is typical."""
    corpus = CORPORA[corpus_name]
    splits = filter(None, (corpus.train, corpus.dev, corpus.test))
    found = [doc.text for split in splits for doc in corpus.read(root, split) if doc.text]
    random.Random(0).shuffle(found)
    return found


def first(source: Sequence[str], n_characters: float) -> Iterator[str]:
    """Just enough texts to reach a size, starting over as often as it takes."""
    for text in cycle(source):
        yield text
        n_characters -= len(text)
        if n_characters <= 0:
            return


def write_one_text(path: Path, source: Sequence[str], n_characters: int) -> None:
    """With no line break, which would offer the tagger an easy place to cut."""
    lines = [" ".join(text.split()) for text in source]
    gap = " " if lines[0].isascii() else ""
    path.write_text(gap.join(first(lines, n_characters))[:n_characters], "utf-8")


def write_lines(path: Path, source: Sequence[str], n_bytes: int) -> None:
    with path.open("wb") as file:
        for line in cycle([f"{text}\n".encode() for text in source]):
            n_bytes -= file.write(line)
            if n_bytes <= 0:
                return
