import openpyxl
import pytest

import onoma
from onoma import OnomaError

PATTERN = "# rules\n[[pattern]]\nlabel = 'X'\n"
BY_FILE = "[[dictionary]]\nfile = 'names.txt'\n"


@pytest.mark.parametrize(
    ("toml", "line", "message"),
    [
        (PATTERN + "regex = '(a'", 4, "missing \\)"),
        (PATTERN + 'regex = "\\d"', 4, "single quotes"),
        (PATTERN + 'regex = "\\bcat"', 4, "backspace"),
        (PATTERN + "regex = '((a{999}){999}){999}'", 4, "limit"),
        (PATTERN + "regex = '" + "(" * 2000 + ")" * 2000 + "'", 4, "too deeply"),
        (PATTERN + "regex = '{{yeer}}'\n[terms]\nyear = 'a'", 4, "Did you mean 'year'"),
        (PATTERN + "regex = 'a'\ngroup = 1", 5, "no group '1'"),
        (PATTERN + "regex = 'a'\nvalidator = 'dates'", 5, "Did you mean 'date'"),
        (PATTERN + "regex = '''\n[[pattern]]\npriorty = 1'''\npriorty = 1", 7, "'priority'"),
        (PATTERN + "regex = 'a'\n" + PATTERN + "certain = 'yes'", 8, "true or false, not 'yes'"),
        (PATTERN + "regex = 'a'\ntimeout = nan", 5, "seconds"),
        (PATTERN + "regex = 'a'\nname = 'model'", 5, "another name"),
        (PATTERN, 2, "nothing to match"),
        ("\n[[pattern]]\nregex = 'a'", 2, "no label"),
        ("\n[pattern]\nregex = 'a'", 2, "double brackets"),
        ("\n[[patterns]]", 2, "Did you mean 'pattern'"),
        ("[[dictionary]]\nlabel = 'X'\nentries = ['a', ' ']", 3, "empty entry"),
        ("[[dictionary]]\nlabel = ''\nentries = ['a']", 2, "a label"),
        (BY_FILE, 2, "no file"),
        ("[layers]\na = ['X']\nb = ['X']", 3, "in one"),
        ("[terms]\nok = 'a'\nbad = '[a'", 3, "unterminated"),
        ("[[context]]\nlabel = 'X'\nregex = '<ORG>'", 3, "Put them in a group"),
        ("# nothing", 1, "no rules"),
        ("", 1, "no rules"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_rule_is_refused_with_its_line(alone, toml, line, message):
    with pytest.raises(OnomaError, match=rf"rules.toml:{line}: .*{message}"):
        alone(toml)


def test_terms_cannot_swell_without_limit(alone):
    terms = "".join(f"t{n + 1} = '{f'{{{{t{n}}}}}' * 200}'\n" for n in range(9))
    with pytest.raises(OnomaError, match="limit"):
        alone("[terms]\nt0 = '" + "a" * 30 + "'\n" + terms)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Bank of Oslo ORG", "has no label"),
        ("\tORG", "empty entry"),
        ("a\tORG\tb\tc", "more than three columns"),
        ("a\torg", "another way"),
        ("a\t12", "a number"),
        ("Bank of Ely\tORG\tQ2", "repeats an entry"),
        ("a" * 501 + "\tORG", "limit"),
    ],
)
def test_one_bad_line_refuses_the_whole_dictionary(alone, line, message):
    with pytest.raises(OnomaError, match=rf"names.txt:2: .*{message}"):
        alone(BY_FILE, names_txt=f"Bank of Ely\tORG\n{line}\n")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.txt", "# 机构\r\n\r\n 中国人民银行 \tORG\t央行\r\n#上海市\tLOC\t\r\n", "utf-8-sig"),
        ("a.txt", 'Entry\tLabel\n"中国人民银行"\t"ORG"\t央行\n"#上海市"\tLOC', "utf-8"),
        ("a.txt", "中国人民银行\tORG\t央行\n#上海市\tLOC", "gb18030"),
        ("a.csv", '"中国人民银行",ORG,央行\n,,\n#上海市,LOC,\n', "utf-16"),
        ("a.csv", "名单\nLabel;Entry;Value\nORG;中国人民银行;央行\nLOC;#上海市;\n", "utf-8"),
        ("a.xlsx", "entry label value\n中国人民银行 ORG 央行\n#上海市 LOC", None),
    ],
)
def test_dictionaries_as_people_save_them(tmp_path, found, name, content, encoding):
    if encoding:
        (tmp_path / name).write_bytes(content.encode(encoding))
    else:
        book = openpyxl.Workbook()
        for line in content.splitlines():
            book.active.append(line.split())
        book.save(tmp_path / name)
    (tmp_path / "r.toml").write_bytes(f"\ufeff[[dictionary]]\r\nfile = '{name}'\r\n".encode())
    rules = onoma.load("none", rules=tmp_path / "r.toml")
    assert found(rules, "中国人民银行#上海市", "value") == [
        ("中国人民银行", "ORG", "央行"),
        ("#上海市", "LOC", None),
    ]


@pytest.mark.parametrize(
    "table", ["entry,type\nAnn,PER", "名称,类型\nAnn,PER", "id,name,type\n7,Ann,PER"]
)
def test_a_dictionary_may_have_the_headings_of_a_knowledge_base(table, alone, tmp_path):
    (tmp_path / "names.csv").write_text(table, "utf-8")
    rules = alone("[[dictionary]]\nlabel = 'ORG'\nfile = 'names.csv'")
    assert [(e.text, e.label) for e in rules.tag("名称 name 7 Ann").entities] == [("Ann", "PER")]


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "Acme, Inc."), ("a.txt", "华为 100 nt"), ("a.json", '["Ann"]')]
)
def test_a_list_of_another_kind_is_refused(name, text, alone, tmp_path):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(OnomaError, match=f"{name}:1"):
        alone(f"[[dictionary]]\nlabel = 'ORG'\nfile = '{name}'")


def test_a_term_with_a_space_matches_where_spaces_are_ignored(alone):
    pattern = "[[pattern]]\nlabel = 'LOC'\nregex = '{{city}}'\nignore_spaces = true"
    assert alone(f"[terms]\ncity = ['New York']\n{pattern}").tag("New\nYork").entities
