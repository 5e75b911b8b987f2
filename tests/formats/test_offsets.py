import pytest

from onoma import OnomaError

AMBIGUOUS = {"text": "😀😀张三来了", "label": [[4, 6, "PER"]]}


def quoted(text, start, end, quote):
    return {"text": text, "entities": [{"start": start, "end": end, "label": "X", "text": quote}]}


def test_offsets_that_could_count_either_way_are_refused(summary_of):
    with pytest.raises(OnomaError, match=r"data:1: .*'来了'.*'张三' with --offsets utf-16"):
        summary_of([AMBIGUOUS])
    assert summary_of([AMBIGUOUS], offsets="utf-16")[0][1] == "张三/PER"
    assert summary_of([AMBIGUOUS], offsets="exclusive")[0][1] == "来了/PER"


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ({"text": "😀李四", "label": [[2, 4, "PER"]]}, "张三"),
        ({"text": "😀李四", "label": [[1, 3, "PER"]]}, "来了"),
        ({"text": "😀 Ann left", "label": [[3, 6, "PER"]]}, "张三"),
        ({"text": "😀 Ann left", "label": [[2, 5, "PER"]]}, "来了"),
    ],
)
def test_another_row_can_show_the_convention(summary_of, evidence, expected):
    assert summary_of([AMBIGUOUS, evidence])[0][1] == f"{expected}/PER"
    assert summary_of([evidence, AMBIGUOUS])[1][1] == f"{expected}/PER"


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [(4, 5, "inclusive"), (5, 7, "UTF-16"), (9, 15, "bytes"), (3, 5, "CRLF")],
)
def test_quotes_show_a_convention_and_it_is_reported(summary_of, problems, start, end, message):
    text = "😀\r\n见张三了" if message != "UTF-16" else "😀的的见张三了"
    assert summary_of([quoted(text, start, end, "张三")]) == [[text, "张三/X"]]
    assert message in problems[0].message


def test_one_row_that_is_off_by_one_is_a_fault_and_not_a_convention(docs_of):
    with pytest.raises(OnomaError, match="data:2: The X entity quotes '张三'"):
        docs_of([quoted("张三来了", 0, 2, "张三"), quoted("张三来了", 0, 1, "张三")])


def test_a_following_space_does_not_make_exclusive_ends_look_inclusive(summary_of):
    entity = {"start_idx": 0, "end_idx": 3, "type": "X", "entity": "Ann"}
    assert summary_of([{"text": "Ann left", "entities": [entity]}]) == [["Ann left", "Ann/X"]]


def test_unquoted_ends_that_all_stop_a_letter_short_are_refused(summary_of):
    rows = [{"text": "Ann left Oslo.", "label": [[0, 2, "PER"], [9, 12, "LOC"]]}]
    with pytest.raises(OnomaError, match=r"data:1: .*--offsets inclusive"):
        summary_of(rows)
    assert summary_of(rows, offsets="inclusive")[0][1:] == ["Ann/PER", "Oslo/LOC"]


@pytest.mark.parametrize(
    ("text", "name"),
    [("Hi \u200c ❤\ufe0f Ann Lee", "Ann Lee"), ("Ann\r\nLee left", "Ann\r\nLee")],
)
def test_invisible_characters_shift_nothing(summary_of, text, name):
    start = text.index(name)
    assert summary_of([quoted(text, start, start + len(name), name)]) == [[text, f"{name}/X"]]
