"""Models that were stored in format version 1 keep loading, and tag as they did."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import onoma

FOLDERS = sorted(card.parent for card in Path(__file__).parent.glob("*/onoma.json"))
SCORES = ("score", "boundary_score", "type_score")


def entities_and_scores(docs):
    entities = [[replace(e, **dict.fromkeys(SCORES)) for e in doc.entities] for doc in docs]
    return entities, [getattr(e, name) for doc in docs for e in doc.entities for name in SCORES]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_model_tags_as_it_did(folder, tmp_path):
    expected = list(onoma.read(folder / "expected.jsonl"))
    entities, scores = entities_and_scores(expected)
    assert any(entities)
    # Processors differ in how they multiply int8.
    tolerance = 0.02 if "int8" in folder.name else 0.001

    stored = onoma.load(folder)
    stored.save(tmp_path / "again")
    for model in (stored, onoma.load(tmp_path / "again")):
        found = entities_and_scores([model.tag(replace(doc, entities=())) for doc in expected])
        assert found[0] == entities
        assert found[1] == pytest.approx(scores, abs=tolerance)
