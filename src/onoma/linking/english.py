"""How far a mention is from a name, in languages that put spaces between words."""

from functools import lru_cache
from math import inf

from rapidfuzz.distance import OSA

_LEGAL_FORMS = {
    *("inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited"),
    *("llc", "llp", "plc", "gmbh", "ag", "sa", "nv", "bv"),
}
_SMALL_WORDS = frozenset(["the", "of", "and", "for", "de"])
_SHORTENED = {
    "assn": "association",
    "dept": "department",
    "intl": "international",
    "inst": "institute",
    "mt": "mount",
    "natl": "national",
    "st": "saint",
    "univ": "university",
    "centre": "center",
    "organisation": "organization",
}
_TITLES = frozenset(["the", "mr", "mrs", "ms", "dr", "prof", "sir"])
_QUALIFIERS = frozenset(
    ["new", "great", "upper", "lower", "central"]
    + [point + ending for point in ("north", "south", "east", "west") for ending in ("", "ern")]
)
"""These make another place of a name: New Mexico."""
_OTHER_FORM, _MISSPELT = 1.0, 2.0


def distance(mention: str, name: str) -> float:
    """Both are folded, with a space between words and no punctuation."""
    (said, short), (full, own) = _words(mention), _words(name)
    if "".join(said) == "".join(full):
        return 0.0
    cost = 0.0 if said[len(short) :] == full[len(own) :] else _OTHER_FORM
    if short != said and own == full:
        cost += 0.5  # Apple Inc. is less likely to be plain Apple than Apple Incorporated.
    if "".join(short) == "".join(own):
        return cost
    if len(short) != len(own):
        return inf
    differing = [pair for pair in zip(short, own, strict=True) if pair[0] != pair[1]]
    return _MISSPELT + cost / 4 if len(differing) == 1 and _is_slip(*differing[0]) else inf


def may_refer(mention: str, name: str) -> bool:
    """Whether the mention could stand for a name that the same document gives: Obama, IBM."""
    short, full = _words(mention)[1], _words(name)[1]
    if len(short) < len(full) and short in (full[: len(short)], full[-len(short) :]):
        return _QUALIFIERS.isdisjoint(set(full) - set(short))
    if len(short) == len(full) > 1 and short[-1] == full[-1]:
        return all(word in (own, own[0]) for word, own in zip(short, full, strict=True))
    return len(full) > 1 and "".join(short) == "".join(word[0] for word in full)


def hints(name: str) -> list[str]:
    """What other mentions might say, to show that this name is meant."""
    return [f" {word} " for word in _words(name)[1] if len(word) > 3]


@lru_cache(maxsize=20_000)
def _words(name: str) -> tuple[list[str], list[str]]:
    """Those that count, with the legal form and without."""
    words = name.split()
    # Mrs Obama may be named after her husband.
    if words and words[0] in _TITLES and len(words) > 1 + (words[0] == "mrs"):
        del words[0]
    bare = words = [_SHORTENED.get(w, w) for w in words if w not in _SMALL_WORDS] or words
    while len(bare) > 1 and bare[-1] in _LEGAL_FORMS:
        bare = bare[:-1]
    return words, bare


def _is_slip(word: str, own: str) -> bool:
    """In short words, another letter makes another name: Colombia, Columbia."""
    if not (word.isalpha() and own.isalpha() and word[0] == own[0] and len(own) >= 6):
        return False
    if len(own) < 9 and sorted(word) != sorted(own):
        return False
    most = 1 + (len(own) >= 12)
    return OSA.distance(word, own, score_cutoff=most) <= most
