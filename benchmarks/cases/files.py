"""Each reader and writer. spaCy and seqscore also make or take documents with entities."""

import csv
import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import onoma
from benchmarks.cases import Case, Prepare, Sample, Work, blank_spacy, ignore
from onoma.formats.texts import read_texts

_LINES_ON_A_PAGE = 50


def cases(language: str) -> list[Case]:
    from_json, to_json = ("spaCy's `Doc.from_json`", _from_json), ("spaCy's `to_json`", _to_json)
    from_columns, to_columns = ("seqscore", _seqscore_reading), ("seqscore", _seqscore_writing)
    found = [
        Case("Read native JSONL", _reading("jsonl"), *from_json),
        Case("Read doccano", _reading("doccano"), *from_json),
        Case("Read Label Studio", _reading("label-studio"), *from_json),
        Case("Read markup", _reading("markup"), *from_json),
        Case("Read brat", _reading("brat"), "Bare files", _bare_reading, is_limit=True),
        Case("Read columns", _reading("bio"), *from_columns),
        Case("Read layered columns", _reading("layered"), *from_columns),
        Case("Read CSV", _reading("csv"), "`csv.DictReader`", _csv_reading, is_limit=True),
        Case("Read xlsx", _reading("xlsx"), "openpyxl", _openpyxl_reading),
        Case("Read lines", partial(_texts, _text), "`readlines`", _lines, is_limit=True),
        Case("Read Word", partial(_texts, _word), "python-docx", _docx_reading),
        Case("Write native JSONL", _writing("jsonl"), *to_json),
        Case("Write doccano", _writing("doccano"), *to_json),
        Case("Write Label Studio", _writing("label-studio"), *to_json),
        Case("Write markup", _writing("markup"), *to_json),
        Case("Write brat", _writing("brat"), "Bare files", _bare_writing, is_limit=True),
        Case("Write columns", _writing("bio"), *to_columns),
        Case("Write layered columns", _writing("layered"), *to_columns),
        Case("Write CSV", _writing("csv"), "pandas", partial(_pandas, "to_csv", "csv")),
        Case("Write xlsx", _writing("xlsx"), "pandas", partial(_pandas, "to_excel", "xlsx")),
        Case("Write HTML", _writing("html"), "displaCy", _displacy),
        Case("Write for the terminal", _writing("pretty"), "displaCy", _displacy),
    ]
    if language == "en":
        found.append(Case("Read PDF", partial(_texts, _pdf), "PDFium", _pdfium, is_limit=True))
    return found


def _reading(format: str) -> Prepare:
    def prepare(sample: Sample) -> Work:
        path = sample.file(format)
        return lambda: list(onoma.read(path, on_problem=ignore))

    return prepare


def _writing(format: str) -> Prepare:
    def prepare(sample: Sample) -> Work:
        write = partial(onoma.write, sample.docs, format=format, on_problem=ignore)
        return lambda: write(_new_path(sample))

    return prepare


def _new_path(sample: Sample) -> Path:
    return sample.folder / str(len(list(sample.folder.iterdir())))


def _texts(make: Callable[[Sample], Path], sample: Sample) -> Work:
    path = make(sample)
    return lambda: list(read_texts(path))


def _text(sample: Sample) -> Path:
    return sample.lines("text.txt", sample.texts)


def _lines(sample: Sample) -> Work:
    path = _text(sample)
    return lambda: path.read_text("utf-8").splitlines()


def _word(sample: Sample) -> Path:
    import docx

    if not (path := sample.folder / "text.docx").exists():
        document = docx.Document()
        last = document.add_paragraph()
        for text in sample.texts:
            last.insert_paragraph_before(text)
        document.save(str(path))
    return path


def _docx_reading(sample: Sample) -> Work:
    import docx

    path = str(_word(sample))
    return lambda: [paragraph.text for paragraph in docx.Document(path).paragraphs]


def _pdf(sample: Sample) -> Path:
    from textwrap import wrap

    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    if not (path := sample.folder / "text.pdf").exists():
        lines = [line for text in sample.texts for line in wrap(text, 100)]
        settings: Any = {"pdf.use14corefonts": True, "text.parse_math": False}
        with rc_context(settings), PdfPages(path) as pdf:
            for first in range(0, len(lines), _LINES_ON_A_PAGE):
                page = Figure((10, 12))
                text = "\n".join(lines[first : first + _LINES_ON_A_PAGE])
                page.text(0.05, 0.05, text.encode("ascii", "replace").decode(), weight="medium")
                pdf.savefig(page)
    return path


def _pdfium(sample: Sample) -> Work:
    from pypdfium2 import PdfDocument

    path = _pdf(sample)
    return lambda: [page.get_textpage().get_text_bounded() for page in PdfDocument(path)]


def _spacy_lines(docs: Iterable[Any]) -> Iterable[str]:
    return (json.dumps(doc.to_json(), ensure_ascii=False) for doc in docs)


def _from_json(sample: Sample) -> Work:
    from spacy.tokens import Doc

    path = sample.lines("spacy.jsonl", _spacy_lines(sample.for_spacy))
    vocabulary = blank_spacy(sample.language).vocab
    return lambda: [
        Doc(vocabulary).from_json(json.loads(line)) for line in path.read_bytes().splitlines()
    ]


def _to_json(sample: Sample) -> Work:
    docs = sample.for_spacy
    return lambda: sample.lines("spacy.jsonl", _spacy_lines(docs))


def _displacy(sample: Sample) -> Work:
    from spacy import displacy

    docs = [doc for doc in sample.for_spacy if doc.ents]  # It warns of the others.
    return lambda: sample.lines("spacy.html", [displacy.render(docs, "ent", page=True)])


def _seqscore_reading(sample: Sample) -> Callable[[], Any]:
    from seqscore.conll import LineSpec, ingest_conll_file

    options = {"ignore_document_boundaries": False, "allow_comment_lines": False}
    return partial(ingest_conll_file, sample.file("bio"), "BIO", "UTF-8", LineSpec(0, 1), **options)


def _seqscore_writing(sample: Sample) -> Work:
    from seqscore.conll import LineSpec, write_docs_using_encoding

    docs, path = _seqscore_reading(sample)(), sample.folder / "seqscore.txt"
    return partial(write_docs_using_encoding, docs, "BIO", "UTF-8", "\t", LineSpec(0, 1), path)


def _csv_reading(sample: Sample) -> Work:
    path = sample.file("csv")
    return lambda: list(csv.DictReader(path.read_text("utf-8").splitlines()))


def _openpyxl_reading(sample: Sample) -> Work:
    from openpyxl import load_workbook

    path = sample.file("xlsx")
    return lambda: list(load_workbook(path, read_only=True).worksheets[0].values)


def _pandas(method: str, suffix: str, sample: Sample) -> Work:
    from pandas import DataFrame

    def write() -> None:
        rows = [
            (number, doc.id, doc.text, *(doc.meta or {}).values(), *cells)
            for number, doc in enumerate(sample.docs)
            for cells in [(e.text, e.label, e.start, e.end) for e in doc.entities] or [()]
        ]
        getattr(DataFrame(rows), method)(sample.folder / f"pandas.{suffix}", index=False)

    return write


def _bare_reading(sample: Sample) -> Work:
    folder = sample.file("brat")
    return lambda: [path.read_text("utf-8") for path in folder.iterdir()]


def _bare_writing(sample: Sample) -> Work:
    def write() -> None:
        (folder := _new_path(sample)).mkdir()
        for number, text in enumerate(sample.texts):
            for suffix in ("txt", "ann"):
                (folder / f"{number}.{suffix}").write_text(text, "utf-8")

    return write
