import pytest

from onoma import OnomaError
from onoma.linking import Base, read_base

EXPECTED = Base(
    ["7", "Q2"], [0, 1], [("ORG",), ()], ["中国人民银行", "Acme, Inc.", "央行", "人行"], [0, 0]
)
JSON = (
    '{"id": 7, "name": "中国人民银行", "aliases": ["央行", "人行"], "types": ["ORG"], "x": 1}',
    '{"id": "Q2", "name": "Acme, Inc.", "aliases": null}',
)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('id,name,aliases,type\n7,中国人民银行,央行|人行,ORG\nQ2,"Acme, Inc.",,\n', "utf-8"),
        (
            "名录\r\n编号;名称;别名;类型\r\n\r\n7;中国人民银行 ;央行，人行;ORG\r\nQ2;Acme, Inc.",
            "gb18030",
        ),
        (
            "ID\tName\tAliases\tType\n7\t中国人民银行\t['央行', '人行']\tORG\nQ2\tAcme, Inc.",
            "utf-16",
        ),
        ('id,name,alias 1,alias 2,label\n7,中国人民银行,央行,人行,ORG\nQ2,"Acme, Inc."', "utf-8"),
        (
            "id|name|alias|type\n7|中国人民银行|央行|ORG\nQ2|Acme, Inc.\n7|中国人民银行|人行",
            "utf-8",
        ),
        ("\n" + "\r\n\r\n".join(JSON), "utf-8-sig"),
        ("[\n" + ",\n".join(JSON) + "]", "utf-8"),
    ],
)
def test_every_layout_gives_the_same_entries(tmp_path, content, encoding):
    (tmp_path / "kb").write_bytes(content.encode(encoding))
    assert read_base(tmp_path / "kb") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,a\n,b", ":3: .*has no id"),
        ("id,name\n1,a\n2, ", ":3: .*has no name"),
        ("id,name\n1,a\n1,b", ":3: The id '1' is that of 'a' already"),
        ("id,name\n1,Acme, Inc.", ":2: .*quotes"),
        ("id,name\n1," + "a" * 501, ":2: .*limit"),
        ("id,court\n1,a", "no column named 'name'"),
        ("id,name\n", ":1: .*empty"),
        (JSON[0] + '\n{"id": 1.5, "name": "a"}', ":2: The id 1.5 must be"),
        (JSON[0] + '\n{"id": 1, "name": "a", "aliases": [{}]}', ":2: aliases must be"),
        (JSON[0] + '\n{"id": 1, "name"', ":2: .*not valid JSON"),
        (JSON[0] + '\n"a"', ":2: .*not an object"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "kb").write_text(content, encoding="utf-8")
    with pytest.raises(OnomaError, match=message):
        read_base(tmp_path / "kb")
