import pytest

from onoma.rules.values.amounts import amount
from onoma.rules.values.codes import credit_code
from onoma.text.times import iso_time


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2021年3月5日", "2021-03-05"),
        ("2021 年 12 月", "2021-12"),
        ("二〇二四年二月二十九日 下午十三时三十分", "2024-02-29T13:30"),
        ("二○一八年元月廿一日上午九时整", "2018-01-21T09:00"),
        ("二零二零年十月十日下午两点半", "2020-10-10T14:30"),
        ("2022年7月1日(周五)下午2:05", "2022-07-01T14:05"),
        ("2022年7月1日 星期五 十时零五分", "2022-07-01T10:05"),
        ("2022年7月1日中午12时", "2022-07-01T12:00"),
        ("2022年7月1日晚9时", "2022-07-01T21:00"),
        ("2022年7月1日凌晨12时10分", "2022-07-01T00:10"),
        ("2023-05-06 09:30:00", "2023-05-06T09:30"),
        ("2023/5/6 9:30:15", "2023-05-06T09:30:15"),
        ("2023.5.6下午3点", "2023-05-06T15:00"),
        ("20230506 9:30", "2023-05-06T09:30"),
        ("2023/5/6 2:30 PM", "2023-05-06T14:30"),
        ("2月29日", "--02-29"),
    ],
)
def test_times(text, value):
    assert iso_time(text) == value


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2023年2月29日",
            "2023年13月",
            "2023年4月31日",
            "2023年0月1日",
            "0000年1月1日",
            "2月30日",
        ),
        *("2023年5月6日25时", "2023-05-06 09:61", "2023年5月6日上午15时", "2023-05-123"),
        *("二〇二三年十十月", "2023年5月6日以后", "明天", ""),
    ],
)
def test_what_is_not_a_time_has_no_value(text):
    assert iso_time(text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,200.50 元", 1200.5),
        ("¥300", 300),
        ("17.4万元", 174_000),
        ("0.07万元", 700),
        ("1.22 亿余元", 122_000_000),
        ("3万5千元", 35_000),
        ("一点五万元", 15_000),
        ("两千美元", 2000),
        ("壹拾万零伍佰圆整", 100_500),
        ("叁佰元伍角贰分", 300.52),
        ("五角", 0.5),
        ("三四万元", None),
        ("1,20元", None),
        ("1.2.3元", None),
        ("数万元", None),
        ("元", None),
    ],
)
def test_amounts(text, value):
    assert amount(text) == value


def test_a_credit_code_has_one_right_check_character():
    assert credit_code("9135 0100 m000100y43") == "91350100M000100Y43"
    signs = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert [sign for sign in signs if credit_code("91350100M000100Y4" + sign)] == ["3"]
    assert credit_code("91350100M000100Y4") is None
