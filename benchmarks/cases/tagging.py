"""Each preset and head, the judicial pack, rules and linking."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

import onoma
from benchmarks import systems
from benchmarks.cases import Case, Sample, Work, blank_spacy
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from onoma import Doc
from onoma.linking import Base, Linker

_PEERS = {"spacy": "spaCy", "crfsuite": "CRFsuite", "bilstm": "BiLSTM"}
_TRAINED_ON = {"zh": "resume", "en": "wikigold"}
_SYSTEMS = {
    "zh": {
        **dict.fromkeys(("standard", "standard-softmax", "standard-span"), "spacy"),
        **dict.fromkeys(("fast", "crf", "hmm"), "crfsuite"),
        **dict.fromkeys(("char-lstm-crf", "radical-lstm-crf", "transformer-crf"), "bilstm"),
        "char-gru-crf": None,
    },
    "en": {
        "standard": "spacy",
        **dict.fromkeys(("fast", "crf"), "crfsuite"),
        **dict.fromkeys(("cnn-lstm-crf", "word-rnn-crf"), "bilstm"),
    },
}
_LAYERED = {"zh": ("cail", "nested"), "en": ("chia", "discontinuous")}
_PATTERNS = {
    "DATE": r"\d{4}年(?:\d{1,2}月(?:\d{1,2}日)?)?|\b\d\d?/\d\d?/\d{2,4}\b",
    "SHARE": r"\d+(?:\.\d+)?%",
    "EMAIL": r"\b[a-z][a-z.]*@[a-z]+\.[a-z.]+",
}
_N_NAMES = 20_000


def jobs(language: str) -> list[Job]:
    """Brief trainings: speed depends little on how good a model is."""
    names = dict.fromkeys([*_SYSTEMS[language], *_PEERS])
    return [_job(_LAYERED[language][0], "standard")] + [
        _job(_TRAINED_ON[language], name) for name in names
    ]


def default_model(plan: Plan, language: str) -> Path:
    return plan.store.model(_job(_TRAINED_ON[language], "standard"))


def spacy_model(plan: Plan, language: str) -> Path:
    return plan.store.model(_job(_TRAINED_ON[language], "spacy"))


def cases(plan: Plan, language: str, docs: Sequence[Doc]) -> list[Case]:
    """The dictionary and the knowledge base hold the entities of `docs`."""

    @cache
    def tagger(job: Job) -> Callable[[Sequence[Doc]], object]:
        return systems.load(job, plan.store.model(job))

    def tagging(job: Job, sample: Sample) -> Work:
        return partial(tagger(job), list(map(Doc, sample.texts)))

    def case(name: str, job: Job, peer: str | None) -> Case:
        if peer is None:
            limit = partial(_products, plan.store.model(job))
            return Case(name, partial(tagging, job), "Its matrix products", limit, is_limit=True)
        theirs = partial(tagging, _job(_TRAINED_ON[language], peer))
        return Case(name, partial(tagging, job), _PEERS[peer], theirs)

    corpus, kind = _LAYERED[language]
    names = _names(docs, _N_NAMES)
    return [
        *(
            case(f"Tag, `{name}`", _job(_TRAINED_ON[language], name), peer)
            for name, peer in _SYSTEMS[language].items()
        ),
        case(f"Tag, `standard`, {kind}", _job(corpus, "standard"), "spacy"),
        *([Case("Tag, `zh-judicial`", _judicial)] if language == "zh" else []),
        Case("Dictionary", partial(_dictionary, names), "spaCy's ruler", partial(_ruler, names)),
        Case("Patterns", _patterns, "`re.finditer`", _bare_patterns, is_limit=True),
        *(
            Case(f"Link, {n:,} names", partial(_linking, own), "RapidFuzz", partial(_fuzzy, own))
            for n in (_N_NAMES // 2, 5 * _N_NAMES)
            for own in [list(_names(docs, 2 * n))[::2]]  # Half of the entities are not there.
        ),
    ]


def _rules_file(sample: Sample, names: dict[str, str]) -> Path:
    sample.lines("names.txt", (f"{name}\t{label}" for name, label in names.items()))
    return sample.lines("dictionary.toml", ["[[dictionary]]", "file = 'names.txt'"])


def _job(corpus: str, system: str) -> Job:
    epochs = {"crfsuite": 30, "spacy": 1, "bilstm": 1, "char-gru-crf": 1}.get(system, 4)
    return Job(corpus, system, epochs=epochs, sentences=150 if corpus == "chia" else 400)


def _names(docs: Sequence[Doc], count: int) -> dict[str, str]:
    """Filled up with pairs of the entities."""
    names = {entity.text: entity.label for doc in docs for entity in doc.entities}
    chance, real = random.Random(0), sorted(names)
    while len(names) < min(count, len(real) ** 2 // 2):
        names.setdefault(" ".join(chance.sample(real, 2)), "ORG")
    return names


def _tagged(recognizer: onoma.Recognizer, sample: Sample) -> Work:
    return lambda: list(recognizer.tag_many(sample.texts, workers=1))


def _products(model: Path, sample: Sample) -> Work:
    """As many multiplications as the network has weights, for each character."""
    weights = onoma.load(model).bundle.weights
    n_weights = sum(array.size for name, array in weights.items() if name.startswith("encoder"))
    left, right = np.ones((500, 512), np.float32), np.ones((512, n_weights // 512), np.float32)
    return lambda: sum((left[: sample.size - at] @ right).size for at in range(0, sample.size, 500))


def _judicial(sample: Sample) -> Work:
    return _tagged(onoma.load("zh-judicial"), sample)


def _dictionary(names: dict[str, str], sample: Sample) -> Work:
    return _tagged(onoma.load("none", rules=_rules_file(sample, names)), sample)


def _ruler(names: dict[str, str], sample: Sample) -> Work:
    pipeline = blank_spacy(sample.language)
    patterns = [{"label": label, "pattern": name} for name, label in names.items()]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    return lambda: list(pipeline.pipe(sample.texts))


def _patterns(sample: Sample) -> Work:
    rules = (f"[[pattern]]\nlabel = '{key}'\nregex = '{regex}'" for key, regex in _PATTERNS.items())
    return _tagged(onoma.load("none", rules=sample.lines("patterns.toml", rules)), sample)


def _bare_patterns(sample: Sample) -> Work:
    patterns = list(map(re.compile, _PATTERNS.values()))
    return lambda: [list(each.finditer(text)) for text in sample.texts for each in patterns]


def _linking(names: list[str], sample: Sample) -> Work:
    """The time includes indexing the names, since a linker remembers the mentions that it met."""
    base = Base(names, [0] * len(names), [()], names, [])
    return lambda: list(map(Linker(base), sample.docs))


def _fuzzy(names: list[str], sample: Sample) -> Work:
    from rapidfuzz import fuzz, process

    mentions = {entity.text for doc in sample.docs for entity in doc.entities}
    best = partial(process.extractOne, choices=names, scorer=fuzz.ratio, score_cutoff=80)
    return lambda: list(map(best, mentions))
