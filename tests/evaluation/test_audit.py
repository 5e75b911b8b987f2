from onoma import Doc, Entity
from onoma.doc import Origin
from onoma.evaluation.audit import audit
from onoma.evaluation.summary import Lengths


def audited(files):
    """Each file is a list of rows: a text, then its entities."""
    problems = []
    named = [
        (
            path,
            [
                Doc(text, [Entity(*row) for row in entities], origin=Origin(path, line))
                for line, (text, *entities) in enumerate(rows, 1)
            ],
        )
        for path, rows in files.items()
    ]
    return audit(named, problems.append), problems


def places(files):
    return [(problem.kind, problem.place) for problem in audited(files)[1]]


def test_clean_data_is_summarised_without_complaint():
    nested = ("北京甲公司", (0, 5, "ORG"), (0, 5, "PARTY"), (0, 2, "LOC"))
    (summary,), problems = audited({"a": [nested, ("他在哈尔滨市", (2, 6, "LOC"))]})
    assert problems == []
    assert (summary.documents, summary.characters, summary.entities) == (2, 11, 4)
    assert summary.labels == {"LOC": 2, "ORG": 1, "PARTY": 1}
    assert summary.structures == {"inner": 1, "discontinuous": 0, "multi_type": 2}
    assert summary.entity_lengths["LOC"] == Lengths(count=2, median=2, longest=4, longest_at="a:2")


def test_flaws_within_a_file():
    rows = [
        ("Ann left", (0, 4, "PER")),
        ("Bo left", (0, 2, "PER"), (0, 2, "PER")),
        ("Bo  left", (0, 2, "PER")),
        ("Bo left",),
    ]
    assert places({"a": rows}) == [
        ("white-space-at-edge", "a:1"),
        ("repeated-entity", "a:2"),
        ("repeated-text", "a:3"),
        ("conflicting-repeat", "a:4"),
    ]


def test_training_data_is_known_by_name_in_any_position():
    shared = ("张伟来了", (0, 2, "PER"))
    files = {"train/test.txt": [("去北京", (1, 3, "LOC")), shared], "train/train.txt": [shared]}
    assert places(files) == [
        ("leakage", "train/test.txt:2"),
        ("label-not-in-train", "train/test.txt:1"),
    ]


def test_a_string_with_two_labels_is_placed_at_the_rarer():
    rows = [("北京" + end, (0, 2, label)) for end, label in zip("甲乙丙", "LOL", strict=True)]
    (problem,) = audited({"a": rows})[1]
    assert str(problem) == "a:2: '北京' is L 2 times (a:1); O once (a:2)."


def test_a_word_may_have_two_parts_of_speech():
    problems = []
    doc = Doc("fish fish", [Entity(0, 4, "N"), Entity(5, 9, "V")], tokens=[(0, 4), (5, 9)])
    (summary,) = audit([("a", [doc])], problems.append)
    assert (summary.plain_tags, problems) == (True, [])


def test_a_file_without_entities_is_reported():
    assert places({"a": [("你好",)]}) == [("no-entities", "a")]
