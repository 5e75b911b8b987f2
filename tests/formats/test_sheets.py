import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import OnomaError
from onoma.formats.sheets import read_records

RECORDS = [{"no": "007", "body": "张伟, 男"}, {"no": "8", "body": "住在北京"}]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "t.csv"

    def read(text):
        path.write_bytes(text.encode())
        return [record for _, record in read_records(path, ["body"])]

    return read


@pytest.mark.parametrize(
    "text",
    [
        'no,body\n007,"张伟, 男"\n8,住在北京',
        "no;body\r\n007;张伟, 男\r\n8;住在北京\r\n",
        "no\tbody\n007\t张伟, 男\n8\t住在北京\n",
        "sep=|\nno|body\n007|张伟, 男\n8|住在北京\n",
        'no, "body"\n007, "张伟, 男"\n8, 住在北京\n',
        'Cases, 2020\n\n no,Ｂody ,\n007,"张伟, 男",\n,,\n\n no,Ｂody ,\n8,住在北京,\n',
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == RECORDS


def test_a_single_column_keeps_its_commas(read):
    assert read('body\nAnn, Bo; Cy\n"a\nb"\n') == [{"body": "Ann, Bo; Cy"}, {"body": "a\nb"}]


def test_quotes_in_unquoted_tsv_are_text(read):
    texts = ['"Hi" said Ann', '"Never closed', "plain", 'a "b" c']
    records = read("body\tno\n" + "".join(f"{text}\t1\n" for text in texts))
    assert [record["body"] for record in records] == texts


def test_no_column_is_lost_for_its_name(read):
    assert read("a,a,,body\n1,2,3,4\n") == [{"a": "1", "a (2)": "2", "column 3": "3", "body": "4"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nno,text\n1,a\n", "no column named 'body'. The header seems to be: 'no', 'text'"),
        ("body,body\n", "t.csv:1: 2 columns are named 'body'"),
        ('no,body\n1,"a\nb"\n2,Ann, Bo\n', "t.csv:4: The row has 3 cells"),
        ('no,body\n1,a\n2,"open\n3,b\n', "t.csv:3: A quoted cell does not end"),
        ("", "The table is empty"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(OnomaError, match=message):
        read(text)


@given(
    st.sampled_from(["", "body\n", "a,body\n", "a\tbody\n"]), st.text('a",\t\r\n;\0 ', max_size=20)
)
def test_any_text_gives_records_or_a_message(read, header, rest):
    try:
        assert all("body" in record for record in read(header + rest))
    except OnomaError as error:
        assert "t.csv" in str(error)


def test_every_sheet_with_the_column_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["Cases"], [None, "no", "body"], [None, 7, "张伟"], [], [None, 1.5, 2020]]:
        book.active.append(row)
    book.create_sheet("Notes").append(["Nothing to tag"])
    book.create_sheet("Empty")
    more = book.create_sheet("More")
    more.append(["body", "day"])
    more.append(["北京", datetime.date(2020, 3, 4)])
    book.save(tmp_path / "t.xlsx")
    problems = []
    found = list(read_records(tmp_path / "t.xlsx", ["body"], on_problem=problems.append))
    assert [(origin.line, record) for origin, record in found] == [
        (4, {"no": 7, "body": "张伟"}),
        (6, {"no": 1.5, "body": 2020}),
        (2, {"body": "北京", "day": "2020-03-04"}),
    ]
    assert found[2][0].path.endswith("t.xlsx[More]")
    assert ["'Notes'" in problem.message for problem in problems] == [True]
