import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma import Doc, Entity, OnomaError
from onoma.formats import read, write

NESTED = Doc("被告北京甲公司", [Entity(2, 7, "ORG"), Entity(2, 7, "PARTY"), Entity(2, 4, "LOC")])
BROKEN = Doc("左手和脚疼", [Entity(0, 5, "SYM", fragments=((0, 2), (4, 5))), Entity(3, 5, "SYM")])
CROSSING = Doc("甲乙丙", [Entity(0, 2, "AA"), Entity(1, 3, "BB")])
TOUCHING = Doc("张三李四", [Entity(0, 2, "PER"), Entity(2, 4, "PER")])


def content(docs):
    return [(doc.text, {entity.key for entity in doc.entities}) for doc in docs]


def round_trip(docs, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out")
        write(docs, path, **options)
        # A few odd characters need not look like their format.
        known = {"markup": "markup", "columns": "columns", "layered": "columns"}
        return list(read(path, format=known.get(options.get("format"))))


@st.composite
def documents(draw, alphabet, shape):
    text = "甲" + draw(st.text(alphabet, max_size=12))
    entities = []
    for _ in range(draw(st.integers(0, 3))):
        count = 4 if shape == "any" and len(text) > 3 and draw(st.booleans()) else 2
        edges = st.lists(st.integers(0, len(text)), min_size=count, max_size=count, unique=True)
        a, *middle, z = sorted(draw(edges))
        fragments = ((a, middle[0]), (middle[1], z)) if middle else ()
        overlaps = [e for e in entities if e.start < z and a < e.end]
        crosses = any((e.start - a) * (e.end - z) > 0 for e in overlaps)
        if not (shape == "flat" and overlaps) and not (shape == "nested" and crosses):
            entities.append(
                Entity(a, z, draw(st.sampled_from(["PER", "a-b", "地名"])), "", fragments)
            )
    return Doc(text, entities)


ANYTHING = 'aO1 乙😀[]()\\#=,"\t\r\n\u3000\u2028'


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("jsonl", "any"),
        ("brat", "any"),
        ("csv", "any"),
        ("doccano", "overlapping"),
        ("label-studio", "overlapping"),
        ("markup", "nested"),
    ],
)
@settings(max_examples=40)
@given(data=st.data())
def test_text_and_entities_survive(name, shape, data):
    docs = data.draw(st.lists(documents(ANYTHING, shape), min_size=1, max_size=3))
    assert content(round_trip(docs, format=name)) == content(docs)


@pytest.mark.parametrize(("name", "shape"), [("columns", "flat"), ("layered", "overlapping")])
@given(data=st.data(), scheme=st.sampled_from(["IOB1", "BIO", "BIOES", "BMES", "BILOU"]))
def test_characters_and_entities_survive_columns(name, shape, scheme, data):
    alphabet = 'aO1 乙😀[#=,"\u3000'
    docs = data.draw(st.lists(documents(alphabet, shape), min_size=1, max_size=3))
    assert content(round_trip(docs, format=name, scheme=scheme, characters=True)) == content(docs)


def test_native_rows_keep_every_field():
    entity = Entity(0, 2, "X", "", (), 0.5, "rule", {"n": [1]}, "Q1", 0.25, 0.75)
    docs = [Doc("Bo ran", [entity], "7", ((0, 2), (3, 6)), {"k": 1}, (("a", "b"),)), Doc("")]
    assert round_trip(docs) == docs


def test_native_rows_always_have_text_and_entities(tmp_path):
    write([Doc(""), BROKEN], tmp_path / "out")
    empty, broken = map(json.loads, (tmp_path / "out").read_bytes().splitlines())
    assert empty == {"text": "", "entities": []}
    assert broken["entities"] == [
        {"start": 0, "end": 5, "label": "SYM", "text": "左手 疼", "fragments": [[0, 2], [4, 5]]},
        {"start": 3, "end": 5, "label": "SYM", "text": "脚疼"},
    ]


@pytest.mark.parametrize("name", ["columns", "layered", "markup", "brat"])
def test_half_a_surrogate_pair_survives_json_and_is_refused_elsewhere(name):
    docs = [Doc("\ud83d Bo", [Entity(0, 4, "X")])]
    assert round_trip(docs) == docs
    with pytest.raises(OnomaError, match="surrogate"):
        round_trip(docs, format=name)


@pytest.mark.parametrize(
    ("doc", "options", "lost"),
    [
        (NESTED, {"format": "columns"}, 2),
        (TOUCHING, {"format": "io"}, 1),
        (CROSSING, {"format": "markup"}, 1),
        *((BROKEN, {"format": n}, 1) for n in ("layered", "doccano", "label-studio", "markup")),
    ],
)
def test_loss_stops_the_write_unless_it_is_allowed(tmp_path, problems, doc, options, lost):
    path = tmp_path / "out"
    path.write_text("precious")
    with pytest.raises(OnomaError, match=r"entity '.+' at .* would be lost.*--allow-loss"):
        write([doc], path, **options)
    assert path.read_text() == "precious"
    write([doc], path, allow_loss=True, on_problem=problems.append, **options)
    assert len(problems) == lost
    assert len(next(read(path)).entities) == len(doc.entities) - lost


@pytest.mark.parametrize("name", ["layered", "xlsx", "csv", "doccano", "markup", "brat"])
def test_overlaps_survive_with_no_options(tmp_path, name):
    write([NESTED], tmp_path / "out", format=name)
    assert content(read(tmp_path / "out")) == content([NESTED])


def test_words_are_cut_where_an_entity_ends(tmp_path, problems):
    doc = Doc("NewYork-based, it's", [Entity(3, 7, "LOC")])
    write([doc], tmp_path / "a.conll", on_problem=problems.append)
    assert (tmp_path / "a.conll").read_text() == "New\tO\nYork\tB-LOC\n-based\tO\n,\tO\nit's\tO\n\n"
    assert [problem.kind for problem in problems] == ["spacing"]
    assert content(round_trip([doc], keep_text=True)) == content([doc])


def test_columns_keep_features_documents_and_plain_tags(docs_of, tmp_path):
    text = "-DOCSTART-\tO\tO\n\nbig\t0\tJJ\ncar\t1\tNN\n\n"
    write(docs_of(text, feature_columns=[2]), tmp_path / "out", scheme="plain")
    assert (tmp_path / "out").read_text() == text


def test_doccano_gets_the_offsets_that_a_browser_counts(tmp_path):
    write([Doc("😀张三", [Entity(1, 3, "PER")])], tmp_path / "out", format="doccano")
    assert json.loads((tmp_path / "out").read_bytes())["label"] == [[2, 4, "PER"]]


def test_doccano_gets_the_same_keys_when_only_some_documents_have_an_id(tmp_path):
    docs = [Doc("a"), Doc("b", id=0), Doc("c", id="x")]
    write(docs, tmp_path / "out", format="doccano")
    rows = list(map(json.loads, (tmp_path / "out").read_bytes().splitlines()))
    assert [row["id"] for row in rows] == ["", 0, "x"]
    assert list(read(tmp_path / "out")) == docs


def test_scored_entities_go_to_label_studio_as_predictions(tmp_path):
    docs = [Doc("a"), Doc("Bo", [Entity(0, 2, "PER", score=0.5)])]
    write(docs, tmp_path / "out", format="label-studio")
    tasks = json.loads((tmp_path / "out").read_bytes())
    assert [list(task) for task in tasks] == [["data", "predictions"]] * 2
    (result,) = tasks[1]["predictions"][0]["result"]
    assert result["value"] == {"start": 0, "end": 2, "text": "Bo", "labels": ["PER"]}


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.bmes", "张\tB-PER\n三\tE-"), ("a.markup", "[张三]"), ("a.out", "{"), ("a.html", "<!")],
)
def test_the_extension_chooses_the_format(tmp_path, name, start):
    write([TOUCHING], tmp_path / name)
    assert (tmp_path / name).read_text("utf-8").startswith(start)
