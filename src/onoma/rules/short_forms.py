"""Short forms that a text declares: 甲有限公司（以下简称甲公司）, Acme Corp. ("Acme")."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from operator import attrgetter

from msgspec.structs import replace

from onoma.doc import SHORT_FORM, Doc, Entity
from onoma.rules.book import ANY
from onoma.text.automaton import Automaton
from onoma.text.views import DROP, Batch, Folding, plain

_FOLDING = Folding(width=True, spaces=DROP)
_LONGEST = 40
# White space may stand anywhere in text from a PDF.
_CUE = r"(?:(?:以\s*)?下\s*(?:[文均]\s*){0,2}(?:简\s*)?|简\s*)称[为作]?\s*[:：]?"
_ENGLISH_CUE = r"(?i:here(?:in)?after|henceforth),?(?:\s+(?:referred to|called))?(?:\s+as)?"
_DECLARATION = re.compile(
    rf"""\.?\s{{0,3}}(?:
        [(（〔\[【](?:[^()（）]{{1,60}}?[,，;；])??\s*
            (?:{_CUE}|{_ENGLISH_CUE}|(?=(?:the\s+)?["“]))
            \s*(?:the\s+)?(?P<forms>(?:[^()（）〕\]】,，;；。]|[(（][^()（）]{{1,12}}[)）]){{1,80}})
      | [,，]\s*(?:{_CUE}|{_ENGLISH_CUE})\s*(?:the\s+)?
            (?P<bare>[^()（）,，;；。.]{{1,30}})(?=[,，;；。.)）])
      | \((?P<initials>[A-Z][A-Za-z&.-]{{1,11}})\)
    )""",
    re.VERBOSE,
)
_HINT = re.compile(r'称|[Hh]e(?:rein|re|nce)(?:after|forth)|[(（](?:(?:the\s+)?["“]|[A-Z])')
_QUOTED = re.compile(r"""["“「『'‘]([^"“”「」『』]+?)["”」』'’]""")
_BETWEEN = re.compile(r"或者?|[、/]| or ")
_COLLECTIVE = re.compile(
    "[二两三四五六七八九各][位名家]?(?:原告|被告|被?上诉人|被?申请人|被执行人|第三人|公司|人|方)"
)
# Such a form is also an ordinary noun, and the end of other names: 子公司, Ford Motor Company.
_NOUNS = {"公司", "集团", "银行", "企业", "医院", "学校", "Company", "Corporation", "Group", "Bank"}
_NOUN_ALONE = re.compile(
    r"(?:(?<![\u3400-\u9fff])|(?<=[本该我对与和及向为由在于是给将把被从]))[\u3400-\u9fff]{2}(?!法)"
    r"""|(?:(?<=\b[Tt]he\s)|(?<=["“]))[A-Z]"""
)
_HAN_GAP = re.compile(r"(?<=[\u2e80-\u9fff（）])\s+|\s+(?=[\u2e80-\u9fff（）])")


def with_short_forms(doc: Doc, labels: Collection[str], layers: Mapping[str, str]) -> Doc:
    """Every use of a declared short form becomes an entity, whose value is the full name."""
    if not (doc.entities and _HINT.search(doc.text)):
        return doc
    declared: dict[str, list[Entity]] = {}
    counts = Counter(entity.label for entity in doc.entities)
    # Of the entities that end before a declaration, it is the outermost; and a kind, not a role.
    ranked = sorted(doc.entities, key=lambda e: (e.start, e.label in layers, -counts[e.label]))
    for entity in ranked:
        if ANY in labels or entity.label in labels:
            for form in _declared_after(entity, doc.text):
                names = declared.setdefault(form, [])
                names += [entity] * (not names or names[-1].end < entity.end)
    if not declared:
        return doc
    forms = list(declared)
    rows = Automaton(forms, _FOLDING, whole_words=True)(Batch([doc.text])).tolist()
    uses = []
    for start, end, form in sorted(rows, key=lambda row: row[0] - row[1]):
        # A form may be declared again for another name, as when a file holds several judgments.
        names = declared[forms[form]]
        name = names[max(bisect_right(names, start, key=attrgetter("end")) - 1, 0)]
        if forms[form] in _NOUNS and not _NOUN_ALONE.match(doc.text, start):
            continue
        if start >= name.end or len(forms[form]) > 2:
            value = _HAN_GAP.sub("", " ".join(name.text.split()))
            uses.append(Entity(start, end, name.label, source=SHORT_FORM, value=value))
    full_names = [entity for names in declared.values() for entity in names]
    return replace(doc, entities=_merged(doc, uses, full_names, layers))


def _declared_after(entity: Entity, text: str) -> Iterator[str]:
    found = _DECLARATION.match(text, entity.end, entity.end + 200)
    if found is None:
        return
    if initials := found["initials"]:
        if _abbreviates(initials, entity.text):
            yield initials
        return
    listed = found["forms"] or found["bare"]
    for form in _QUOTED.findall(listed) or _BETWEEN.split(listed):
        if 2 <= len(form := plain(form).strip(",.")) <= _LONGEST and not _COLLECTIVE.fullmatch(
            form
        ):
            yield form


def _abbreviates(initials: str, name: str) -> bool:
    """Two or more capitals, which the name has in that order, starting with its first."""
    capitals = [letter for letter in initials if letter.isupper()]
    name = re.sub(r"^[Tt]he ", "", name).upper()
    letters = iter(name)
    in_order = all(capital in letters for capital in capitals)
    return 2 <= len(capitals) < len(name) - 1 and name[0] == capitals[0] and in_order


def _merged(
    doc: Doc, uses: list[Entity], full_names: list[Entity], layers: Mapping[str, str]
) -> list[Entity]:
    """A use gives way to a longer entity of its layer, and displaces one that is no longer."""
    standing: dict[tuple[str, int], list[Entity]] = {}

    def cells(entity: Entity) -> list[list[Entity]]:
        layer = layers.get(entity.label, "")
        return [standing.setdefault((layer, at), []) for at in range(entity.start, entity.end)]

    entities = {entity.key: entity for entity in doc.entities}
    for entity in doc.entities:
        for cell in cells(entity):
            cell.append(entity)
    protected = {entity.key for entity in full_names}
    for use in uses:
        rivals = {rival.key: rival for cell in cells(use) for rival in cell}
        longest = max((rival.end - rival.start for rival in rivals.values()), default=0)
        if longest > use.end - use.start or not protected.isdisjoint(rivals):
            continue
        if use.key in rivals:  # Other labels on the span are then meant to be there.
            use, rivals = replace(use, score=rivals[use.key].score), {}
        for key in rivals:
            entities.pop(key, None)
        entities[use.key] = use
        protected.add(use.key)
        for cell in cells(use):
            cell.append(use)
    return list(entities.values())
