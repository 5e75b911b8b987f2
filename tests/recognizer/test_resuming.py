from itertools import islice

import pytest
from msgspec.structs import replace

import onoma
from onoma import Doc, Entity, OnomaError, Recognizer
from onoma.recognizer import resuming
from onoma.recognizer.resuming import describe, open_journal

DOCS = [Doc(f"{number}\ud800号", id=number) for number in range(10)]
WORK = {"model": "a"}


def tagged(doc):
    return replace(doc, entities=[Entity(0, 2, "N", score=0.5, value={"big": 10**30})])


@pytest.fixture
def journal(tmp_path, monkeypatch):
    """That of a run which was stopped after seven documents, and had saved six."""
    monkeypatch.setattr(resuming, "_SAVE_DOCS", 3)
    monkeypatch.setattr(resuming, "SAVE_SECONDS", 1000)
    with (
        pytest.raises(KeyboardInterrupt),
        open_journal(str(tmp_path / "out"), lambda: WORK, resume=False) as opened,
    ):
        list(islice(opened.tag(lambda docs: map(tagged, docs), DOCS), 7))
        raise KeyboardInterrupt
    return tmp_path / "out.resume"


def tagged_again(journal, docs=DOCS, work=WORK, resume=True):
    """Finishes the run, and gives the number of documents that had to be tagged."""
    seen = []

    def tag(docs):
        seen.extend(docs)
        return map(tagged, seen)

    with open_journal(str(journal.with_suffix("")), lambda: work, resume=resume) as opened:
        assert list(opened.tag(tag, docs)) == list(map(tagged, docs))
    assert not journal.exists()
    return len(seen)


@pytest.mark.parametrize("resume", [False, True])
def test_saved_documents_are_not_tagged_again(journal, resume):
    assert journal.stat().st_mode & 0o777 == 0o600
    assert tagged_again(journal, resume=resume) == 4


def test_a_journal_may_end_anywhere(journal):
    data, counts = journal.read_bytes(), set()
    for size in [*range(0, len(data), 11), len(data) - 1]:
        journal.write_bytes(data[:size])
        counts.add(tagged_again(journal))
    assert counts == {10, 7}


def test_a_damaged_record_is_not_believed(journal):
    journal.write_bytes(journal.read_bytes().replace(b"0.5", b"0.7", 1))
    assert tagged_again(journal) == 10


@pytest.mark.parametrize(
    ("change", "message", "again"),
    [
        (
            {"docs": [*DOCS[:4], Doc("other"), *DOCS[5:]]},
            "input has changed in documents 4 to 6",
            7,
        ),
        ({"docs": DOCS[:5]}, "input has changed in documents 4 to 6", 2),
        ({"work": {"model": "b"}}, "model has changed", 10),
    ],
)
def test_other_work_is_refused_or_done_afresh(journal, change, message, again):
    before = journal.read_bytes()
    with pytest.raises(OnomaError, match=message):
        tagged_again(journal, **change)
    assert journal.read_bytes() == before
    assert tagged_again(journal, **change, resume=False) == again


def test_a_document_that_was_not_reached_may_be_corrected(journal):
    assert tagged_again(journal, [*DOCS[:8], Doc("corrected")]) == 3


def test_a_users_file_of_that_name_is_left_alone(journal):
    journal.write_text("My career")
    with pytest.raises(OnomaError, match="is in the way"):
        tagged_again(journal)
    assert journal.read_text() == "My career"


def test_weights_rules_and_options_all_count(model, model_folder, tmp_path):
    def with_rule(entry):
        rules = tmp_path / "rules.toml"
        rules.write_text(f'[[dictionary]]\nname = "n"\nlabel = "X"\nentries = ["{entry}"]')
        return onoma.load(model_folder, rules=rules)

    weights = {name: array * 2 for name, array in model.bundle.weights.items()}
    models = [model, Recognizer(model.bundle._replace(weights=weights)), *map(with_rule, "ab")]
    works = [*(describe(each, {}) for each in models), describe(model, {"whole": True})]
    assert len(set(map(str, works))) == len(works)
    assert describe(with_rule("a"), {}) == works[2]


def test_the_longest_names_have_journals_of_their_own(tmp_path):
    one, other = (str(tmp_path / ("案" * 84 + end)) for end in ("-1", "-2"))
    with open_journal(one, dict, resume=False), open_journal(other, dict, resume=False):
        assert len(list(tmp_path.glob("案*.resume"))) == 2
