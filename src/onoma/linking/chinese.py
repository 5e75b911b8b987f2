"""How far a Chinese mention is from a name, given the ways in which people shorten names.

One character often tells two names apart (东城, 西城), so edit distance alone would mislead.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import inf

from rapidfuzz.distance import OSA, Prefix

from onoma.linking.places import (
    COUNTRY,
    PROVINCE_OF,
    PROVINCES,
    UNIT,
    Place,
    is_place,
    is_word,
    split_places,
)

# Both the mention and the name are rewritten by these.
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        "^中华人民共和国(?=..)|(?:基层)?人民(?=法院|检察院|政府)|基层(?=法院)|(?<=铁路)运输": "",
        "第(?=[一二三四五六七八九十])|生产建设(?=兵团)": "",
        "(?<=最高)[法院]$": "法院",
        "(?<=最高)检$": "检察院",
        "(?<=[中高])(?:院|法)$|(?<=[中高])级法$": "级法院",
        "(?<=[市区县旗])法$": "法院",
        "知产(?=法[院庭])": "知识产权",
        "铁(?:运|法$)?(?=中级法院|法院)": "铁路",
        "经济(?:技术)?开发区|经开区": "开发区",
        "高新(?:技术)?(?:产业)?开发区": "高新区",
        "^内蒙(?!古)": "内蒙古",
    }.items()
]
_LEGAL_FORM = re.compile("(?:股份)?(?:有限(?:责任)?)?(?<!分)公司$")
_BRANCH = ("分公司", "支公司", "分行", "支行", "分院", "分局", "营业部")
# A name that ends so is whole: 清华大学 is not short for its press, nor 招商银行 for 招商永隆银行.
_INSTITUTIONS = (
    "大学",
    "学院",
    "学校",
    "中学",
    "医院",
    "银行",
    "日报",
    "晚报",
    "研究院",
    "研究所",
    "电视台",
)
# After its places, most courts' names say only what kind they are. Any other name stands alone.
_OWN_NAME = re.compile(
    "(?![一二三四五六七八九十]|[中高]级|铁路|海事|军事|金融|互联网|知识产权|农垦|开发区|高新区|.区)"
    "..+(?:法院|检察院)"
)
_ANY_UNIT = re.compile(f"{UNIT.pattern}|州")
_FILLER = re.compile("人民|有限|责任|股份")
_TELLING = set("〇一二三四五六七八九十东南西北中上下左右前后内外大小新老0123456789某")

# The costs. Leaving out a unit (省, 市, 区) or a wider place is free.
_ADDED_PLACE, _SHORTENED, _RENAMED, _MISSPELT = 1.0, 1.0, 1.5, 2.0
_OWN_UNITS = {"新区": 1.0, "林区": 2.0, "矿区": 2.0, "垦区": 2.0}
"""The cost of leaving out those units that tell a place from the county of its name."""


@lru_cache(maxsize=20_000)
def canonical(name: str) -> str:
    for pattern, plain in _REWRITES:
        name = pattern.sub(plain, name)
    if name[:1] in PROVINCES and name[1:].lstrip("一二三四五") in ("高级法院", "中级法院"):
        return PROVINCES[name[0]] + name[1:]
    return name


def distance(mention: str, name: str) -> float:
    """Both are folded, and have no spaces or punctuation."""
    short, (places, rest) = canonical(mention), split_places(canonical(name))
    company = bool(_LEGAL_FORM.search(name))
    best = _MISSPELT if _is_misspelt(mention, name, len(rest) * company) else inf
    if not (company or short.endswith(rest)):  # Only a company's name loses more than places.
        return best
    for added, left in [((), short)] if company else _added_places(short):
        for cost, skipped, tail in _place_readings(left, places):
            kept = [index not in skipped for index in range(len(places))]
            if added:
                if not _may_precede(added, places, kept) or (not places and len(rest) < 4):
                    continue
                cost += _ADDED_PLACE
            if places and not kept[-1]:
                if company and not any(kept[1:]):
                    cost += 0.5
                elif (places[-1].name == COUNTRY and len(tail) >= 4) or _OWN_NAME.fullmatch(rest):
                    cost += _SHORTENED
                else:
                    continue
            best = min(best, cost + _rest_distance(tail, rest, company))
    return best


def may_refer(mention: str, name: str) -> bool:
    """Whether the mention could stand for a name that the same document gives: 市中院, 北师大."""
    short, full = canonical(mention), canonical(name)
    places, rest = split_places(full)
    if len(mention) > 2 and places and short in (rest, places[-1].unit[-1:] + rest):
        return True
    if len(short) < 2 or short in full or is_place(short[:2]) or short.endswith(_INSTITUTIONS):
        return False
    initials = ".{0,2}".join(map(re.escape, short)) + ".{0,5}"
    tails = [
        "".join(place.name for place in places[start:]) + rest for start in range(len(places) + 1)
    ]
    return len(short) <= 8 and any(len(t) > 3 and re.fullmatch(initials, t) for t in tails)


def hints(name: str) -> list[str]:
    """What other mentions might say, to show that this name is meant."""
    places = [place.name for place in split_places(canonical(name))[0] if place.name != COUNTRY]
    return places + [PROVINCE_OF[place] for place in places[:-1] if place in PROVINCE_OF]


def _may_precede(added: tuple[str, ...], places: tuple[Place, ...], kept: list[bool]) -> bool:
    """浙江余杭 may be 杭州市余杭区, but neither 江苏余杭 nor 宁波余杭 is."""
    one_province = len(added) == 1 and PROVINCE_OF.get(added[0]) == added[0]
    if not places:
        return one_province
    first, unit = places[0]
    # Many a county or district is named like a prefecture elsewhere.
    province = None if unit.endswith(("县", "区")) and unit != "地区" else PROVINCE_OF.get(first)
    if province:
        return any(kept) and one_province and added[0] == province != first
    return kept[0]


@lru_cache(maxsize=1_000)
def _added_places(mention: str) -> list[tuple[tuple[str, ...], str]]:
    """Each way to take up to three places off the front."""
    found: list[tuple[tuple[str, ...], str]] = [((), mention)]
    for places, rest in found:
        for size in range(2, 6 if len(places) < 3 else 0):
            unit = _ANY_UNIT.match(rest, size)
            if unit:
                found.append(((*places, rest[:size]), rest[unit.end() :]))
            if size < len(rest) and is_place(rest[:size]):
                found.append(((*places, rest[:size]), rest[size:]))
    return found


def _place_readings(
    mention: str, places: tuple[Place, ...], index: int = 0, anchored: bool = False
) -> Iterator[tuple[float, tuple[int, ...], str]]:
    """Each way to find the places in the mention: its cost, those left out, and what remains.

    It is `anchored` once one of them has been found.
    """
    if index == len(places):
        yield 0.0, (), mention
        return
    for cost, skipped, tail in _place_readings(mention, places, index + 1, anchored):
        yield cost, (index, *skipped), tail
    name, unit = places[index]
    if mention.startswith(name[0] + "铁路"):  # 广铁中院
        yield _SHORTENED, tuple(range(index + 1, len(places))), mention[1:]
    if not mention.startswith(name):
        return
    after = mention[len(name) :]
    ways = [(_OWN_UNITS.get(unit, 0.0), after)]
    if unit in _OWN_UNITS and after.startswith(unit[0]):  # The cut was wrong: 万柏林|区.
        ways.append((0.0, after[1:]))
    if said := _ANY_UNIT.match(after):
        last, left = said[0][-1], after[said.end() :]
        if said[0] == unit or (last == unit[-1:] and not {unit, said[0]} & _OWN_UNITS.keys()):
            ways.append((0.0, left))
        elif (not unit and said[0] in "省市区") or (unit, said[0]) == ("新区", "区"):
            ways.append((_SHORTENED, left))
        elif anchored and {said[0], unit} <= set("市区县"):
            ways.append((_RENAMED, left))  # Counties become cities and districts.
    for own, left in ways:
        for cost, skipped, tail in _place_readings(left, places, index + 1, True):
            yield own + cost, skipped, tail


def _rest_distance(mention: str, name: str, company: bool) -> float:
    if mention == name:
        return 0.0
    if not company:
        return inf
    short, full = _LEGAL_FORM.sub("", mention), _LEGAL_FORM.sub("", name)
    if len(short) < 2 or "某" in short or is_place(short):
        return inf
    if short == full:
        return 0.0
    # 华为公司 is 华为技术有限公司, but a mention with 有限 claims to be whole.
    if "集团" in full and short.endswith("集团") and len(short) > 3:
        short = short[:-2]
    trade = full.removeprefix(short)
    if (
        "有限" in mention
        or trade == full
        or name.endswith(_BRANCH)
        or short.endswith(_INSTITUTIONS)
    ):
        return inf
    at_word = len(trade) % 2 == 0 or is_word(trade[:2]) or is_word(trade[:3])
    return _SHORTENED if at_word else inf


def _is_misspelt(mention: str, name: str, n_after_places: int) -> bool:
    """One slip that spoils a word of the name and makes no other. A company's own name has none."""
    if len(name) < 8 or OSA.distance(mention, name, score_cutoff=1) != 1:
        return False
    at = min(Prefix.similarity(mention, name), len(name) - 1)
    if any(found.start() <= at < found.end() for found in _FILLER.finditer(name)):
        return len(mention) <= len(name)
    if len(mention) != len(name) or {mention[at], name[at]} & _TELLING:
        return False
    in_brand = 0 <= at - (len(name) - n_after_places) < 2
    return not in_brand and _in_word(name, at) and not _in_word(mention, at)


def _in_word(text: str, at: int) -> bool:
    pieces = [
        text[start:end]
        for start in range(max(at - 2, 0), at + 1)
        for end in (start + 2, start + 3)
        if end > at
    ]
    return any(is_word(piece + unit) for piece in pieces for unit in ("", "县", "区", "市"))
