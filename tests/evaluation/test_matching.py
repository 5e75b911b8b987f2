from hypothesis import given
from hypothesis import strategies as st

from onoma import Doc, Entity, score
from onoma.evaluation.confusion import confusion
from onoma.evaluation.structures import inner

TEXT = "字" * 10


@st.composite
def entity(draw, max_pieces=2):
    cuts = st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2 * max_pieces, unique=True)
    points = sorted(draw(cuts))
    spans = tuple(zip(points[::2], points[1::2], strict=False))
    return Entity(spans[0][0], spans[-1][1], draw(st.sampled_from("AB")), fragments=spans)


ENTITIES = st.lists(entity(), max_size=7)
CONTINUOUS = st.lists(entity(max_pieces=1), max_size=5)


def scored(gold, predicted):
    return score([Doc(TEXT, gold)], [Doc(TEXT, predicted)])


def covered(entity):
    return {index for span in entity.spans for index in range(*span)}


@given(ENTITIES, ENTITIES)
def test_counts_add_up(gold, predicted):
    result = scored(gold, predicted)
    errors = result.errors
    paired = result.correct + errors["wrong_boundary"] + errors["wrong_type"]
    assert paired + errors["missed"] == result.gold
    assert paired + errors["spurious"] == result.predicted
    cells = confusion(result)
    for label, counts in result.labels.items():
        for axis, total in enumerate((counts.gold, counts.predicted)):
            assert sum(n for cell, n in cells.items() if cell[axis] == (None, label)) == total


@given(ENTITIES, ENTITIES)
def test_pairs_overlap_and_the_unpaired_do_not(gold, predicted):
    mistakes = scored(gold, predicted).mistakes
    for mistake in mistakes:
        if mistake.gold and mistake.predicted:
            assert covered(mistake.gold) & covered(mistake.predicted)
            assert (mistake.kind == "wrong_type") == (mistake.gold.spans == mistake.predicted.spans)
    missed = {i for m in mistakes if m.kind == "missed" for i in covered(m.gold)}
    assert not any(covered(m.predicted) & missed for m in mistakes if m.kind == "spurious")


@given(ENTITIES, ENTITIES)
def test_order_changes_nothing(gold, predicted):
    assert scored(gold, predicted).as_dict() == scored(gold[::-1], predicted[::-1]).as_dict()


@given(CONTINUOUS, CONTINUOUS)
def test_partial_matching_pairs_as_many_as_possible(gold, predicted):
    def most(gold, predicted):
        if not gold:
            return 0
        first, *rest = gold
        partners = [p for p in predicted if p.label == first.label and covered(p) & covered(first)]
        options = [1 + most(rest, [p for p in predicted if p is not q]) for q in partners]
        return max([most(rest, predicted), *options])

    result = scored(gold, predicted)
    (matched,) = result.documents
    assert result.partial.correct == result.correct + most(
        matched.only_gold, matched.only_predicted
    )


@given(ENTITIES)
def test_inner_entities_lie_within_a_piece_of_another(entities):
    entities = Doc(TEXT, entities).entities
    assert inner(entities) == [
        entity
        for entity in entities
        if any(
            start <= entity.start and entity.end <= end
            for other in entities
            if other.spans != entity.spans
            for start, end in other.spans
        )
    ]


def test_one_document_with_many_entities():
    size = 10_000
    text = "字" * 3 * size
    gold = [Entity(3 * i, 3 * i + 2, "A") for i in range(size)] + [Entity(0, len(text), "B")]
    predicted = [Entity(3 * i + 1, 3 * i + 3, "A") for i in range(size)]
    figures = score([Doc(text, gold)], [Doc(text, predicted)]).as_dict()
    assert figures["errors"]["wrong_boundary"] == figures["structures"]["inner"]["gold"] == size
