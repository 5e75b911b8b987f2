import pytest

from onoma.features.radicals import components


def characters(encoding, first, last):
    codes = (code.to_bytes(2).decode(encoding, "replace") for code in range(first, last + 1))
    return {text for text in codes if len(text) == 1 and text != "\ufffd"}


@pytest.mark.parametrize(
    ("encoding", "first", "last", "count"),
    [("gb2312", 0xB0A1, 0xF7FE, 6763), ("big5", 0xA440, 0xC67E, 5401)],
)
def test_common_characters_are_covered(encoding, first, last, count):
    common = characters(encoding, first, last)
    assert len(common) == count
    assert common <= components().keys()
    assert sum(len(components()[character]) > 1 for character in common) > 0.95 * count


@pytest.mark.parametrize(
    ("character", "parts"),
    [
        ("朝", "十日十月"),
        ("病", "疒丙"),
        ("湖", "氵十口月"),
        ("这", "文辶"),
        ("張", "弓長"),
        ("木", "木"),
        ("一", "一"),
    ],
)
def test_components_are_the_written_forms_in_writing_order(character, parts):
    assert components()[character] == parts


def test_a_character_is_itself_or_a_few_other_characters():
    for character, parts in components().items():
        assert parts == character or (2 <= len(parts) <= 8 and character not in parts)
        assert parts.isprintable() and "□" not in parts
