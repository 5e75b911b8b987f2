import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from onoma import OnomaError
from onoma.formats import files
from onoma.formats.documents import office_kind, read_docx, read_pdf


def write_pdf(path, *pages):
    """Each page is a list of lines, or None for a picture with no text."""
    fonts = (
        "/E<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
        "/C<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts"
        "[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        shown = "".join(
            f"/E 12 Tf ({line}) Tj T* "
            if line.isascii()
            else f"/C 12 Tf <{line.encode('utf-16-be').hex()}> Tj T* "
            for line in lines or []
        )
        content = f"BT 50 700 Td 16 TL {shown}ET" if lines else "50 50 200 200 re f"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<<{fonts}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{at} 0 obj\n{text}\nendobj\n" for at, text in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n")
    return path


@pytest.fixture
def word_file(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "北京市法院"
    paragraph = document.add_paragraph("张")
    paragraph.paragraph_format.tab_stops.add_tab_stop(914_400)
    paragraph.add_run("伟").bold = True
    for change, run in [("del", "<w:delText>离开</w:delText>"), ("ins", "<w:t>住在</w:t>")]:
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r>{run}</w:r></w:{change}>"))
    paragraph.add_run("北京。")
    document.add_paragraph("")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "原告"
    table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "Ann\tLee"
    document.add_paragraph("完")
    document.save(tmp_path / "letter")
    return tmp_path / "letter"


def test_docx_gives_each_paragraph_once_in_order(word_file):
    assert office_kind(word_file) == "docx"
    texts = [doc.text for doc in read_docx(word_file)]
    assert texts == ["张伟住在北京。", "原告", "Ann\tLee", "完", "北京市法院"]


def test_a_damaged_docx_gets_a_message(word_file):
    word_file.write_bytes(word_file.read_bytes()[:-200])
    with pytest.raises(OnomaError, match="letter: The file is damaged"):
        list(read_docx(word_file))


def test_a_docx_that_swells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED", 1_000_000)
    with zipfile.ZipFile(tmp_path / "big.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 3_000_000)
    with pytest.raises(OnomaError, match="unpacks to more than 1 MB"):
        list(read_docx(tmp_path / "big.docx"))


def test_other_archives_are_not_taken_for_text(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "text")
    with pytest.raises(OnomaError, match="zip archive"):
        office_kind(tmp_path / "a.zip")


def test_pdf_lines_are_rejoined_so_that_entities_stay_whole(tmp_path):
    english = [
        "Report",
        "On Monday the two of them drove to New",
        "York, and on Friday they flew to Washing-",
        "ton for a meeting.",
    ]
    chinese = ["张伟", "李娜", "他们两个人从去年开始就一直在中国人", "民银行工作。", "完"]
    path = write_pdf(tmp_path / "report", english, chinese)
    assert office_kind(path) == "pdf"
    assert [(doc.meta["page"], doc.text) for doc in read_pdf(path)] == [
        (1, "Report"),
        (1, f"{english[1]} York, and on Friday they flew to Washington for a meeting."),
        (2, "张伟"),
        (2, "李娜"),
        (2, "他们两个人从去年开始就一直在中国人民银行工作。"),
        (2, "完"),
    ]


def test_scans_are_reported(tmp_path):
    with pytest.raises(OnomaError, match=r"no text.*OCR"):
        list(read_pdf(write_pdf(tmp_path / "a.pdf", None)))
    problems = []
    docs = list(read_pdf(write_pdf(tmp_path / "b.pdf", ["Ann"], None), problems.append))
    assert [doc.text for doc in docs] == ["Ann"]
    assert [problem.message for problem in problems] == [
        "These pages have no text and may need OCR: 2."
    ]


def test_a_damaged_pdf_gets_a_message(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4\nnothing more")
    with pytest.raises(OnomaError, match="damaged or locked"):
        list(read_pdf(tmp_path / "a.pdf"))
