import csv
import json

import openpyxl
import pytest
from msgspec.structs import replace

import onoma
from onoma import OnomaError
from onoma.formats.hearings import hearings
from onoma.formats.markup import parse_markup
from onoma.text.times import iso_time


def marked(markup, **keys):
    """`原告[甲](PLAINTIFF)` stands for both the kind and the role."""
    doc = parse_markup(markup)
    entities = [
        replace(e, value=iso_time(e.text.replace("\n", ""))) if e.label == "TIME" else e
        for e in doc.entities
    ]
    return replace(doc, entities=entities, **keys)


def rows(markup, *columns):
    return [tuple(row[column] for column in columns) for row in hearings(marked(markup))]


CASE = "[甲](PLAINTIFF)诉[乙](DEFENDANT)、[丙\n公司](DEFENDANT)[买卖合同纠纷](CAUSE)一案"
OTHER = "[丁](PLAINTIFF)诉[戊](DEFENDANT)[离婚纠纷](CAUSE)一案"
SET = "定于[2023年5月6日9时](TIME)在[第二法庭](VENUE)"


def test_a_title_a_publication_date_and_a_signature_make_no_more_rows():
    text = (
        f"{CASE}\n发布时间：[2023-04-01 10:15](TIME)\n本院{SET}审理{CASE}。审判长[己](JUDGE)，"
        "书记员[庚](PERSON)、[辛](PERSON)\n[海淀法院](COURT)\n[2023年4月2日](TIME)"
    )
    (row,) = hearings(marked(text))
    assert {key: value for key, value in row.items() if value and key != "passage"} == {
        "court": "海淀法院",
        "cause": "买卖合同纠纷",
        "time": "2023-05-06T09:00",
        "venue": "第二法庭",
        "judges": ["己"],
        "plaintiffs": ["甲"],
        "defendants": ["乙", "丙公司"],
    }


@pytest.mark.parametrize(
    "text",
    [
        f"本院{SET}审理：\n1.{CASE}\n2.{OTHER}",
        f"本院{SET}审理{CASE}、{OTHER}。",
        f"本院受理的{CASE}、{OTHER}，{SET}开庭。",
        f"{CASE}，{SET}开庭。\n{OTHER}，{SET}开庭。",
    ],
)
def test_hearings_share_a_time_and_a_venue(text):
    assert rows(text, "plaintiffs", "cause", "time", "venue") == [
        (["甲"], "买卖合同纠纷", "2023-05-06T09:00", "第二法庭"),
        (["丁"], "离婚纠纷", "2023-05-06T09:00", "第二法庭"),
    ]


def test_hours_below_the_headings_of_days():
    text = (
        f"[2023年5月6日](TIME)\n9:00 [一法庭](VENUE) {CASE}\n下午三时 [二法庭](VENUE) {OTHER}\n"
        f"[2023年5月7日](TIME)\n10：30 [一法庭](VENUE) {CASE}"
    )
    times = ["2023-05-06T09:00", "2023-05-06T15:00", "2023-05-07T10:30"]
    assert rows(text, "time") == [(time,) for time in times]


def test_parties_without_roles_stay_with_their_row():
    text = "[甲](PERSON)与[乙](ORG)[借款纠纷](CAUSE)\n[甲](PERSON)与[丙](PERSON)[借款纠纷](CAUSE)"
    assert rows(text, "other_parties") == [(["甲", "乙"],), (["甲", "丙"],)]


def test_a_relative_or_impossible_time_is_left_empty():
    relative = f"{OTHER}，定于公告期满后第3日9时在[一法庭](VENUE)开庭。"
    assert rows(f"本院{SET}审理{CASE}。\n{relative}", "time") == [("2023-05-06T09:00",), (None,)]
    assert rows(f"定于[2023年2月30日9时](TIME)审理{CASE}", "time") == [(None,)]


def test_the_earlier_case_and_the_former_time_are_left_out():
    text = (
        "[甲](APPELLANT)不服[海淀法院](COURT)[（2022）京0108民初1号](CASE_NO)判决上诉一案，"
        "原定于[2023年5月6日9时](TIME)开庭，现改至[2023年6月7日9时](TIME)。"
    )
    assert rows(text, "court", "case_no", "time", "change") == [
        (None, None, "2023-06-07T09:00", "moved")
    ]
    assert rows(f"{SET}审理的{CASE}，现取消开庭。", "change") == [("cancelled",)]


def test_the_number_of_a_served_paper_makes_no_row():
    number, paper = "[（2023）京01民初2号](CASE_NO)", "[（2023）京01民初2号之一](CASE_NO)"
    text = f"本院受理{number}{CASE}，现公告送达{paper}裁定书，{SET}开庭。"
    assert rows(text, "case_no", "venue") == [("（2023）京01民初2号", "第二法庭")]


def test_a_judgment_has_one_row():
    text = (
        f"[海淀法院](COURT)\n[（2023）京0108民初2号](CASE_NO)\n{CASE}，于[2023年1月3日](TIME)立案。"
        f"经审理查明，[2020年1月1日9时](TIME)，[壬](PERSON)在[（2020）京01民终3号](CASE_NO)案中作证。"
    )
    found = rows(text, "court", "case_no", "time", "other_parties")
    assert found == [("海淀法院", "（2023）京0108民初2号", None, [])]


@pytest.fixture
def docs():
    text = f"本院{SET}审理{CASE}、[=1+1](PLAINTIFF)诉[戊](DEFENDANT)案。"
    return [marked("无关的话"), marked(text, id="a", meta={"court": "mine", "编号": "007"})]


def test_each_extension_gives_the_same_rows(docs, tmp_path):
    problems = []
    for name in ("r.csv", "r.xlsx", "r.jsonl"):
        onoma.write(docs, tmp_path / name, format="records", on_problem=problems.append)
    assert [problem.kind for problem in problems] == ["no-record"] * 3
    lines = list(map(json.loads, (tmp_path / "r.jsonl").read_text("utf-8").splitlines()))
    assert [(line["document"], line["id"], line["defendants"]) for line in lines] == [
        (2, "a", ["乙", "丙公司"]),
        (2, "a", ["戊"]),
    ]
    table = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["defendants"], row["plaintiffs"]) for row in table] == [
        ("乙；丙公司", "甲"),
        ("戊", "'=1+1"),
    ]
    assert (table[0]["meta.court"], table[0]["编号"], table[0]["court"]) == ("mine", "007", "")
    header, *cells = openpyxl.load_workbook(tmp_path / "r.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == list(table[0])
    formula = cells[1][list(table[0]).index("plaintiffs")]
    assert (formula.value, formula.data_type) == ("=1+1", "s")


def test_another_extension_is_refused(docs, tmp_path):
    with pytest.raises(OnomaError, match=r"r\.xls: Records go in a \.csv"):
        onoma.write(docs, tmp_path / "r.xls", format="records")


def test_a_value_too_long_for_excel_is_refused(tmp_path):
    with pytest.raises(OnomaError, match="does not fit in an Excel cell"):
        onoma.write(
            [marked(CASE, meta={"a": "字" * 40_000})], tmp_path / "r.xlsx", format="records"
        )
    assert not list(tmp_path.iterdir())
