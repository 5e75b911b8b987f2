"""Choosing each mention's entry, or none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Array
from onoma.doc import SHORT_FORM, Doc, Span
from onoma.errors import log
from onoma.formats.sheets import cell_key
from onoma.linking import chinese, english
from onoma.linking.base import MAX_NAME, Base
from onoma.linking.index import Index
from onoma.paths import StrPath

# A candidate must be this near, and nearer than every other entry by the margin.
_FARTHEST, _MARGIN = 2.25, 1.0
# Only so many of a document's links help with its doubtful mentions, the nearest first.
_CONTEXT = 200
_HAN = re.compile("[\u3400-\u9fff]")
_NOT_LETTERS = re.compile(r"[\W_]+")
_UNSPOKEN = re.compile("[\u0300-\u036f'’.]")
# Tables seldom use a model's words. The usual labels, and the other types that are open to them.
_BROAD_LABELS = {
    "org organization organisation": "company institution school 公司 企业 机构 组织 单位 学校",
    "per person": "people human 人物 人名 人员 个人",
    "loc location gpe": "place city country province 地点 地名 地区 城市 国家 省份",
}


class _Mention(NamedTuple):
    text: str
    labels: frozenset[str]


class Linker:
    """Sets `kb_id` on a document's entities. Labels on one span share it."""

    def __init__(self, base: Base) -> None:
        self.base = base
        self._index = Index(base.names)
        self._entries = np.concatenate([np.arange(len(base.ids)), np.array(base.owners, np.int64)])
        self._kinds = np.array(base.kinds, np.int32)[self._entries]
        self._types = [frozenset(map(cell_key, types)) for types in base.types]
        self._candidates = lru_cache(maxsize=50_000)(self._nearest)
        self._allowed = lru_cache(maxsize=256)(self._kinds_for)

    def __reduce__(self) -> tuple[Any, ...]:
        return Linker, (self.base,)

    def check_types(self, labels: Sequence[str], path: StrPath) -> None:
        if not self._allowed(frozenset(labels)).any():
            types = sorted({kind for types in self.base.types for kind in types})
            log.warning(
                "%s: Nothing will be linked, because none of the types (%s) is one of the labels "
                "(%s). Rename the types, or leave them out.",
                *(path, ", ".join(types[:10]), ", ".join(labels)),
            )

    def __call__(self, doc: Doc) -> Doc:
        if not doc.entities:
            return doc
        labels: dict[tuple[Span, ...], set[str]] = defaultdict(set)
        texts = {}
        for entity in doc.entities:
            labels[entity.spans].add(entity.label)
            if entity.source == SHORT_FORM or entity.spans not in texts:
                texts[entity.spans] = entity.value if entity.source == SHORT_FORM else entity.text
        mentions = {spans: _Mention(texts[spans], frozenset(own)) for spans, own in labels.items()}
        links = self._links(list(dict.fromkeys(mentions.values())))
        if not links:
            return doc
        entities = [
            entity
            if (entry := links.get(mentions[entity.spans])) is None
            else replace(entity, kb_id=self.base.ids[entry])
            for entity in doc.entities
        ]
        return replace(doc, entities=entities)

    def _links(self, mentions: list[_Mention]) -> dict[_Mention, int]:
        found = list(map(self._candidates, mentions))
        sure = [(rank, own[0]) for rank, own in enumerate(found) if len(own) == 1]
        links = {mentions[rank]: entry for rank, entry in sure}
        before = 0
        for rank, (mention, candidates) in enumerate(zip(mentions, found, strict=True)):
            if len(candidates) == 1:
                before += 1
                continue
            near = sure[max(before - _CONTEXT // 2, 0) : before + _CONTEXT // 2]
            linked = list(dict.fromkeys(entry for _, entry in near))
            if not candidates:
                chosen = self._referred_to(mention, linked)
            elif not (chosen := [entry for entry in linked if entry in candidates]):
                others = mentions[max(rank - _CONTEXT // 2, 0) : rank + _CONTEXT // 2]
                said = [other.text for other in others] + [self.base.names[e] for e in linked]
                chosen = self._hinted_at(mention, candidates, said)
            if len(chosen) == 1:
                links[mention] = chosen[0]
        return links

    def _referred_to(self, mention: _Mention, linked: list[int]) -> list[int]:
        text, language = _folded(mention.text)
        allowed = self._allowed(mention.labels)
        return [
            entry
            for entry in linked
            if text and allowed[self._kinds[entry]]
            for name, own in [_folded(self.base.names[entry])]
            if own is language and language.may_refer(text, name)
        ]

    def _hinted_at(
        self, mention: _Mention, candidates: Sequence[int], said: list[str]
    ) -> list[int]:
        if len(candidates) > _CONTEXT:
            return []
        own = f" {_folded(mention.text)[0]} "
        context = "|".join(f" {_folded(text)[0]} " for text in said)
        return [
            entry
            for entry in candidates
            for name, language in [_folded(self.base.names[entry])]
            if any(hint in context and hint not in own for hint in language.hints(name))
        ]

    def _kinds_for(self, labels: frozenset[str]) -> Array:
        wanted = set(map(cell_key, labels))
        for broad, types in _BROAD_LABELS.items():
            if not wanted.isdisjoint(broad.split()):
                wanted.update(broad.split(), types.split())
        return np.array([not types or not wanted.isdisjoint(types) for types in self._types])

    def _nearest(self, mention: _Mention) -> tuple[int, ...]:
        """The entries that the mention could mean, by its own text."""
        allowed, names = self._allowed(mention.labels), self.base.names
        if len(mention.text) > 2 * MAX_NAME or not allowed.any():
            return ()
        text, language = _folded(mention.text)
        same = self._index.same(mention.text)
        same = same[allowed[self._kinds[same]]].tolist()
        # The strictest spelling that any name shares decides: US before us, and C++ before C.
        for spelling in (_in_width, lambda name: _in_width(name).casefold(), _letters):
            wanted = spelling(mention.text)
            if exact := [name for name in same if wanted and spelling(names[name]) == wanted]:
                return tuple(dict.fromkeys(self._entries[exact].tolist()))
        spellings = [text, chinese.canonical(text)] if language is chinese else [text]
        similar = self._index.similar(spellings, self._kinds, allowed)
        distances: dict[int, float] = {}
        for number, entry in zip(similar.tolist(), self._entries[similar].tolist(), strict=True):
            name, own = _folded(names[number])
            if own is language and (distance := language.distance(text, name)) <= _FARTHEST:
                distances[entry] = min(distance, distances.get(entry, distance))
        least = min(distances.values(), default=0)
        return tuple(entry for entry, distance in distances.items() if distance < least + _MARGIN)


def _in_width(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).split())


def _letters(name: str) -> str:
    return _folded(name)[0].replace(" ", "")


@lru_cache(maxsize=20_000)
def _folded(name: str) -> tuple[str, ModuleType]:
    """Without case, accents and punctuation; and the module that knows its language."""
    name = _UNSPOKEN.sub("", unicodedata.normalize("NFKD", name)).casefold()
    if _HAN.search(name):
        return _NOT_LETTERS.sub("", name), chinese
    name = name.replace("+", " plus ").replace("#", " sharp ")
    return _NOT_LETTERS.sub(" ", name).strip(), english
