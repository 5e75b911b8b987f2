import csv
from functools import partial

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import Doc, Entity, OnomaError, write
from onoma.formats import table_writer
from onoma.formats.tables import is_table, read_table

DOCS = [
    Doc(
        "左手和脚疼",
        [
            Entity(0, 5, "SYM", fragments=((0, 2), (4, 5)), score=0.93),
            Entity(3, 5, "SYM", source="rule", value={"side": None}, kb_id="007"),
        ],
        id="a",
        meta={"source": "ward", "text": "other", "meta.x": "y"},
    ),
    Doc(""),
    Doc("No names here."),
    Doc("No names here."),
    Doc("12 days", [Entity(0, 2, "N", value=12), Entity(0, 2, "S", value="12")], meta={"id": "b"}),
]
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "＝1", "{=1}", "https://example.org"]
write_csv, write_xlsx = partial(write, format="csv"), partial(write, format="xlsx")
WRITERS = pytest.mark.parametrize("write", [write_csv, write_xlsx])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.xlsx"


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@WRITERS
@pytest.mark.parametrize("docs", [DOCS, [], [Doc("a", meta={"id": "7", "score": "high"})]])
def test_everything_survives(path, write, docs):
    write(docs, path)
    assert is_table(path)
    assert list(read_table(path)) == docs


@st.composite
def documents(draw):
    texts = st.text("张a1 '=-\",;\t\r\n\0😀", max_size=8)
    text = draw(texts)
    ends = st.sets(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = draw(st.lists(ends, max_size=3)) if text else []
    note = draw(texts)
    return Doc(
        text, [Entity(*span, "X") for span in spans] or (), meta={"n": note} if note else None
    )


@WRITERS
@given(docs=st.lists(documents(), max_size=3))
def test_round_trip(path, write, docs):
    write(docs, path)
    assert list(read_table(path)) == docs


def test_the_layout(path):
    doc = Doc("张伟在北京", [Entity(0, 2, "PER"), Entity(3, 5, "LOC")], meta={"id": 7})
    write_csv([doc, Doc("无")], path)
    assert path.read_bytes().decode().split("\r\n") == [
        "\ufeffdocument,text,id,entity,label,start,end",
        "1,张伟在北京,7,张伟,PER,0,2",
        "1,张伟在北京,7,北京,LOC,3,5",
        "2,无,,,,,",
        "",
    ]


def test_cells_never_become_formulas(path):
    docs = [Doc(text, [Entity(0, len(text), text)], text, meta={text: text}) for text in FORMULAS]
    write_csv(docs, path)
    cells = [cell.lstrip() for row in csv_rows(path) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith(tuple("=+-@＝")) for cell in cells)
    write_xlsx(docs, path)
    cells = [cell for row in openpyxl.load_workbook(path).active.rows for cell in row]
    assert set(FORMULAS) <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_long_numbers_are_not_rounded(path):
    write_xlsx([Doc("a", meta={"card": 123456789012345678, "age": 31})], path)
    assert next(read_table(path)).meta == {"card": "123456789012345678", "age": 31}


@WRITERS
def test_a_long_text_is_written_once(path, write):
    doc = Doc("张伟" * 2_000, [Entity(at, at + 2, "PER") for at in range(0, 1_000, 2)])
    write([doc], path)
    assert path.stat().st_size < 50_000
    assert list(read_table(path)) == [doc]


def test_a_text_too_long_for_excel_is_never_cut(tmp_path):
    docs, problems = [Doc("😀" * 17_000)], []
    with pytest.raises(OnomaError, match=r"32,767 characters\. Write CSV or JSONL"):
        write_xlsx(docs, tmp_path / "t")
    assert list(tmp_path.iterdir()) == []
    write_csv(docs, tmp_path / "t", on_problem=problems.append)
    assert list(read_table(tmp_path / "t")) == docs
    assert [problem.kind for problem in problems] == ["excel-limit"]


def test_rows_past_the_last_go_to_another_sheet(path, monkeypatch):
    monkeypatch.setattr(table_writer, "EXCEL_ROWS", 3)
    write_xlsx(DOCS, path)
    assert [sheet.max_row for sheet in openpyxl.load_workbook(path)] == [3, 3, 3, 2]
    assert list(read_table(path)) == DOCS


def test_a_table_sorted_and_restyled_gives_the_same_documents(path):
    docs = [Doc(text, [Entity(0, 1, "A"), Entity(1, 2, "B")]) for text in ("ab", "cd")]
    write_csv(docs, path)
    header, *rows = csv_rows(path)
    rows = [map(str.title, header), *sorted(rows, key=lambda row: row[3])]
    path.write_text("\n".join(map(";".join, rows)))
    assert list(read_table(path)) == docs


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,Ann Lee,Ann,PER,0,2", "xlsx:3: The PER entity quotes 'Ann'"),
        ("2,Ann Lee,Ann,PER,0,x", "xlsx:3: .*end 'x'"),
        ("2,Ann Lee,Ann,,0,3", "xlsx:3: .*needs a label"),
        ("1,Ann Lee,Ann,PER,0,3", "xlsx:3: Document 1 has another text on line 2"),
    ],
)
def test_faults_are_named(path, row, message):
    path.write_text(f"document,text,entity,label,start,end\n1,Bo,Bo,PER,0,2\n{row}\n")
    with pytest.raises(OnomaError, match=message):
        list(read_table(path))


def test_a_document_number_may_be_retyped_in_full_width(path):
    rows = "document,text,entity,label,start,end\n１,甲乙,甲,A,0,1\n1 ,甲乙,乙,B,1,2\n"
    path.write_bytes(rows.encode())
    assert [len(doc.entities) for doc in read_table(path)] == [2]


def test_an_added_row_without_a_number_joins_its_document(tmp_path):
    rows = [",Ann Bo Cy,Ann,P,0,3", "1,Ann Bo Cy,Bo,P,4,6", ",,Cy,P,7,9", "2,Di Ed,Di,P,0,2"]
    rows += ["3,Di Ed,,,,", ",Fay,Fay,P,0,3", ",Di Ed,Ed,P,3,5"]
    (tmp_path / "t.csv").write_text("\n".join(["document,text,entity,label,start,end", *rows]))
    found = [[entity.text for entity in doc.entities] for doc in read_table(tmp_path / "t.csv")]
    assert found == [["Ann", "Bo", "Cy"], ["Di"], ["Ed"], ["Fay"]]
