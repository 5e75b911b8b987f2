"""Linking shortened court names, and the memory that a large knowledge base takes."""

import gzip
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import timing
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import CORES, Cost, measure, module
from benchmarks.report import Table, Target
from onoma import Doc, Entity
from onoma.linking import Base, Linker

Cases = list[tuple[str, str | None]]
"""Mentions, each with the name that it stands for; None if that is not in the knowledge base."""

_DECLARED = re.compile(r"法院(?=[（(](?:以下简称|下称|简称)[“\"]?(\w{2,14}[院法])[”\"]?[）)])")
_UNIT = r"(?<![发新林垦矿])(?:[省市区县]|地区)(?<!自治.)|(?<=..)(?:壮族|回族|维吾尔)?自治区"


def jobs(plan: Plan) -> list[Job]:
    return []


def report(plan: Plan) -> Iterator[Table | Target]:
    courts = json.loads((plan.store.corpora / "legal-lists/courts.json").read_text("utf-8-sig"))
    names = [court["court"] for court in courts]
    shortened = _shortened(courts)
    absent = set(names[::10])
    outcomes = {
        "Shortened by rule": _outcomes(names, shortened),
        "Short forms that case reports declare": _outcomes(names, _declared(plan, names)),
        "Shortened by rule, courts taken out of the list": _outcomes(
            [name for name in names if name not in absent],
            [(mention, None) for mention, name in shortened if name in absent],
        ),
    }
    note = (
        "Each mention stands alone, with no document to help. A form made by rule is left out if "
        "two courts share it. For a court that was taken out, any link is wrong."
    )
    rows: list[list[str | float]] = [[title, *own] for title, own in outcomes.items()]
    yield Table("Court names", ["Mentions", "Count", "Right, %", "Wrong, %"], rows, note)
    yield Target("Right links, %", outcomes["Shortened by rule"][1], "at least", 95)
    for title, (_, _, wrong) in outcomes.items():
        yield Target(f"Wrong links, %: {title.lower()}", wrong, "under", 1)
    size = 20_000 if plan.quick else 1_000_000
    cost = _large_base(size) if plan.timed else timing.NOT_MEASURED
    note = "Company names, each with an alias. One core loads them and links 1,000 mentions."
    row = [cost.cpu_seconds, cost.peak_mb]
    yield Table(f"A knowledge base of {size:,} entries", ["CPU, s", "Peak MB"], [row], note)
    yield Target(f"Peak MB with {size:,} entries", cost.peak_mb, "under", 1500)


def _outcomes(names: list[str], cases: Cases) -> tuple[int, float, float]:
    link = Linker(Base(names, [0] * len(names), [()], names, []))
    links = [link(Doc(m, [Entity(0, len(m), "COURT")])).entities[0].kb_id for m, _ in cases]
    right = sum(found == name for found, (_, name) in zip(links, cases, strict=True))
    wrong = sum(found not in (name, None) for found, (_, name) in zip(links, cases, strict=True))
    return len(cases), 100 * right / len(cases), 100 * wrong / len(cases)


def _shortened(courts: Sequence[dict[str, str]]) -> Cases:
    cases: Cases = []
    for court in courts:
        name = court["court"]
        brief = re.sub("第?(.?)([中高])级(?:人民)?法院", r"\1\2院", name.replace("第", ""))
        brief = re.sub("(?:人民|基层)(?=法院)", "", brief)
        local = re.sub(r"^\w{2,5}?(?:省|自治区|市)(?=\w{2,}[市区州盟])", "", brief)
        forms = {name.replace("人民法院", "法院"), brief, local}
        forms |= {re.sub(rf"(?<=\w\w)(?:{_UNIT})", "", form) for form in (brief, local)}
        if court["level"] == "4" and not name.startswith(court["province"][:2]):
            forms |= {court["province"] + name, court["province"] + local}
        cases += [(form, name) for form in sorted(forms - {name})]
    counts = Counter([form for form, _ in cases] + [court["court"] for court in courts])
    return [case for case in cases if counts[case[0]] == 1]


def _declared(plan: Plan, names: list[str]) -> Cases:
    """Those declared after a listed name. 一审法院 and the like name no court by themselves."""
    cases: dict[tuple[str, str | None], None] = {}
    listed = set(names)
    with gzip.open(plan.store.corpora / "judicial/unlabelled.jsonl.gz", "rt") as file:
        for text in (json.loads(line)["text"] for line in file):
            for found in _DECLARED.finditer(text):
                tails = (text[max(found.end() - n, 0) : found.end()] for n in range(30, 5, -1))
                name = next((tail for tail in tails if tail in listed), None)
                if name and not re.match("[一二原再]审|[省市区县][中高法]", found[1]):
                    cases[found[1], name] = None
    return list(cases)


def _large_base(size: int) -> Cost:
    chance = random.Random(0)
    cities = ["北京", "上海", "深圳市", "杭州", "成都", "武汉市", "南京", "西安"]
    trades = ["科技", "信息技术", "贸易", "建筑工程", "餐饮管理", "医疗器械", "物流"]
    characters = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
    with tempfile.TemporaryDirectory() as scratch:
        base, rules, texts = (Path(scratch, name) for name in ("kb.csv", "rules.toml", "texts.txt"))
        with base.open("w", encoding="utf-8") as file, texts.open("w", encoding="utf-8") as lines:
            file.write("id,name,aliases,type\n")
            for number in range(size):
                brand = "".join(chance.choices(characters, k=chance.randint(2, 4)))
                city, trade = chance.choice(cities), chance.choice(trades)
                file.write(f"C{number:08},{city}{brand}{trade}有限公司,{brand}{trade},ORG\n")
                if number % (size // 1000) == 0:
                    lines.write(f"{brand}公司\n")
        rules.write_text("[[pattern]]\nlabel = 'ORG'\nregex = '.+'\n")
        return measure(
            module("onoma", "tag", "none", texts, "--rules", rules, "--kb", base), CORES[:1]
        )
