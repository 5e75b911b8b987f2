"""Weak labels for case reports, whose names are masked: 张某强, 上海某科技有限公司.

A name is told from its neighbours by how the whole report, and the whole corpus, uses it. What
stays in doubt is cut out with its clause, so that it is never taught as being no entity.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick, MatchKind

from judicial import name_shapes as shapes
from judicial.words import dictionary, listed, options
from onoma import Doc, Entity

DOUBT = "?"

_SURNAMES = options("common-surname", "other-surname", "rare-surname")
_COMPOUND = "|".join(sorted(options("compound-surname")))
_MASKED = re.compile(f"({_COMPOUND}|[\u4e00-\u9fff])(某+)([甲乙丙丁戊己庚辛]|[1-9](?![\\d.年月]))?")
_WORD_TOO = set(
    "向于和时后那从都同原常应成经由关过有是年区本法庭路东南门明山家国部位来计全但别公水线户"
)
_AFTER_NAME = set("，。、；：（）,;()的与在等及以为对将向和不系之因诉犯均已于")
_PAGE_NUMBER = re.compile(r"^\d{1,4}(?:\n|\Z)", re.MULTILINE)
_TITLE = re.compile(r"《[^《》某]{1,90}》")
_CLAUSE = re.compile(r"[^，。；：,;\n]*[，。；：,;\n]*")
_UNLISTED_CAUSE = re.compile(
    r"(?<![犯定认有无本该数悔此彼论两二个重轻余漏前后新原入出治同一何类之的其他种判涉疑异])"
    r"罪(?![犯名行责状过刑数与])|(?<=[同权任偿害贷])纠纷|.(?=一案)|纠纷案(?!件)"
)
_UNMASKED = re.compile(f"(?<=[告诉害请行三证]人)[{''.join(sorted(options('common-surname')))}]")
_FULL_LINE = 30


class Report:
    """A report's text without the PDF's layout, and the label of each character."""

    def __init__(self, raw: str) -> None:
        body = _PAGE_NUMBER.sub("", raw.partition("基本案情\n")[2]).replace(" ", "")
        lines = body.splitlines()
        self.text = "".join(line + "\n" * _ends_paragraph(line) for line in lines)
        self.labels = [""] * len(self.text)
        self.entities: list[Entity] = []

    def is_free(self, start: int, end: int) -> bool:
        return not any(self.labels[start:end])

    def mark(self, start: int, end: int, label: str) -> None:
        if self.is_free(start, end):
            self.labels[start:end] = [label] * (end - start)
            if label.isalpha():
                self.entities.append(Entity(start, end, label))

    def passages(self, size: int = 160) -> Iterator[Doc]:
        """Runs of clauses in which nothing is in doubt."""
        start = 0
        for clause in _CLAUSE.finditer(self.text):
            first, end = clause.span()
            doubtful = DOUBT in self.labels[first:end]
            if doubtful or first == end or (end - start > size and clause[0][-1] in "。；\n"):
                stop = first if doubtful else end
                own = [e for e in self.entities if start <= e.start < stop]
                if stop - start > 10 and all(e.end <= stop for e in own):
                    moved = [Entity(e.start - start, e.end - start, e.label) for e in own]
                    yield Doc(self.text[start:stop], moved)
                start = end


def label_reports(texts: Sequence[str]) -> Iterator[Report]:
    reports = [report for report in map(Report, texts) if report.text.count("某") > 3]
    naming = _naming_odds(reports)
    causes = AhoCorasick([*listed("causes"), *listed("charges")], MatchKind.LeftmostLongest)
    for report in reports:
        for title in _TITLE.finditer(report.text):
            report.mark(*title.span(), "-")
        _mark_courts(report)
        _mark_organisations(report)
        _mark_people(report, naming)
        for _, start, end in causes.find_matches_as_indexes(report.text):
            whole = (start and report.labels[start - 1]) or shapes.starts_cause(report.text, start)
            plain = report.text[end - 1] in "纷罪" or report.text.startswith(("一案", "案"), end)
            report.mark(start, end, "CAUSE" if whole and plain else DOUBT)
        for pattern in (_UNLISTED_CAUSE, _UNMASKED, shapes.ORG_LEFT_OVER, shapes.COURT_LEFT_OVER):
            for match in pattern.finditer(report.text):
                report.mark(match.end() - 1, match.end(), DOUBT)
        yield report


def _ends_paragraph(line: str) -> bool:
    return len(line) < _FULL_LINE and (line[-1:] in "。：）条款" or len(line) < 10)


def _mark_courts(report: Report) -> None:
    for ending in shapes.COURT_ENDING.finditer(report.text):
        for start in shapes.starts(report.text, ending.start()):
            if shapes.is_court(report.text[start : ending.end()]):
                whole = shapes.may_start(report.text, start)
                report.mark(start, ending.end(), "COURT" if whole else DOUBT)
                break


def _mark_organisations(report: Report) -> None:
    """Learns the names where their start is plain to see, and then finds them everywhere."""
    text, names = report.text, set()
    for ending in shapes.ORG_ENDING.finditer(text):
        if report.is_free(*ending.span()):
            for start in shapes.starts(text, ending.start()):
                name = text[start : ending.end()]
                if shapes.is_organisation(name) and shapes.plainly_starts(text, start, name):
                    names.add(name)
                    break
    names |= set(shapes.SHORT_FORM.findall(text))
    if not names:
        return
    finder = AhoCorasick(sorted(names), MatchKind.LeftmostLongest)
    for _, start, end in finder.find_matches_as_indexes(text):
        name = text[start:end]
        whole = shapes.may_start(text, start) and not shapes.RUNS_ON.match(text, end)
        # In 张某经营部, 张某 may be the owner.
        owner = name[1] == "某" and re.search(f"{name[:2]}某?[，。、的与在]", text)
        report.mark(start, end, "ORG" if whole and not (owner and text.count(name) < 3) else DOUBT)


def _naming_odds(reports: Sequence[Report]) -> dict[str, float]:
    """How much likelier a character is after 张某, where it may end the name, than after 张某某."""
    after = {1: Counter[str](), 2: Counter[str]()}
    for report in reports:
        for _, mask, following in set(re.findall("([^某])(某某?)(?=([^某]))", report.text)):
            after[len(mask)][following] += 1
    base = after[1]["的"] / after[2]["的"]
    return {sign: (n + 0.5) / (base * after[2][sign] + 0.5) for sign, n in after[1].items()}


def _mark_people(report: Report, naming: dict[str, float]) -> None:
    text = report.text + "\n\n"
    masked = [m for m in _MASKED.finditer(text) if report.is_free(*m.span())]
    followers: dict[str, Counter[str]] = {}
    introduced = set()
    for match in masked:
        followers.setdefault(match[0], Counter())[text[match.end()]] += 1
        if shapes.INTRODUCED.search(text, max(match.start() - 3, 0), match.start()):
            introduced.add(match[0])
    for match in masked:
        (start, end), name, sign = match.span(), match[0], text[match.end()]
        seen, odds = followers[name], naming.get(sign, 1)
        bare = sum(seen[each] for each in _AFTER_NAME)
        in_place = shapes.ends_in_place(text, start + 1) or shapes.IS_PLACE.match(text, end)
        counted = name[-1].isdigit() and not (bare and seen.total() > 1)  # 给张某5万元
        attested = name in introduced and (bare > 1 or seen[sign] > 2)
        if match[1] not in _SURNAMES and len(match[1]) == 1:
            if name in introduced or not shapes.FUNCTION_WORD.match(match[1]):
                report.mark(end - 1, end, "-" if shapes.IS_PLACE.match(text, end) else DOUBT)
        elif in_place or counted or (match[1] in _WORD_TOO and not attested):
            report.mark(start, end, DOUBT)
        elif name[-1] != "某" or match[2] != "某" or sign in _AFTER_NAME or not sign.isalpha():
            known = bare or not sign.isalpha() or not shapes.NAMES_A_THING.match(text, end)
            report.mark(start, end, "PERSON" if known else DOUBT)
        elif _ends_name(text, end, seen, bare, odds):
            report.mark(start, end + 1, "PERSON")
        else:
            word = seen[sign] == 1 and text[end : end + 2] in dictionary()
            plain = (odds < 2 or word) if bare else odds < 1.5 and name in introduced
            plain = plain and (bare > 1 or not shapes.NAMES_A_THING.match(text, end))
            report.mark(start, end, "PERSON" if plain else DOUBT)


def _ends_name(text: str, at: int, seen: Counter[str], bare: int, odds: float) -> bool:
    """Whether the character after 张某 ends the name. It must once stand before a plain end."""
    closed = re.search(re.escape(text[at - 2 : at + 1]) + "[，。、；（(,的与在等犯诉]", text)
    count = seen[text[at]]
    return bool(closed) and (odds > 3.5 or (not bare and count > 2 and 2 * count > seen.total()))
