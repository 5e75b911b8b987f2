import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import accuracy_score, f1_score, precision_score, recall_score
from seqscore.encoding import get_encoding
from seqscore.model import AnnotatedSequence
from seqscore.scoring import compute_scores

from onoma import Doc, Entity, OnomaError, evaluate, score
from onoma.evaluation.counts import Counts
from onoma.evaluation.result import Found
from onoma.schemes import decode, encode, layer_entities

TAGS = st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC", "I-ORG"])
SENTENCES = st.lists(
    st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=5
)


def token_tags(doc):
    layers, _ = layer_entities(doc.entities, doc.tokens)
    return encode(layers[0] if layers else (), len(doc.tokens))


def tagged(tags):
    tokens = [(index, index + 1) for index in range(len(tags))]
    return Doc("字" * len(tags), [Entity(*run) for run in decode(tags)], tokens=tokens)


def scored(text, gold, predicted, **options):
    docs = [[Doc(text, [Entity(*row) for row in rows])] for rows in (gold, predicted)]
    return score(*docs, **options)


def columns(sentences):
    return [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]


@pytest.mark.filterwarnings("ignore")
@given(SENTENCES)
def test_agrees_with_seqeval(sentences):
    gold, predicted = columns(sentences)
    docs = [list(map(tagged, side)) for side in (gold, predicted)]
    result = score(*docs)
    for name, oracle in ("precision", precision_score), ("recall", recall_score), ("f1", f1_score):
        assert getattr(result, name) == pytest.approx(oracle(gold, predicted))
        if result.labels:
            macro = oracle(gold, predicted, average="macro")
            assert getattr(result.macro, name) == pytest.approx(macro)
    repaired = [list(map(token_tags, side)) for side in docs]
    assert result.token_accuracy == pytest.approx(accuracy_score(*repaired))


@given(SENTENCES)
def test_agrees_with_seqscore(sentences):
    bio = get_encoding("BIO")

    def sequence(tags):
        tags = tuple(bio.repair_labels(tags, "conlleval"))
        mentions = tuple(bio.decode_labels(tags))
        return AnnotatedSequence(tokens=("字",) * len(tags), labels=tags, mentions=mentions)

    gold, predicted = columns(sentences)
    expected, _ = compute_scores([list(map(sequence, predicted))], [list(map(sequence, gold))])
    result = score(map(tagged, gold), map(tagged, predicted))
    assert result.f1 == pytest.approx(expected.f1)
    assert result.labels == {
        label: Counts(row.total_ref, row.total_pos, row.true_pos)
        for label, row in expected.type_scores.items()
    }


def test_a_run_of_mixed_types_is_wrong():
    assert score([tagged(["B-LOC", "E-LOC"])], [tagged(["B-LOC", "E-ORG"])]).f1 == 0


def test_looser_matches_and_the_two_stages():
    gold = [(0, 2, "A"), (3, 5, "A"), (6, 8, "A"), (9, 11, "A"), (12, 13, "A")]
    predicted = [(0, 2, "A"), (3, 5, "B"), (6, 7, "A"), (9, 10, "B"), (14, 15, "A")]
    result = scored("字" * 15, gold, predicted)
    assert result.micro == Counts(5, 5, 1)
    assert result.boundary == result.partial == Counts(5, 5, 2)
    assert result.type_accuracy == 0.5
    assert result.errors == {"missed": 1, "spurious": 1, "wrong_boundary": 2, "wrong_type": 1}


def test_predicting_every_label_earns_no_type_accuracy():
    result = scored("甲公司", [(0, 3, "A")], [(0, 3, "A"), (0, 3, "B")])
    assert (result.boundary.f1, result.type_accuracy) == (1, 0)


def test_structures_are_scored_apart():
    split = (7, 12, "SYM", "", ((7, 9), (11, 12)))
    wrong_split = (7, 12, "SYM", "", ((7, 8), (11, 12)))
    gold = [(2, 7, "ORG"), (2, 7, "DEFENDANT"), (2, 4, "LOC"), split, (10, 12, "SYM")]
    result = scored("被告北京甲公司左手和脚疼", gold, [(2, 7, "ORG"), split, wrong_split])
    assert result.structures == {
        "inner": Found(gold=1, correct=0),
        "discontinuous": Counts(gold=1, predicted=2, correct=1),
        "multi_type": Found(gold=2, correct=1),
    }
    assert result.as_dict()["structures"]["discontinuous"]["precision"] == 0.5


def test_seen_entities_ignore_spacing():
    train = [Doc("U . S .", [Entity(0, 7, "LOC")])]
    result = scored("U.S. Ely", [(0, 4, "LOC"), (5, 8, "LOC")], [(0, 4, "LOC")], train=train)
    assert (result.seen, result.unseen) == (Counts(1, 1, 1), Counts(1, 0, 0))
    assert scored("Ely", [], []).seen is None


def test_plain_tags_are_recognised():
    result = score([tagged(["S-N", "S-V", "S-N", "S-N"])], [tagged(["S-N", "S-N", "S-N", "S-N"])])
    assert (result.plain_tags, result.token_accuracy) == (True, 0.75)
    assert not score([tagged(["S-N", "O"])], [tagged(["S-N", "O"])]).plain_tags


def test_text_without_tokens_is_cut_into_words_and_chinese_characters():
    result = scored("Ann Lee在北京.", [(0, 7, "PER")], [(0, 3, "PER")])
    assert (result.tokens.total, result.tokens.correct) == (6, 5)


def test_calibration_compares_scores_with_precision():
    gold = [Doc("甲", [Entity(0, 1, "A")])] * 3 + [Doc("甲")]
    calibration = score(gold, [Doc("甲", [Entity(0, 1, "A", score=0.95)])] * 4).calibration
    assert [(bin.count, bin.precision) for bin in calibration.bins] == [(4, 0.75)]
    assert calibration.error == pytest.approx(0.2)
    assert score(gold, gold).calibration is None


def test_evaluate_asks_the_model_what_it_has_seen():
    class Model:
        def tag_many(self, docs, workers=None):
            return (Doc(doc.text, [Entity(0, 2, "PER")]) for doc in list(docs))

        def has_seen(self, text):
            return text == "张伟"

    gold = (Doc(text, [Entity(0, len(text), "PER")]) for text in ("张伟", "李小龙"))
    result = evaluate(Model(), gold)
    assert (result.seen, result.unseen) == (Counts(1, 1, 1), Counts(1, 1, 0))


def test_no_documents_still_give_every_figure():
    figures = json.loads(json.dumps(score([], []).as_dict(), allow_nan=False))
    assert (figures["f1"], figures["labels"], figures["interval"]) == (0, {}, None)


def test_a_path_is_refused_with_the_remedy():
    with pytest.raises(OnomaError, match=r"onoma\.read\('gold.txt'\)"):
        score("gold.txt", [])
