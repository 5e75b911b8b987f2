"""The paragraphs of Word and PDF files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any, Literal
from unicodedata import east_asian_width
from xml.etree.ElementTree import ParseError, iterparse

from onoma.doc import Doc, Origin
from onoma.errors import OnomaError, OnProblem, Problem, warn
from onoma.formats.files import check_unpacked, first_bytes, name_of, open_bytes
from onoma.paths import StrPath

_BODY = re.compile(r"word/document\d*\.xml")
_MARGINS = re.compile(r"word/(footnotes|endnotes|header\d*|footer\d*)\.xml")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"pPr", "del", "moveFrom", "rt", "Fallback"}
"""Settings, tracked deletions, ruby readings, and the second copy of each text box."""

_FIRST_WORD = re.compile(r"[!-~]+|.")
_SENTENCE_END = re.compile(r"[。！？：；.!?:;][”’」』）\"')]?$")
_PDFIUM_HYPHEN = re.compile(r"[\x02\ufffe]")
"""What PDFium gives for a hyphen together with the line end after it."""


def office_kind(path: StrPath) -> Literal["pdf", "docx", "workbook"] | None:
    """What a file is, going by its content; None for anything that may be text."""
    start = first_bytes(path, 5)
    if start == b"%PDF-":
        return "pdf"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if not start.startswith(b"PK\x03\x04"):
        return None
    with _archive(office_bytes(path, peek=True), name_of(path)) as archive:
        names = archive.namelist()
    if any(map(_BODY.fullmatch, names)):
        return "docx"
    if any(name.startswith("xl/") for name in names):
        return "workbook"
    raise OnomaError(
        f"{name_of(path)}: This is a zip archive, but not docx or xlsx. "
        "Unpack it, or save it as docx, xlsx, PDF or text."
    )


def office_bytes(path: StrPath, *, peek: bool = False) -> bytes:
    """All of a file, since these formats keep their index at the end."""
    with open_bytes(path, peek=peek) as file:
        data = file.read()
    if data.startswith(b"PK"):
        with _archive(data, name_of(path)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked(name_of(path), len(data), unpacked)
    return data


def read_docx(path: StrPath) -> Iterator[Doc]:
    """Each paragraph with text: the body with its tables, then notes, headers and footers."""
    name, number = name_of(path), 0
    with _archive(office_bytes(path), name) as archive:
        names = archive.namelist()
        try:
            for part in [*filter(_BODY.fullmatch, names), *filter(_MARGINS.fullmatch, names)]:
                with archive.open(part) as xml:
                    for text in filter(str.strip, _word_paragraphs(xml)):
                        number += 1
                        yield Doc(text, origin=Origin(name, number))
        except (ParseError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise _damaged(name, error) from None
    if not number:
        raise OnomaError(f"{name}: The document has no text. If it holds scans, run OCR on them.")


def read_pdf(path: StrPath, on_problem: OnProblem = warn) -> Iterator[Doc]:
    """Each paragraph, its wrapped lines rejoined, with the page that it starts on in `meta`."""
    name = name_of(path)
    lines = _pdf_lines(path, on_problem)
    widths = [_width(line) for _, line in lines]
    pieces: list[str] = []
    number = first = 0
    for index, (_, line) in enumerate(lines):
        following = lines[index + 1][1] if index + 1 < len(lines) else ""
        measure = max(widths[max(0, index - 3) : index + 4])
        if following and _runs_on(line, following, measure):
            pieces.append(_joinable(line, following))
            continue
        number += 1
        text = "".join(pieces) + line
        yield Doc(text, meta={"page": lines[first][0]}, origin=Origin(name, number))
        pieces, first = [], index + 1


def _archive(data: bytes, name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise _damaged(name, error) from None


def _damaged(name: str, error: Exception) -> OnomaError:
    return OnomaError(
        f"{name}: The file is damaged or locked ({error}). Save it again, without a password."
    )


def _word_paragraphs(xml: IO[bytes]) -> Iterator[str]:
    """From the XML, as python-docx's text leaves out text boxes, forms and tracked insertions."""
    open_paragraphs: list[list[str]] = [[]]
    unseen = 0
    for event, element in iterparse(xml, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in _UNSEEN:
            unseen += 1 if event == "start" else -1
        elif unseen:
            continue
        elif event == "start":
            if tag == "p":
                open_paragraphs.append([])
        elif tag == "p":
            yield "".join(open_paragraphs.pop())
            element.clear()
        elif tag == "t" or tag in _MARKS:
            open_paragraphs[-1].append(_MARKS.get(tag) or element.text or "")


def _pdf_lines(path: StrPath, on_problem: OnProblem) -> list[tuple[int, str]]:
    import pypdfium2

    name = name_of(path)
    lines, scans = [], []
    try:
        with pypdfium2.PdfDocument(office_bytes(path)) as pdf:
            for number, page in enumerate(pdf, 1):
                _widen_lone_characters(page)
                text = _PDFIUM_HYPHEN.sub("-\n", page.get_textpage().get_text_bounded())
                lines += [(number, line.strip()) for line in text.splitlines() if line.strip()]
                if not text.strip() and any(page.get_objects()):
                    scans.append(str(number))
                page.close()
    except pypdfium2.PdfiumError as error:
        raise _damaged(name, error) from None
    if not lines:
        raise OnomaError(f"{name}: The PDF has no text, so it may be a scan. Run OCR on it first.")
    if scans:
        message = f"These pages have no text and may need OCR: {', '.join(scans)}."
        on_problem(Problem("no-text", message, name))
    return lines


def _widen_lone_characters(page: Any) -> None:
    """With no font for it here, a lone character has no width, and PDFium would leave it out."""
    from pypdfium2 import PdfMatrix, raw

    for piece in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, _, right, _ = piece.get_bounds()
        if left == right:  # An outline has a width, which counts once the piece is placed anew.
            raw.FPDFTextObj_SetTextRenderMode(piece, raw.FPDF_TEXTRENDERMODE_STROKE)
            piece.transform(PdfMatrix())


def _joinable(line: str, following: str) -> str:
    """Washing-ton loses its hyphen, Hewlett-Packard keeps it, and Chinese gets no space."""
    if line.endswith("-"):
        return line[:-1] if line[-2].isalpha() and following[0].islower() else line
    return line if _width(line[-1] + following[0]) > 2 else line + " "


def _runs_on(line: str, following: str, measure: int) -> bool:
    """Whether a line ended only because the next word did not fit."""
    width = _width(line)
    word = _FIRST_WORD.findall(following)[0]
    return width >= 24 and width + _width(word) >= 0.8 * measure and not _SENTENCE_END.search(line)


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)
