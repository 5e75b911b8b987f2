import shutil
from itertools import pairwise

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

import onoma
from onoma import Entity, OnomaError

TEXTS = ["张伟住在北京。", "", "Now Ann Lee lives in New York.", " \n"]
RULES = """
[[pattern]]
name = "cities"
label = "CITY"
regex = "York"
certain = true
"""


class Given:
    """Stands in for a model that finds these entities."""

    labels = ("SYM", "PERSON", "DEFENDANT")

    def __init__(self, *entities):
        self.entities = entities

    def tag_many(self, texts, workers):
        return [onoma.Doc(text, self.entities) for text in texts]


def pipeline(model, language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("onoma", config={"model": str(model), **config})
    return nlp


def annotated(doc, *entities, **config):
    component = pipeline("unused", "xx", **config).get_pipe("onoma")
    component.recognizer = Given(*entities)
    return component(doc)


def places(spans):
    return [(span.start_char, span.end_char, span.label_) for span in spans]


@pytest.fixture(scope="module")
def english():
    return spacy.blank("en")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_ents_and_spans_are_the_models(model, model_folder, language):
    nlp = pipeline(model_folder, language)
    results = [*nlp.pipe(TEXTS, batch_size=3), *map(nlp, TEXTS)]
    for doc, own in zip(results, model.tag_many(TEXTS * 2), strict=True):
        assert doc.text == own.text
        expected = [(entity.start, entity.end, entity.label) for entity in own.entities]
        assert places(doc.ents) == places(doc.spans["onoma"]) == expected
        scores = [entity.score for entity in own.entities]
        assert [span._.onoma["score"] for span in doc.ents] == scores
        assert doc.spans["onoma"].attrs["scores"] == scores
    assert [span.text for span in results[0].ents] == ["张伟", "北京"]


def test_processes_keep_entities_and_contexts(model_folder):
    nlp = pipeline(model_folder)
    pairs = [(text, number) for number, text in enumerate(TEXTS * 2)]
    results = list(nlp.pipe(pairs, as_tuples=True, n_process=2, batch_size=2))
    assert [(doc.text, number) for doc, number in results] == pairs
    assert [span._.onoma["text"] for span in results[4][0].spans["onoma"]] == ["张伟", "北京"]


@pytest.mark.parametrize("alone", [False, True])
def test_a_saved_pipeline_needs_none_of_its_sources(model_folder, tmp_path, alone):
    sources = tmp_path / "sources"
    shutil.copytree(model_folder, sources / "model")
    (sources / "rules.toml").write_text(RULES)
    nlp = pipeline("none" if alone else sources / "model", "zh", rules=str(sources / "rules.toml"))
    text = "张伟住在北京。York"
    expected = places(nlp(text).ents)
    assert (7, 11, "CITY") in expected and (alone or len(expected) > 1)
    nlp.to_disk(tmp_path / "saved")
    data = nlp.to_bytes()
    shutil.rmtree(sources)
    assert places(spacy.load(tmp_path / "saved")(text).ents) == expected
    assert places(type(nlp).from_config(nlp.config).from_bytes(data)(text).ents) == expected


def test_a_missing_model_is_named():
    with pytest.raises(OnomaError, match="gone: There is no such model folder"):
        pipeline("gone", "zh")("Ann")


def test_nested_and_discontinuous_entities_are_in_the_spans(english):
    doc = annotated(
        english("左手和脚疼"),
        Entity(0, 5, "SYM", fragments=((0, 2), (4, 5))),
        Entity(3, 5, "SYM", kb_id="Q1"),
        Entity(3, 4, "PART"),
    )
    assert places(doc.spans["onoma"]) == [(0, 5, "SYM"), (3, 5, "SYM"), (3, 4, "PART")]
    assert [(span.text, span.kb_id_) for span in doc.ents] == [("脚疼", "Q1")]
    whole = doc.spans["onoma"][0]
    assert whole._.onoma["text"] == "左手 疼"
    fragments = [span.text for span in doc.spans["onoma_fragments"] if span.id == whole.id]
    assert fragments == ["左手", "疼"]


def test_ents_take_the_first_of_the_models_labels(english):
    doc = annotated(english("Ann"), Entity(0, 3, "DEFENDANT"), Entity(0, 3, "PERSON"))
    assert [span.label_ for span in doc.ents] == ["PERSON"]


@pytest.mark.parametrize(("overwrite", "expected"), [(False, "OLD"), (True, "NEW")])
def test_earlier_ents_stay_unless_overwritten(english, overwrite, expected):
    doc = english("Ann Lee met Bob")
    doc.ents = [Span(doc, 0, 2, "OLD")]
    doc = annotated(doc, Entity(0, 2, "NEW"), Entity(12, 15, "PER"), overwrite=overwrite)
    assert [span.label_ for span in doc.ents] == [expected, "PER"]
    assert len(doc.spans["onoma"]) == 2


def test_splitting_a_token_keeps_the_parse(english):
    doc = Doc(
        english.vocab,
        ["Hi", "NewYorkers", "run", "fast"],
        heads=[0, 2, 2, 2],
        deps=["ROOT", "nsubj", "ROOT", "advmod"],
        tags=["UH", "NNS", "VB", "RB"],
        lemmas=["hi", "newyorker", "run", "fast"],
    )
    doc.spans["earlier"] = [Span(doc, 1, 3, "X")]
    doc.cats["news"] = 1.0
    doc = annotated(doc, Entity(6, 10, "LOC"))
    assert [(t.text, t.lemma_, t.tag_, t.dep_, t.head.text) for t in doc[1:5]] == [
        ("New", "New", "NNS", "nsubj", "run"),
        ("York", "York", "NNS", "dep", "New"),
        ("ers", "ers", "NNS", "dep", "New"),
        ("run", "run", "VB", "ROOT", "run"),
    ]
    assert [sentence.text for sentence in doc.sents] == ["Hi", "NewYorkers run fast"]
    assert (doc.spans["earlier"][0].text, doc.cats) == ("NewYorkers run", {"news": 1.0})


@pytest.fixture(scope="module")
def sentences():
    nlp = pipeline("unused")
    nlp.add_pipe("sentencizer", first=True)
    return nlp


@given(st.text("ab .\n北", min_size=1, max_size=14), st.data())
def test_any_span_comes_out_exactly(sentences, text, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)), min_size=2)))
    expected = [(start, end, "X") for start, end in pairwise(edges)]
    sentences.get_pipe("onoma").recognizer = Given(*(Entity(*each) for each in expected))
    doc, plain = sentences(text), sentences(text, disable=["onoma"])
    assert (doc.text, places(doc.spans["onoma"]), places(doc.ents)) == (text, expected, expected)
    assert [each.start_char for each in doc.sents] == [each.start_char for each in plain.sents]


def test_what_spacy_looks_for_in_a_component_loads_nothing():
    """It asks for these in an order that differs from process to process."""
    component = pipeline("absent").get_pipe("onoma")
    assert not any(
        hasattr(component, name) for name in spacy.ty.ListenedToComponent.__annotations__
    )
