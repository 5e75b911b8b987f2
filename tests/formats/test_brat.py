import pytest

from onoma import Doc, Entity, OnomaError
from onoma.formats import read, write

SYMPTOM = Entity(0, 5, "SYM", "左手 疼", ((0, 2), (4, 5)))


@pytest.fixture
def brat(save, problems):
    def brat(text, annotations):
        save(annotations, "brat/a.ann")
        (doc,) = read(save(text, "brat/a.txt").parent, on_problem=problems.append)
        return doc

    return brat


@pytest.mark.parametrize("line", ["T1\tSYM 0 2;4 5\t左手 疼", "T1\tSYM 4 5;0 2\t疼 左手"])
def test_fragments_in_any_order(brat, problems, line):
    doc = brat("左手和脚疼", f"R1\tIn Arg1:T1 Arg2:T1\n*\tOR T1 T1\n{line}\n#1\tNote T1\tx\n")
    assert doc == Doc("左手和脚疼", [SYMPTOM], id="a")
    assert doc.place(doc.entities[0]).endswith("a.ann:3")
    assert problems == []


@pytest.mark.parametrize(
    ("text", "span"), [("a\r\nBo c", "3 5"), ("a\r\nBo c", "2 4"), ("\ufeffa\nBo c", "3 5")]
)
def test_line_ends_and_byte_order_marks_may_or_may_not_be_counted(brat, text, span):
    assert brat(text, f"T1\tPER {span}\tBo\n").entities[0].text == "Bo"


def test_a_quote_that_differs_is_reported_and_the_entity_kept(brat, problems):
    doc = brat("Ann Lee", "T1\tPER 0 3\tAnn\nT2\tPER 4 7\tLeo\n")
    assert [entity.text for entity in doc.entities] == ["Ann", "Lee"]
    assert [(problem.kind, problem.place[-7:]) for problem in problems] == [
        ("bad-offsets", "a.ann:2")
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [("T2\tX 4\tLee", "not a brat"), ("T2\tX 4 90\tLee", "in a text of 7"), ("T2\tX 5 4\t", "rev")],
)
def test_a_faulty_line_is_named(brat, line, message):
    with pytest.raises(OnomaError, match=f"a.ann:2: .*{message}"):
        brat("Ann Lee", f"T1\tPER 0 3\tAnn\n{line}\n")


def test_a_missing_text_is_named(save):
    with pytest.raises(OnomaError, match=r"a\.txt, is missing"):
        list(read(save("", "a.ann")))


def test_ids_cannot_leave_the_folder_or_overwrite_each_other(tmp_path):
    docs = [Doc("a", id="../x"), Doc("b", id="n"), Doc("c", id="n")]
    write(docs, tmp_path / "out", format="brat")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(doc.text for doc in read(tmp_path / "out")) == ["a", "b", "c"]
    with pytest.raises(OnomaError, match="is in use"):
        write(docs, tmp_path / "out", format="brat")
