from onoma import Doc, Entity
from onoma.evaluation.suspects import find_suspects


class Model:
    labels = ("A", "B")

    def candidates(self, docs):
        rows = [(0, "A", 0.99), (1, "B", 0.9), (1, "A", 0.1), (2, "A", 0.95), (3, "A", 0.3)]
        rows.append((5, "B", 0.4))
        entities = [Entity(at, at + 1, label, score=score) for at, label, score in rows]
        return (Doc(doc.text, entities) for doc in docs)


def test_the_firmest_disagreement_comes_first():
    entities = [Entity(0, 1, "A"), Entity(1, 2, "A"), Entity(3, 4, "A"), Entity(4, 5, "UNKNOWN")]
    suspects = find_suspects(Model(), iter([Doc("甲乙丙丁戊己", entities)]))
    assert [(s.mistake.kind, s.mistake.entities[0].text, s.confidence) for s in suspects] == [
        ("spurious", "丙", 0.95),
        ("wrong_type", "乙", 0.9),
        ("missed", "丁", 0.7),
    ]
