import pytest

from onoma.rules.values import validators


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("date", "March 5, 2024", "2024-03-05"),
        ("date", "Tue, 5th of Mar. 2024 at 12:30 a.m.", "2024-03-05T00:30"),
        ("date", "5-Sept-2024 3pm", "2024-09-05T15:00"),
        ("date", "May 2024", "2024-05"),
        ("date", "Feb 29", "--02-29"),
        ("date", "25/12/2024", "2024-12-25"),
        ("date", "12/25/2024 9:05", "2024-12-25T09:05"),
        ("date", "2024-03-05T09:30", "2024-03-05T09:30"),
        ("date", "2024年3月5日 下午 3:30", "2024-03-05T15:30"),
        ("date", "01/02/2024", None),
        ("date", "February 30, 2024", None),
        ("date", "March 5, 2024 13pm", None),
        ("date", "Marble 5, 2024", None),
        ("amount", "US$1,200.50", 1200.5),
        ("amount", "3.2 million dollars", 3_200_000),
        ("amount", "17.4万元", 174_000),
        ("amount", "$1,20", None),
    ],
)
def test_dates_and_amounts(name, text, value):
    assert validators()[name](text) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("resident_id", "11010519491231002x"),
        ("luhn", "4111 1111 1111 1111"),
        ("luhn", "79927398713"),
        ("iban", "GB82 WEST 1234 5698 7654 32"),
        ("isbn", "978-0-306-40615-7"),
        ("isbn", "0-8044-2957-X"),
    ],
)
def test_any_wrong_digit_is_caught(name, text):
    check = validators()[name]
    assert check(text) == text.upper().replace(" ", "").replace("-", "")
    for at, sign in enumerate(text):
        if sign.isdigit():
            assert check(f"{text[:at]}{(int(sign) + 1) % 10}{text[at + 1 :]}") is None
    assert check("") is None
