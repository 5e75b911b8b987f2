import csv
import subprocess
import sys
from pathlib import Path

import pytest

import onoma
from onoma.formats.hearings import hearings
from onoma.formats.markup import parse_markup
from onoma.packs import find
from onoma.packs.zh_judicial import PACK
from onoma.packs.zh_judicial.case_numbers import case_number

EXAMPLE = Path(__file__).parents[2] / "examples/judicial/announcements.txt"
KINDS = ("PERSON", "ORG")


@pytest.fixture(scope="module")
def pack():
    return onoma.load("zh-judicial")


def found(pack, text, *labels):
    return [(e.text, e.value) for e in pack.tag(text).entities if e.label in labels]


@pytest.mark.parametrize(
    "markup",
    [
        "原告[王芳](PLAINTIFF)、[李强](PLAINTIFF)诉被告[赵磊](DEFENDANT)继承纠纷一案",
        "被告[赵磊](DEFENDANT)、第三人[孙莉](THIRD_PARTY)均未到庭。",
        "上诉人（原审被告）[王芳](APPELLANT)与被\n上诉人（原审原告）[李强](APPELLEE)离婚纠纷一案",
        "申请人：[王芳](APPLICANT)\n被执行人：[李强](RESPONDENT) [赵磊](RESPONDENT)\n书记员：孙莉",
        "[王芳](PLAINTIFF)诉[李强](DEFENDANT)，[赵磊](DEFENDANT)民间借贷纠纷一案",
        "本院审理王芳与李强离婚纠纷一案，由[孙莉](JUDGE)担任审判长。",
        "[李强](DEFENDANT)、[赵磊](DEFENDANT)：本院受理[王芳](PLAINTIFF)诉你们民间借贷纠纷一案。",
        "被告[海口市琼山区顺发商店](DEFENDANT)（经营者：王芳）、[李强](DEFENDANT)未到庭。",
        "被告人[王某](DEFENDANT)，李某随后离开。被告为赵某提供担保。",
        "公诉机关[莒县人民检察院](PROSECUTOR)指控被告人[王某](DEFENDANT)犯盗窃罪。",
        "案由\t被告\t原告\t法官\n离婚纠纷\t[李强](DEFENDANT)\t[王芳](PLAINTIFF)\t[孙莉](JUDGE)",
    ],
)
def test_roles(pack, markup):
    gold = parse_markup(markup)
    entities = pack.tag(gold.text).entities
    roles = {e.key for e in entities if e.label not in (*KINDS, "CAUSE")}
    assert roles == {e.key for e in gold.entities}
    assert {spans for spans, _ in roles} <= {e.spans for e in entities if e.label in KINDS}


def test_text_from_a_pdf(pack):
    text = (
        "四川省巴中市巴州区人民\n法院于 2022 年 5\n月 9 日作出（2022）川 1902 刑\n初 73 号"
        "判决：被告\n人张\n某犯故意伤\n害罪，依照《中华人民共和\n国刑法》第 234 条，"
        "赔偿 1.5 万\n元。"
    )
    entities = {e.label: ("".join(e.text.split()), e.value) for e in pack.tag(text).entities}
    number = {"year": 2022, "court": "川1902", "type": "刑初", "serial": 73}
    assert entities == {
        "COURT": ("四川省巴中市巴州区人民法院", None),
        "TIME": ("2022年5月9日", "2022-05-09"),
        "CASE_NO": ("（2022）川1902刑初73号", number),
        "PERSON": ("张某", None),
        "DEFENDANT": ("张某", None),
        "CAUSE": ("故意伤害罪", None),
        "STATUTE": ("《中华人民共和国刑法》第234条", None),
        "MONEY": ("1.5万元", 15000),
    }


@pytest.mark.parametrize(
    "time",
    [
        *(
            "2023年2月29日",
            "2023年13月1日",
            "二〇二三年四月三十一日",
            "2023-02-30 09:00",
            "13月5日",
        ),
        *("2023年5月6日25时", "2023年5月6日 9:75", "2023/5/32", "2023年5月123日"),
    ],
)
def test_an_impossible_time_has_no_value(pack, time):
    assert found(pack, f"本院定于{time}开庭。", "TIME") == [(time, None)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2019/8/2\n1 09:30", "2019-08-21T09:30"),
        ("2019-08-2\n1", "2019-08-21"),
        ("2019-1\n0-15", "2019-10-15"),
        ("2019/8/2 9:30", "2019-08-02T09:30"),
        ("2019/8/2\n2 王芳", "2019-08-02"),
    ],
)
def test_a_line_break_among_the_digits_of_a_date(pack, text, value):
    assert pack.tag(f"开庭时间：{text}").entities[0].value == value


def test_what_is_no_time_and_no_amount(pack):
    text = "判刑3年6月，每月25日上午9时报到，住2单元，编号2023-11-1-349-018，被告人张三元。"
    assert found(pack, text, "TIME", "MONEY") == []


def test_dates_without_a_year(pack):
    text = "2019年5月至6月，同年8月，3月5日十四点三十"
    values = [value for _, value in found(pack, text, "TIME")]
    assert values == ["2019-05", "--06", "--08", "--03-05T14:30"]


def test_credit_codes(pack):
    right, wrong, identity = "91350100M000100Y43", "91350100M000100Y44", "11010519491231002X"
    text = f"统一社会信用代码：{wrong}；乙公司（{right}）；身份证号{identity}"
    assert found(pack, text, "CREDIT_CODE") == [(wrong, None), (right, right)]


def test_statutes_are_not_contracts(pack):
    text = "依据《房屋租赁合同》第三条、《红楼梦》和《合同法》第六十条第一款、第二款及《民法典》。"
    assert found(pack, text, "STATUTE") == [
        ("《合同法》第六十条第一款", None),
        ("《民法典》", None),
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("(2021)最高法知民终2063号", (2021, "最高法", "知民终", 2063)),
        ("〔2018〕沪01民初937号之三", (2018, "沪01", "民初", 937, 3)),
        ("[2020]兵0601执恢12号", (2020, "兵0601", "执恢", 12)),
        ("(2019)浙民申101-105号", (2019, "浙", "民申", 101, "101-105")),
        ("(2010)沪二中民四(商)终字第41号", (2010, "沪二中", "民四(商)终", 41)),
        ("(2009)民提字第17号", (2009, "", "民提", 17)),
        ("2015年海行初字第01392号", (2015, "海", "行初", 1392)),
    ],
)
def test_case_numbers(pack, text, parts):
    ((number, value),) = found(pack, f"不服{text}判决，见国发〔2009〕第96号文件。", "CASE_NO")
    assert (number, tuple(value.values())) == (text, parts)


def test_a_number_without_a_court_or_with_a_page_number_has_no_value():
    assert case_number("(2022)冀 0203 民初 823 275 号") is None
    assert case_number("(2020)123456号") is None


def test_records_from_the_command_line(run, tmp_path):
    result = run("tag", "zh-judicial", EXAMPLE, "--to", "records", "-o", tmp_path / "r.csv")
    assert result.exit_code == 0
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["time"], row["venue"], row["defendants"]) for row in rows] == [
        ("2024-03-12T09:30", "第三审判庭", "赵明远；孙晓燕"),
        ("2023-11-08T14:30", "第十二法庭", ""),
        ("2023-10-09T15:00", "雁滩法庭", "马国强"),
        ("2022-06-01T10:00", "第一法庭", "王某"),
        ("2022-06-01T10:00", "第一法庭", "李某某；周某"),
    ]


def test_a_judgment_gives_one_row_with_full_names(pack):
    text = (
        "江苏省宜兴市人民法院\n民事判决书\n（2022）苏0282民初517号\n"
        "原告：无锡远帆电缆有限公司（以下简称远帆公司），住所地宜兴市官林镇。\n"
        "法定代表人：蒋建明，该公司总经理。\n被告：钱小虎，男，1980年3月4日生，汉族。\n"
        "原告远帆公司与被告钱小虎买卖合同纠纷一案，本院于2022年1月10日立案后，"
        "于2022年3月2日公开开庭进行了审理。本案现已审理终结。\n"
        "如不服本判决，可上诉于江苏省无锡市中级人民法院。\n"
        "审判员 周怡\n二〇二二年四月一日\n书记员 陆萍"
    )
    (row,) = hearings(pack.tag(text))
    assert {key: value for key, value in row.items() if value and key != "passage"} == {
        "court": "江苏省宜兴市人民法院",
        "case_no": "（2022）苏0282民初517号",
        "cause": "买卖合同纠纷",
        "time": "2022-03-02",
        "judges": ["周怡"],
        "plaintiffs": ["无锡远帆电缆有限公司"],
        "defendants": ["钱小虎"],
    }


def test_it_needs_no_pytorch():
    code = (
        "import sys; sys.modules['torch'] = None; import onoma; "
        "assert onoma.load('zh-judicial').tag('王芳诉李强离婚纠纷一案').entities"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_model_is_small():
    assert sum(path.stat().st_size for path in find("zh-judicial").model.iterdir()) <= 5_000_000


@pytest.mark.parametrize(("name", "least"), [("notices", 0.92), ("reports", 0.85)])
def test_f1(pack, corpora, name, least):
    assert onoma.evaluate(pack, onoma.read(corpora / f"judicial/{name}.jsonl")).f1 >= least


@pytest.mark.parametrize("wall", ["\t", " | "])
def test_a_name_does_not_run_on_from_the_cell_before(wall):
    text = wall.join(["北京市", "宏达建材厂", "张伟", "李娜"])
    cut = text.index("厂") + 1
    spans = (0, cut, "ORG"), (cut + len(wall), len(text), "PERSON")
    doc = onoma.Doc(text, [onoma.Entity(*span, source="model") for span in spans])
    assert [entity.text for entity in PACK.mend(doc).entities] == ["宏达建材厂", "张伟", "李娜"]
