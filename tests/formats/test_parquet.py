import datetime
import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import onoma
from onoma import Doc, Entity, OnomaError
from onoma.formats import parquet
from onoma.formats.texts import read_texts

RICH = [
    Doc(
        "左手和脚疼😀",
        [
            Entity(0, 5, "SYM", fragments=((0, 2), (4, 5)), score=0.93),
            Entity(3, 5, "SYM", source="list", value={"side": None, "n": [1]}, kb_id="Q1"),
            Entity(0, 1, "SIDE", value="7", boundary_score=0.5, type_score=0.25),
        ],
        id=7,
        meta={"ward": 3, "tags": ["a"]},
    ),
    Doc("", id=8),
    Doc("Ann left", [Entity(0, 3, "PER")], tokens=((0, 3), (4, 8)), columns=(("0", "1"),)),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "docs.parquet"


def test_every_field_survives_row_groups(path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH", 2)
    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 1)
    onoma.write(RICH, path)
    assert pq.ParquetFile(path).num_row_groups == 2
    assert list(onoma.read(path)) == RICH


def test_the_content_shows_the_format(path, tmp_path):
    onoma.write(RICH, path)
    for name, pack in (("part-0", bytes), ("part-0.gz", gzip.compress), ("x", gzip.compress)):
        (tmp_path / name).write_bytes(pack(path.read_bytes()))
        assert list(onoma.read(tmp_path / name)) == RICH
    (tmp_path / "x").write_text("PAR1 is a gene.\n")
    assert [doc.text for doc in read_texts(tmp_path / "x")] == ["PAR1 is a gene."]


def test_types_do_not_depend_on_what_was_found():
    assert parquet.table_of(RICH).schema == parquet.table_of([Doc("", id=1)]).schema


def test_a_hugging_face_layout_is_read(path):
    pq.write_table(pa.table({"tokens": [["Ann", "left"]], "ner_tags": [[1, 0]]}), path)
    [doc] = onoma.read(path, tag_names=["O", "B-PER"])
    assert [(entity.label, entity.text) for entity in doc.entities] == [("PER", "Ann")]


def test_each_row_of_a_column_is_a_document(path):
    day = datetime.date(2021, 3, 4)
    pq.write_table(pa.table({"id": ["a", "b"], "正文": ["张伟", None], "day": [day, None]}), path)
    docs = list(read_texts(path, column="正文"))
    assert docs == [Doc("张伟", id="a", meta={"day": "2021-03-04"}), Doc("", id="b")]
    assert docs[1].place() == f"{path}:2"
    with pytest.raises(OnomaError, match=r"no column 'text', only .*正文.*--column"):
        list(read_texts(path))
    with pytest.raises(OnomaError, match=r"has date32.* in the column 'day'"):
        list(read_texts(path, column="day"))


def test_a_file_cut_short_is_named(path):
    onoma.write(RICH, path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(OnomaError, match=r"docs\.parquet: The Parquet file cannot be read"):
        list(onoma.read(path))


@pytest.mark.parametrize(
    ("late", "message"),
    [(Doc("a", id="x"), "The id 'x' does not fit"), (Doc("a\ud800"), "half of a surrogate")],
)
def test_what_cannot_be_stored_leaves_no_file(path, monkeypatch, late, message):
    monkeypatch.setattr(parquet, "_BATCH", 3)
    with pytest.raises(OnomaError, match=message):
        onoma.write([*RICH, late], path)
    assert not list(path.parent.iterdir())


def test_annotated_rows_are_tagged_with_their_tokens(path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH", 2)
    onoma.write(RICH, path)
    assert list(read_texts(path)) == RICH
    tokens = {"tokens": [None, ["Ann", "left"]], "ner_tags": [None, ["B-PER", "O"]]}
    pq.write_table(pa.table({"id": [4, 5], **tokens}), path)
    found = [(doc.id, doc.text, doc.tokens) for doc in read_texts(path)]
    assert found == [(4, "", None), (5, "Ann left", ((0, 3), (4, 8)))]


@pytest.mark.parametrize("tokens", [2, [101, 7]])
def test_numbers_are_not_taken_for_tokens(path, tokens):
    pq.write_table(pa.table({"text": ["Ann left"], "tokens": [tokens]}), path)
    assert list(read_texts(path)) == [Doc("Ann left", meta={"tokens": tokens})]


@pytest.mark.parametrize("read", [read_texts, onoma.read])
@pytest.mark.parametrize(
    "columns",
    [
        {"text": pa.array([b"\xff"]).view(pa.string())},
        {"text": ["a"], "when": pa.array([10**15], pa.timestamp("ms"))},
    ],
)
def test_a_value_that_python_cannot_hold_names_the_file(path, read, columns):
    pq.write_table(pa.table(columns), path)
    with pytest.raises(OnomaError, match=r"docs\.parquet has a value that cannot be read"):
        list(read(path))
