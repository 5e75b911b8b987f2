import pytest

from onoma import OnomaError
from onoma.generation.wordlists import read_words


@pytest.mark.parametrize(
    "content",
    [
        "Oslo\nNew York\n北京\n".encode("utf-16"),
        "\ufeffOslo\r\nNew York\r\n\r\n北京".encode(),
        "# Cities\nCity\n Oslo\t\nNew\u00a0 York\n\u3000北京\u200b\nOslo\n".encode(),
        '"Oslo",,\n"New York",,\n,,\n北京，\n'.encode(),
    ],
)
def test_lists_as_people_save_them(tmp_path, content):
    (tmp_path / "list.txt").write_bytes(content)
    assert read_words(tmp_path / "list.txt", "CITY") == ["Oslo", "New York", "北京"]


def test_punctuation_inside_a_value_is_kept(tmp_path):
    (tmp_path / "list.txt").write_text('Holt, Inc.\n#tag\n"The ""A"" Team"\n')
    assert read_words(tmp_path / "list.txt", "X") == ["Holt, Inc.", "#tag", 'The "A" Team']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "a.txt:1: .* empty"),
        ("a.txt", "# Nothing\n \n", "a.txt:1: .* empty"),
        ("a.txt", "Oslo\nLima\t12\n", "a.txt:2: .* several columns"),
        ("a.csv", "Oslo,Norway\n", "a.csv:1: .* several columns"),
        ("a.txt", "\n北京、上海、广州\n", "a.txt:2: The whole list is on one line"),
        ("a.txt", "x" * 501, "a.txt:1: .* limit of 500"),
    ],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(OnomaError, match=message):
        read_words(tmp_path / name, "CITY")
