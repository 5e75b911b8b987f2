"""Word vectors: word2vec text and binary, GloVe, fastText, and vocab.txt with wordVectors.txt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode

import msgspec
import numpy as np
from numpy.typing import NDArray

from onoma.errors import OnomaError
from onoma.formats.charsets import detect_encoding
from onoma.formats.files import (
    first_bytes,
    is_pipe,
    name_of,
    numbered_lines,
    open_bytes,
    open_text,
    position,
)
from onoma.formats.progress import progress
from onoma.formats.source import Line
from onoma.paths import StrPath

Matrix = NDArray[np.float32]
_Blocks = Iterator[tuple[list[str], Matrix]]

_BLOCK = 2048
_PAIR = ("vocab.txt", "wordVectors.txt")
_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([0-9]{1,6})\s*")
_BLANKS = re.compile(r"[ \t]+")
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf)", re.I | re.A)
_JSON_NUMBERS = msgspec.json.Decoder(list[float]).decode
_MEND = "Mend the row or export the vectors again."
_UNREADABLE = {
    b"\xba\x16\x4f\x2f": "a fastText model. Give the .vec file that comes with it",
    b"PK\x03\x04": "a zip archive. Unpack it and give one of its files",
    b"\x80\x02c": "a pickle. Export the vectors with gensim's save_word2vec_format",
    b"\x80\x04\x95": "a pickle. Export the vectors with gensim's save_word2vec_format",
}


def read_vectors(
    path: StrPath, *, width: int | None = None, encoding: str | None = None
) -> tuple[list[str], Matrix]:
    """The words and their vectors, [words, width]. A repeated word keeps its first vector."""
    path, vocabulary = _files(path)
    start = first_bytes(path, 1 << 16)
    for mark, remedy in _UNREADABLE.items():
        if start.startswith(mark):
            raise OnomaError(f"{name_of(path)}: This is {remedy}.")
    binary = _binary_header(start)
    blocks = (
        _binary_blocks(path, *binary, width)
        if binary
        else _text_blocks(path, width, encoding, vocabulary)
    )
    words: list[str] = []
    values = bytearray()  # Grows in place, where joining the blocks would need twice the memory.
    with progress("Reading vectors", None if is_pipe(path) else Path(path).stat().st_size) as show:
        for block_words, block in blocks:
            words += block_words
            values += block.tobytes()
            show(position(path), f"{len(words):,} words")
    if not words:
        raise OnomaError(f"{name_of(path)}: The file holds no vectors.")
    if binary:
        words = _decoded(words, encoding, name_of(path))
    return _without_repeats(words, np.frombuffer(values, np.float32).reshape(len(words), -1))


def _files(path: StrPath) -> tuple[StrPath, Path | None]:
    """The file of numbers, and the list of words that may go with it."""
    given = Path(path)
    folder = given if given.is_dir() else given.parent
    vocabulary, numbers = (
        next(filter(Path.is_file, (folder / name, folder / f"{name}.gz")), None) for name in _PAIR
    )
    if not given.is_dir() and given != vocabulary:
        return path, vocabulary
    if vocabulary is None or numbers is None:
        raise OnomaError(
            f"{folder}: {_PAIR[0]} and {_PAIR[1]} are not both in this folder. "
            "Put them together, or give the file that holds the vectors."
        )
    return numbers, vocabulary


def _binary_header(start: bytes) -> tuple[int, int] | None:
    """The count and width, if what follows them is not text."""
    header, _, body = start.partition(b"\n")
    if not (match := _HEADER.fullmatch(header.decode("latin-1"))):
        return None
    count, width = map(int, match.groups())
    row_end = rb"[ \t][ -~\t]{%d}[ -~\t]*\r?\Z" % min(2 * width - 1, 12)
    is_text = re.search(row_end, body.partition(b"\n")[0][-200:]) or (
        "\ufffd" not in body.decode(errors="replace")[:-1] and not re.search(rb"[\0-\x08]", body)
    )
    return None if is_text else (count, width)


def _binary_blocks(path: StrPath, count: int, width: int, wanted: int | None) -> _Blocks:
    """Words come as Latin-1, a character for each byte, until their encoding is known."""
    name = name_of(path)
    _check_width(width, wanted, f"{name}:1")
    record = re.compile(rb"\r?\n?([^ ]{0,1000}+) (.{%d})" % (4 * width), re.DOTALL)
    done, rest = 0, b""
    with open_bytes(path) as file:
        file.readline()
        while len(rest) < 4 * width + 1004 and (chunk := file.read(1 << 22)):
            rest += chunk
            words, rows, at = [], [], 0
            while match := record.match(rest, at):
                words.append(match[1].decode("latin-1"))
                rows.append(match[2])
                at = match.end()
            block = np.frombuffer(b"".join(rows), "<f4").reshape(-1, width).astype(np.float32)
            for index in np.flatnonzero(~np.isfinite(block).all(axis=1))[:1]:
                raise OnomaError(
                    f"{name}:{done + index + 2}: Vector {done + index + 1} holds NaN or infinity. "
                    "Check the width in the header, or export the vectors again."
                )
            done, rest = done + len(words), rest[at:]
            yield words, block
    if rest.strip():
        raise OnomaError(
            f"{name}:{done + 2}: Vector {done + 1} of {count} is cut short or damaged. "
            "Download or export the file again."
        )
    _check_count(done, count, name)


def _decoded(words: list[str], encoding: str | None, name: str) -> list[str]:
    """word2vec cuts long words at a byte limit, even inside a character; that becomes U+FFFD."""
    raw = [word.encode("latin-1") for word in words]
    sample = b"\n".join(islice((word for word in raw if not word.isascii()), 5000))
    try:
        encoding = encoding or (detect_encoding(sample, name) if sample else "utf-8")
        return [word.decode(encoding, "replace") for word in raw]
    except LookupError:
        raise OnomaError(f"{encoding!r} is not an encoding. Try utf-8, gb18030 or big5.") from None


def _text_blocks(
    path: StrPath, wanted: int | None, encoding: str | None, vocabulary: Path | None
) -> _Blocks:
    name = name_of(path)
    # A word that word2vec cut inside a character is no reason to refuse the whole file.
    with open_text(path, encoding, errors="strict" if encoding else "replace") as file:
        stripped = ((number, line.rstrip(" \t\r\n")) for number, line in enumerate(file, 1))
        lines = ((number, line) for number, line in stripped if line)
        if not (top := list(islice(lines, 20))):
            return
        count, words = None, None
        if header := _HEADER.fullmatch(top[0][1]):
            count, width = map(int, header.groups())
        else:
            # A word may look like a number, so go by what most of the first rows agree on.
            width = mode(_numbers_at_end(line) for _, line in top)
            if mode(_numbers_at_end(line) == len(line.split()) for _, line in top):
                words, width = _listed_words(vocabulary, encoding, top, width, name)
        _check_width(width, wanted, f"{name}:{top[0][0]}")
        lines_left, done = chain(top[1:] if header else top, lines), 0
        while batch := list(islice(lines_left, _BLOCK)):
            if words is None:
                own = [_word(line, width) for _, line in batch]
                batch = [
                    (at, line[len(word) :]) for (at, line), word in zip(batch, own, strict=True)
                ]
                own = [word.strip(" ") or " " for word in own]
            yield own if words is None else words[done : done + _BLOCK], _parsed(batch, width, name)
            done += len(batch)
    if words is not None and len(words) != done:
        raise OnomaError(
            f"{name}:{min(done, len(words)) + 1}: The file has {done:,} rows, but {vocabulary} has "
            f"{len(words):,} words. They must match line for line."
        )
    _check_count(done, done if count is None else count, name)


def _listed_words(
    vocabulary: Path | None, encoding: str | None, top: list[Line], width: int, name: str
) -> tuple[list[str] | None, int]:
    """The words and the width for rows of nothing but numbers."""
    if all(line.split()[0].isdigit() for _, line in top) and "." in top[0][1]:
        return None, width - 1  # The words are themselves numbers.
    if vocabulary is None:
        raise OnomaError(f"{name}:{top[0][0]}: The rows have no words. Put {_PAIR[0]} beside them.")
    lines = (line for _, line in numbered_lines(vocabulary, encoding))
    return [line.strip(" \t") or line for line in lines if line], width


def _numbers_at_end(line: str) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(_BLANKS.split(line)))))


def _word(line: str, width: int) -> str:
    """A word may hold spaces, but a surplus number is a broken row and not part of the word."""
    if line.count(" ") == width and "\t" not in line and "  " not in line:
        return line[: line.index(" ")]
    blanks = list(_BLANKS.finditer(line))
    if len(blanks) < width:
        return line[: blanks[0].start()] if blanks else line
    end = blanks[-width].start()
    if len(blanks) > width and line[end] != "\t":
        surplus = line[blanks[-width - 1].end() : end]
        if _NUMBER.fullmatch(surplus) and not (surplus.isdigit() and "." in line[end:]):
            return line[: blanks[0].start()]
    return line[:end]


def _parsed(rows: list[Line], width: int, name: str) -> Matrix:
    block = np.empty((len(rows), width), np.float32)
    with np.errstate(over="ignore"):
        for index, (number, row) in enumerate(rows):
            values = _numbers(row)
            if len(values) != width:
                raise OnomaError(
                    f"{name}:{number}: The row has {len(values)} numbers, but the vectors have "
                    f"{width}. {_MEND}"
                )
            block[index] = np.fromiter(values, np.float32, width)
    for index, column in np.argwhere(~np.isfinite(block))[:1]:
        number, row = rows[index]
        bad = row.split()[column]
        raise OnomaError(f"{name}:{number}: {bad[:40]!r} is not a finite number. {_MEND}")
    return block


def _numbers(row: str) -> list[float]:
    """NaN stands for what is no number. Parsing the row as JSON is three times NumPy's speed."""
    if "," not in row:
        commas = row.lstrip().replace(" ", ",").replace("\t", ",")
        with suppress(msgspec.DecodeError):
            return _JSON_NUMBERS(f"[{commas}]")
    return [float(value) if _NUMBER.fullmatch(value) else np.nan for value in row.split()]


def _check_width(width: int, wanted: int | None, place: str) -> None:
    if width == 0:
        raise OnomaError(f"{place}: These are not word vectors: each row needs a word and numbers.")
    if wanted is not None and width != wanted:
        raise OnomaError(
            f"{place}: The vectors have {width} numbers each, but the model needs {wanted}. "
            f"Use other vectors, or set the width to {width} with --config."
        )


def _check_count(found: int, promised: int, name: str) -> None:
    if found != promised:
        raise OnomaError(
            f"{name}:1: The header promises {promised:,} vectors, but the file holds {found:,}. "
            "Download it again or, if you changed it on purpose, correct the header."
        )


def _without_repeats(words: list[str], vectors: Matrix) -> tuple[list[str], Matrix]:
    first: dict[str, int] = {}
    for index, word in enumerate(words):
        first.setdefault(word, index)
    if len(first) < len(words):
        for row, index in enumerate(first.values()):
            vectors[row] = vectors[index]
    return list(first), vectors[: len(first)]
