"""Bytes to text, a chunk at a time, so that a fault is reported at its line."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

from onoma.errors import OnomaError

MAX_LINE = 200_000_000
"""Characters in one line."""

_SAMPLE = 1 << 17
_REMEDY = "Name its encoding with --encoding (such as gb18030 or big5), or save it as UTF-8."
_GB2312 = re.compile(rb"(?:[\0-\x7f]|[\xa1-\xa3\xb0-\xf7][\xa1-\xfe])*+")
"""Its hanzi and punctuation. A few names are too little for statistics to tell them from Big5."""
_WHOLE_CHARACTERS = re.compile(rb"(?:[\0-\x7f]|.\d.\d|.\D|.(?=....))*+", re.DOTALL)
"""Characters of one, four or two bytes, as in GB18030 and Big5."""


def decoded(
    chunks: Iterator[bytes], encoding: str | None, name: str, *, live: bool, errors: str
) -> Iterator[str]:
    """The text of each chunk. A `live` source is never awaited past the end of a line."""
    decoder = _decoder(encoding or "ascii", errors)
    line, length, previous = 1, 0, ""
    for chunk in chain(filter(None, chunks), [b""]):
        # ASCII reads the same in every likely encoding, so the choice waits for another byte.
        if encoding is None and (not chunk.isascii() or b"\0" in chunk):
            while len(chunk) < _SAMPLE and not (live and b"\n" in chunk[-2:]):
                if not (more := next(chunks, b"")):
                    break
                chunk += more
            encoding = detect_encoding(chunk, f"{name}:{line}")
            decoder = _decoder(encoding, errors)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(error.encoding, "replace")
            line += _line_ends(previous, before)
            bad = error.object[error.start : error.end].hex(" ").upper()
            fault = f"The bytes {bad} are not {encoding} text"
            raise OnomaError(f"{name}:{line}: {fault}. {_REMEDY}") from None
        except UnicodeError as error:
            raise OnomaError(f"{name}:{line}: {error}. {_REMEDY}") from None
        last_end = max(text.rfind("\n"), text.rfind("\r"))
        length = len(text) - last_end - 1 if last_end >= 0 else length + len(text)
        line += _line_ends(previous, text)
        if length > MAX_LINE:
            raise OnomaError(
                f"{name}:{line}: The line is longer than the limit of {MAX_LINE:,} characters. "
                "Put each document on a line of its own."
            )
        yield text if previous else text.removeprefix("\ufeff")
        previous = text[-1:] or previous


def detect_encoding(sample: bytes, place: str) -> str:
    """The encoding of a sample, which may end inside a character if it is long."""
    if _is_utf_8(sample):
        return "utf-8"

    from charset_normalizer import from_bytes

    sample, encodings = _evidence(sample)
    matches = list(from_bytes(sample, cp_isolation=encodings, threshold=0.6))
    if not matches:
        raise OnomaError(f"{place}: This is not text in a known encoding. {_REMEDY}")
    best = matches[0]
    tied = [m.encoding for m in matches if (m.chaos, m.coherence) == (best.chaos, best.coherence)]
    if len(tied) > 1:
        raise OnomaError(f"{place}: The text reads as well in {' as in '.join(tied)}. {_REMEDY}")
    return best.encoding


def _is_utf_8(sample: bytes) -> bool:
    """True despite a stray byte, which must be reported and not make the rest read as cp1252."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, len(sample) < _SAMPLE)
    faults = text.count("\ufffd") - sample.count("\ufffd".encode())
    others = len(text) - len(text.encode("ascii", "ignore"))
    return text.startswith("\ufeff") or (4 * faults <= others and 8 * text.count("\0") < len(text))


def _evidence(sample: bytes) -> tuple[bytes, list[str]]:
    """Whole characters, less the ASCII lines that would drown the rest, and what they may be."""
    if b"\0" in sample or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if len(sample) >= _SAMPLE:
            sample = sample[: len(sample) // 4 * 4]
            sample = sample[:-2] if 0xD8 in sample[-2:] else sample
        return sample, ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    if len(sample) >= _SAMPLE:
        sample = _WHOLE_CHARACTERS.match(sample)[0]  # type: ignore[index]
    sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    big5 = [] if _GB2312.fullmatch(sample) else ["cp950"]
    return sample, ["gb18030", *big5, "cp1252"]


def _line_ends(previous: str, text: str) -> int:
    if "\r" not in text and previous != "\r":
        return text.count("\n")
    return text.count("\n") + text.count("\r") - (previous + text).count("\r\n")


def _decoder(encoding: str, errors: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except LookupError:
        raise OnomaError(f"{encoding!r} is not an encoding. Try utf-8, gb18030 or big5.") from None
    return codecs.getincrementaldecoder(encoding)(errors)
