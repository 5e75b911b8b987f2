"""What the names of courts and organisations look like, and where one may start."""

import re
from functools import cache

from judicial.words import dictionary, options, places

_LONGEST = 28
_NATIONS = (
    "中国 国家 中华人民共和国 国家税务总局 香港 台湾 美国 日本 德国 法国 英国 韩国 荷兰 瑞士 "
    "意大利 新加坡"
)
_OF_OFFICES = (
    "人民 股份 责任 保险 财产 商业 农村 村民 居民 管理 服务 经营 专业 合作 监督 执法 鉴定 仲裁 "
    "评审 建设 规划 保障 保护 有限 （ ） ( ) 和 第一 第二 第三 第四 总 分 国际 综合"
)
_PLACES = set(_NATIONS.split()).union(*(own for name, own in places().items() if name != "path"))
_TRADES = options("trade", "goods", "shop", "office", "branch", "legal-form", "zone")
_TRADES |= set(_OF_OFFICES.split())
_NOT_IN_NAMES = re.compile(
    "原告|被告|法院|诉|申请|案|名下|系|本|该|合同|协议|股东|股权|员工|其|时任|前往|位于|成立|设立|"
    "作为|代表|法定|账户|涉|以下|简称|所在|工作人员|民警|妻|夫|公司.{7}|局长|主任|书记|局局|司厂|公司公司"
)
_ENDINGS = (
    "公司|集团|银行|[分支]行|信用社|联社|合作社|政府|局|厅|委员会|管委会|村委会|居委会|检察院|办事处|"
    "派出所|[大支总]队|中心|海关|医院|卫生院|大学|学院|学校|[中小]学|幼儿园|研究[院所]|事务所|鉴定所|"
    "协会|基金会|厂|店|经营部|商行|超市|宾馆|煤矿|农场|监狱|看守所|仲裁院|会社|出版社|电视台|村民小组|"
    "合伙企业|公证处|办公室|街道办?|[管发改健监]委|工作室"
)
_MASK = "(?:某+|[×X]{2,3}|[甲乙丙丁A-D](?=公司))"
_SUBDIVISION = re.compile(
    r"(?:某+|[^某]某|某[^某]|[\u4e00-\u9fff]{2})(?:[省市县区旗镇乡村]|街道)(?!场|民)"
)
_MASKED_NAME = re.compile(f"([\u4e00-\u9fff]{{0,2}}?){_MASK}(.*)")
_COURT = re.compile(
    r"(?:.{0,3}(?:[区县市旗州]|自治[县州])|.{2,12}开发区|第?[一二三四五]|铁路运输|海事|知识产权|互联网|"
    r"金融|[高中]级|基层|人民|某+|自由贸易区)*(?:法院|[中高]院)"
)
_FUNCTION = (
    "向与由对将在系为是被因经从给后故如若即且但而该原和及同让称诉据按以于到至令的了其或就把自现并"
    "虽则却也还又再均已"
)
_SHORT_TRADE = re.compile(f"[^{_FUNCTION}某司等各两二三]{{0,4}}(?:股份)?(?:有限)?(?:责任)?公司")

ORG_ENDING = re.compile(f"(?:{_ENDINGS})(?:[（(]有限合伙[）)])?")
RUNS_ON = re.compile(
    f"[^，。、；{_FUNCTION}]{{0,6}}?(?:分公司|支公司|[分支]行|[分总]局|[大支]队|分院)|{_ENDINGS}"
)
ORG_LEFT_OVER = re.compile(
    f"(?<![{_FUNCTION}，。、；：“本个家子母分总各两等任限险方业结格大布有制联告于加成立害除表括求])"
    "(?:公司|局|厂|委员会|检察院|管委会|委会|合作社|会社|事务所|鉴定所|[分支]行|经营部)(?![法章股限])|"
    f"(?:某[^，。、；{_FUNCTION}]{{0,6}}?|[省市县区镇乡][^，。、；{_FUNCTION}]{{0,9}}?)"
    f"(?:{_ENDINGS})|国务院|[政安务育源法业通]部(?![门分])"
)
COURT_ENDING = re.compile("法院|[中高]院")
COURT_LEFT_OVER = re.compile(
    "(?:[区县市旗级事网权输融某高]人?民?法|[中高])院|最高(?:院|法(?![民刑行执知委]))"
)
SHORT_FORM = re.compile(f"(?:简称|下称)[为：:“]*([^，。、；（）()“”]{{1,12}}(?:{_ENDINGS}))”?[）)]")
INTRODUCED = re.compile(r"(?:[，。、；：,;（(\n]|[原被]告|[告诉请行三害外证]人|单位|机关|简称)$")
FUNCTION_WORD = re.compile(f"[{_FUNCTION}]")
NAMES_A_THING = re.compile(
    f"[^，。、；{_FUNCTION}]{{0,5}}?(?:{_ENDINGS}|平台|商标|品牌|广场|大厦|项目|[馆园场轮牌网站部])"
)
IS_PLACE = re.compile("[省市县区镇乡村路街号]|小区")


def starts(text: str, end: int) -> range:
    """Where a name could start, longest first."""
    first = end
    while (
        first
        and end - first < _LONGEST
        and (text[first - 1].isalnum() or text[first - 1] in "（）()×")
    ):
        first -= 1
    return range(first, end)


@cache
def is_court(name: str) -> bool:
    name = name.removeprefix("中华人民共和国")
    place = _place_size(name, within=False)
    if name.startswith("最高"):
        return name in ("最高人民法院", "最高法院")
    rest = name[place:]
    plain = not FUNCTION_WORD.search(rest) and len(rest) < 20
    return bool((place or name[0] == "某") and plain and _COURT.fullmatch(rest))


@cache
def is_organisation(name: str) -> bool:
    place = _place_size(name, within=True)
    rest = name[place:]
    if _NOT_IN_NAMES.search(rest) or rest.count("（") != rest.count("）") or "法院" in name:
        return False
    if name in ("最高人民检察院", "商标评审委员会"):
        return True
    if not (masked := _MASKED_NAME.fullmatch(rest)):
        return bool(place and rest) and _is_trade(rest)
    brand, rest = masked.groups()
    if (
        FUNCTION_WORD.search(brand)
        or brand[:1] in ("告", "人")
        or (len(brand) == 2 and (not place or brand in dictionary()))
    ):
        return False
    if (place or not brand) and _SHORT_TRADE.fullmatch(rest):
        return True
    return _is_trade(rest) or (
        not FUNCTION_WORD.match(rest) and len(rest) > 2 and _is_trade(rest[1:])
    )


def plainly_starts(text: str, start: int, name: str) -> bool:
    before = text[max(start - 3, 0) : start]
    if not start or INTRODUCED.search(before):
        return True
    if name[1] == "某" and before[-1] not in "与向由对将":
        return False
    if name[0] != "某" and dictionary().get(before[-1] + name[0], (0, ""))[0] > 100:
        return False
    return (before[-1] in _FUNCTION or _place_size(name, within=False) > 0) and may_start(
        text, start
    )


def may_start(text: str, start: int) -> bool:
    """Whether what comes before is a word of its own, and no part of the name."""
    before = text[max(start - 2, 0) : start]
    if not before[-1:].isalpha() or before[-1] in _FUNCTION + "日人月年":
        return True
    if ends_in_place(text, start) or before[-1] in "某省市县区镇乡":
        return False
    return dictionary().get(before, (0, "ns"))[1] not in ("ns", "nr", "nz", "nrt")


def starts_cause(text: str, start: int) -> bool:
    before = text[max(start - 2, 0) : start]
    words = ("构成", "涉嫌", "属于", "认定", "成立", "审理", "关于", "提起", "受理", "之间", "指控")
    words += ("符合", "适用", "依照", "按照", "有关", "区分", "实施", "本案", "作为", "认为")
    return not before[-1:].isalpha() or before[-1] in _FUNCTION + "犯属等定案" or before in words


def ends_in_place(text: str, end: int) -> bool:
    return any(text[max(end - size, 0) : end] in _PLACES for size in (2, 3, 4))


def _place_size(name: str, *, within: bool) -> int:
    """The length of the places that a name starts with; `within` adds masked ones and villages."""
    at = 0
    while True:
        size = next(
            (n for n in range(min(14, len(name) - at), 1, -1) if name[at : at + n] in _PLACES), 0
        )
        if not size and within and (match := _SUBDIVISION.match(name, at)):
            plain = (at or match[0][0] == "某") and not FUNCTION_WORD.search(match[0])
            size = len(match[0]) if plain and match[0][:2] not in _TRADES else 0
        if not size:
            return at
        at += size


@cache
def _is_trade(words: str) -> bool:
    """Whether this can be cut into nouns, places and the words of trades, and then an ending."""
    if ORG_ENDING.fullmatch(words):
        return True
    for size in range(1, min(len(words), 8)):
        word = words[:size]
        noun = size > 1 and dictionary().get(word, (0, ""))[1] in ("n", "ns", "nt", "vn", "j")
        fits = noun or word in _TRADES or word in _PLACES or ORG_ENDING.fullmatch(word)
        if (
            fits
            or (word in ("某", "某某") and words[size:] in ("支行", "分行", "分公司", "支公司"))
        ) and _is_trade(words[size:]):
            return True
    return False
