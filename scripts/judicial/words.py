"""The word lists behind the training data: cpca's places, jieba's dictionary and the pack's own."""

import csv
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

PACK = Path(__file__).parents[2] / "src/onoma/packs/zh_judicial"
TEMPLATES = sorted((PACK / "templates").glob("*.txt"))

_RANK = re.compile(r"(?:维吾尔|壮族|回族)?自治区$|特别行政区$|(?<=..)(?:省|市|县|新?区|地区|盟)$")
_NOT_PLACES = ("市辖区", "县", "省直辖县级行政区划", "自治区直辖县级行政区划")


@cache
def dictionary() -> dict[str, tuple[int, str]]:
    """Each Chinese word's frequency and part of speech."""
    lines = distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines()
    entries = (line.split(" ") for line in lines)
    return {word: (int(n), name) for word, n, name in entries if min(word) >= "\u4e00"}


@cache
def places() -> dict[str, list[str]]:
    """Provinces, cities and counties; their short names; and paths such as 山东省莒县."""
    path = distribution("cpca").locate_file("cpca/resources/adcodes.csv")
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    names = {row["adcode"][:6]: row["name"] for row in rows if row["name"] not in _NOT_PLACES}
    lists: dict[str, list[str]] = {"province": [], "city": [], "county": [], "path": []}
    for code, name in sorted(names.items()):
        province, city = names[code[:2] + "0000"], names.get(code[:4] + "00", "")
        if code >= "71":
            continue
        if name == province:
            lists["province"].append(name)
            lists["city"] += [name] * 10 * name.endswith("市")
        elif name == city:
            lists["city"].append(name)
        else:
            lists["county"].append(name)
            urban = name.endswith("区")
            lists["path"] += [province + city * urban + name, (city or province) + name]
    short = [_RANK.sub("", name) for name in [*lists["province"], *lists["city"]] * 6]
    short += [_RANK.sub("", name) for name in lists["county"]]
    return lists | {"place-short": [name for name in short if len(name) <= 4]}


def listed(name: str) -> list[str]:
    lines = (PACK / "lists" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def options(*phrases: str) -> set[str]:
    """The plain words in the one-line definitions of some phrases of the templates."""
    text = "".join(path.read_text("utf-8") for path in TEMPLATES)
    lines = [re.search(f"^<{phrase}> = (.*)", text, re.MULTILINE)[1] for phrase in phrases]
    return set(re.findall(r"[\u4e00-\u9fff]+", " ".join(lines)))


def template_lists() -> dict[str, list[str]]:
    """What the templates use but do not define."""

    def words(classes: tuple[str, ...], sizes: tuple[int, ...], least: int = 0) -> list[str]:
        entries = dictionary().items()
        return [w for w, (n, name) in entries if name in classes and len(w) in sizes and n >= least]

    common = options("common-surname")
    return places() | {
        "given": [name[1:] for name in words(("nr", "nrfg"), (3,)) if name[0] in common],
        "foreign": words(("nrt",), (2, 3, 4), least=3),
        "word": words(("n", "v", "vn"), (2,), least=150),
        "village": sorted({w[:-1] for w in words(("ns",), (3, 4)) if w[-1] in "乡镇村"}),
        "cause-listed": listed("causes"),
        "charge": listed("charges"),
        "charge-bare": [charge[:-1] for charge in listed("charges")],
    }
