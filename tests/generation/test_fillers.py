import re
from random import Random

import pytest

from onoma import OnomaError
from onoma.generation import Filler, read_fillers


def values(source, language="English"):
    return Filler.parse(f"X={source}").values(language, ["marked"], 200, Random(0))


@pytest.mark.parametrize(
    ("source", "language", "shape"),
    [
        ("faker:first_name", "English", "[A-Z][a-z]+"),
        ("faker:name", "Chinese", "[一-鿿]{2,4}"),
        ("faker:name:zh-TW", "English", "[一-鿿]{2,4}"),
        ("faker:address", "English", r"[^\n]+"),
        ("pattern:??-%##", "English", r"[A-Z]{2}-[1-9]\d\d"),
        (r"pattern:$#@!\#\{", "English", r"\$\d@!#\{"),
        ("pattern:{{city_name}}大学", "English", "[一-鿿]+大学"),
        ("'pattern:{{ 01..12 }}月'", "Chinese", "(0[1-9]|1[0-2])月"),
    ],
)
def test_made_up_values(source, language, shape):
    made = values(source, language)
    assert len(made) >= 10
    assert all(re.fullmatch(shape, value) for value in made)


def test_ranges_and_examples():
    assert sorted(values("8..11")) == ["10", "11", "8", "9"]
    assert values("examples") == ["marked"]


def test_times_do_not_follow_the_clock():
    assert values("faker:iso8601") == values("faker:iso8601")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("X = faker:frist_name", "no provider 'frist_name'.*Did you mean 'first_name'"),
        ("X = faker:seed_instance", "no provider"),
        ("X = faker:province", "write province:zh_CN"),
        ("X = faker:name:xx", "no locale 'xx'"),
        ("X = faker:profile", "gives a dict"),
        ("X = faker:enum", "does not work as a filler"),
        ("X = pattern:{{city", "stray { at character 1"),
        (r"X = pattern:\d+", r"stray \\"),
        ("X = pattern:abc", "Nothing varies"),
        ("X = 9..1", r"Write 1\.\.9"),
        ("X = absent.txt", "no word list"),
        ("X faker:name", "LABEL=SOURCE"),
    ],
)
def test_a_bad_filler_is_refused_with_its_line(tmp_path, line, message):
    path = tmp_path / "fillers.txt"
    path.write_text(f"# A comment\n\n{line}\n")
    with pytest.raises(OnomaError, match=f"fillers.txt:3: .*{message}"):
        read_fillers(path)[0].values("English", [], 5, Random(0))


def test_a_list_lies_beside_the_file_that_names_it(tmp_path):
    (tmp_path / "城市.txt").write_text("北京\n上海\n", "utf-8")
    (tmp_path / "fillers.txt").write_text("城市＝城市.txt\n", "utf-8")
    (filler,) = read_fillers(tmp_path / "fillers.txt")
    assert (filler.label, filler.source) == ("城市", ["北京", "上海"])
