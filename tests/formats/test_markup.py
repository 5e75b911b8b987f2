import pytest

from onoma import Doc, Entity, OnomaError
from onoma.formats.markup import parse_markup, to_markup

BRACKETS = {"[]": "NAME", "()": "AGE", "{}": "CITY", "**": "BOLD"}


@pytest.mark.parametrize(
    ("markup", "brackets", "expected"),
    [
        (
            "[Mira] of {Oslo}, (31)",
            BRACKETS,
            ["Mira of Oslo, 31", "Mira/NAME", "Oslo/CITY", "31/AGE"],
        ),
        ("[Mira](31)", BRACKETS, ["Mira31", "Mira/NAME", "31/AGE"]),
        (
            "[{Oslo} Bank](ORG) *a*",
            BRACKETS,
            ["Oslo Bank a", "Oslo Bank/ORG", "Oslo/CITY", "a/BOLD"],
        ),
        (r"\(no\) \{x\}", BRACKETS, ["(no) {x}"]),
        ("[[北京](LOC)大学](ORG)", None, ["北京大学", "北京大学/ORG", "北京/LOC"]),
        ("see [1] (a) [Bo (b)](X)", None, ["see [1] (a) Bo (b)", "Bo (b)/X"]),
        (r"\[a\](b) C:\new \\", None, ["[a](b) C:\\new \\"]),
    ],
)
def test_both_forms(markup, brackets, expected):
    doc = parse_markup(markup, brackets)
    assert [doc.text, *(f"{e.text}/{e.label}" for e in doc.entities)] == expected


@pytest.mark.parametrize(
    ("markup", "message"),
    [
        ("a [Mira(NAME)", "character 3, .* is never closed"),
        ("Mira](NAME)", "closes nothing"),
        ("[a {b] c}", "closes nothing"),
        ("[](NAME)", "holds nothing"),
        ("[" * 1000, "nested more than 100"),
    ],
    ids=range(5),
)
def test_faulty_markup_is_refused_with_its_line(docs_of, markup, message):
    with pytest.raises(OnomaError, match=f"data:2: .*{message}"):
        docs_of(f"[Bo](NAME)\n{markup}\n", brackets={"{}": "CITY"})


@pytest.mark.parametrize("brackets", [{"[": "A"}, {"ab": "A"}, {"()": "A", "(>": "B"}, {"[>": "A"}])
def test_unusable_brackets(brackets):
    with pytest.raises(OnomaError, match="Cannot use"):
        parse_markup("a", brackets)


def test_writing_escapes_what_would_be_read_as_markup():
    doc = Doc("[a]\nBo", [Entity(4, 6, "A B"), Entity(4, 6, "C")])
    assert to_markup(doc) == r"\[a\]\u000A[[Bo](C)](A\u0020B)"
    assert parse_markup(to_markup(doc)) == doc
