"""The places that a Chinese name starts with: 江苏省|南京市|中级人民法院."""

import re
from functools import cache, lru_cache, reduce
from importlib.resources import files
from typing import NamedTuple

from onoma.arrays import Ints
from onoma.features.builtin import builtin_table
from onoma.features.hashing import SEED, Vocabulary, find, mix

# Each line has a province, its one-character name, and its prefectures.
_ROWS = list(
    map(str.split, (files("onoma.linking") / "provinces.txt").read_text("utf-8").splitlines())
)
PROVINCES = {row[1]: row[0] for row in _ROWS}
"""By their one-character names."""
PROVINCE_OF = {city: row[0] for row in _ROWS for city in row[2:]} | {
    row[0]: row[0] for row in _ROWS
}
COUNTRY = "中国"
_PEOPLES = """
蒙古 回 藏 维吾尔 苗 彝 壮 布依 朝鲜 满 侗 瑶 白 土家 哈尼 哈萨克 傣 黎 傈僳 佤 畲 高山
拉祜 水 东乡 纳西 景颇 柯尔克孜 土 达斡尔 仫佬 羌 布朗 撒拉 毛南 仡佬 锡伯 阿昌 普米 塔吉克
怒 乌孜别克 俄罗斯 鄂温克 德昂 保安 裕固 京 塔塔尔 独龙 鄂伦春 赫哲 门巴 珞巴 基诺 各
"""
_PEOPLE = "|".join(name + ("族?" if len(name) > 1 else "族") for name in _PEOPLES.split())
UNIT = re.compile(f"(?:{_PEOPLE})*族?自治[区州县旗]|特别行政区|[地新林矿垦特]区|[省市区县盟旗]")
"""What follows the name of a place."""
_PLACE = re.compile(f"(.{{2,8}}?)({UNIT.pattern})")
_MOST_PLACES = 4
_WORD_CLASS = 127


class Place(NamedTuple):
    name: str
    unit: str


@lru_cache(maxsize=20_000)
def split_places(name: str) -> tuple[tuple[Place, ...], str]:
    """The places, and the rest."""
    places: list[Place] = []
    while len(places) < _MOST_PLACES:
        found = _PLACE.match(name)
        bare = next((name[:size] for size in (4, 3, 2) if is_place(name[:size])), "")
        if name[1:2] in ("县", "市") and not (found and len(found[1]) == 2):
            place = Place(name[:2], "")  # 沛县 is never just 沛.
        elif bare and not (found and len(found[1]) < len(bare) + 2):
            place = Place(bare, "")
        elif found:
            place = Place(found[1], found[2])
        else:
            break
        places.append(place)
        name = name[len(place.name) + len(place.unit) :]
    return tuple(places), name


@lru_cache(maxsize=50_000)
def is_place(name: str) -> bool:
    """Whether this is a province or a city, less its unit."""
    if name in PROVINCE_OF or name in (COUNTRY, "兵团"):
        return True
    return len(name) > 1 and any(is_word(name + unit) for unit in ("市", "州", "地区", "盟"))


def is_word(text: str) -> bool:
    slots, entries = _dictionary()
    return bool(entries[find(slots, reduce(mix, map(ord, text), SEED)), 0] & _WORD_CLASS)


@cache
def _dictionary() -> tuple[Ints, Ints]:
    arrays = builtin_table("lexicon")
    return Vocabulary(arrays["keys"]).slots, arrays["entries"]
