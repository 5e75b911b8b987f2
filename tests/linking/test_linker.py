import json

import pytest

from onoma import Doc, Entity
from onoma.linking import Linker, read_base

KB = """id,name,aliases,type
supreme,中华人民共和国最高人民法院,,court
first,北京市第一中级人民法院,,court
haidian,北京市海淀区人民法院,,court
east,北京市东城区人民法院,,court
chaoyang-bj,北京市朝阳区人民法院,,court
chaoyang-cc,长春市朝阳区人民法院,,court
jinan,山东省济南市中级人民法院,,court
shizhong,济南市市中区人民法院,,court
enshi,湖北省恩施土家族苗族自治州中级人民法院,,court
pei,沛县人民法院,,court
rail,广州铁路运输中级法院,,court
river,湖北省汉江中级人民法院,,court
finance,上海金融法院,,court
huawei,华为技术有限公司,,ORG
huamei,北京华美科技有限公司,,ORG
normal,北京师范大学,,ORG
press,清华大学出版社有限公司,,ORG
winglung,招商永隆银行,,ORG
nm,New Mexico,,LOC
columbia,Columbia,,LOC
icbc,中国工商银行,,ORG
microsoft,Microsoft Corporation,MSFT,ORG
ibm,International Business Machines Corp.,,ORG
obama,Barack Obama,,PER
george,George Washington,Washington,PER
state,Washington,,LOC
iraq,Iraq,,LOC
paris,"Paris, France",Paris,LOC
texas,"Paris, Texas",Paris,LOC
c,C,,
cpp,C++,,
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    path = tmp_path_factory.mktemp("kb") / "kb.csv"
    path.write_text(KB, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def link(kb):
    linker = Linker(read_base(kb))

    def link(label, *mentions):
        text = "，".join(mentions)
        starts = [sum(len(m) + 1 for m in mentions[:n]) for n in range(len(mentions))]
        entities = [Entity(at, at + len(m), label) for at, m in zip(starts, mentions, strict=True)]
        return linker(Doc(text, entities)).entities[-1].kb_id

    return link


@pytest.mark.parametrize(
    ("label", "mention", "entry"),
    [
        ("COURT", "最高法", "supreme"),
        ("COURT", "北京一中院", "first"),
        ("COURT", "海淀 法\n院", "haidian"),
        ("COURT", "北京市海定区人民法院", "haidian"),
        ("COURT", "北京市海淀县法院", "haidian"),
        ("COURT", "吉林省朝阳区法院", "chaoyang-cc"),
        ("COURT", "济南市中院", "jinan"),
        ("COURT", "济南市中区法院", "shizhong"),
        ("COURT", "恩施州中院", "enshi"),
        ("COURT", "江苏省徐州市沛县法院", "pei"),
        ("COURT", "广铁中院", "rail"),
        ("COURT", "汉江中院", "river"),
        ("ORG", "华为公司", "huawei"),
        ("ORG", "华美科技", "huamei"),
        ("ORG", "工商银行", "icbc"),
        ("ORG", "ｍｓｆｔ", "microsoft"),
        ("ORG", "Microsoft Corp.", "microsoft"),
        ("ORG", "Microsfot", "microsoft"),
        ("PER", "Washington", "george"),
        ("LOC", "Washington", "state"),
        ("MISC", "c++", "cpp"),
    ],
)
def test_a_mention_finds_its_entry(link, label, mention, entry):
    assert link(label, mention) == entry


@pytest.mark.parametrize(
    ("label", "mentions"),
    [
        ("COURT", "朝阳法院|北京市西城区人民法院|北京二中院|南京市海淀区法院|人民法院|中院|——"),
        ("COURT", "金融法院|一中院|铁路中院|陕西汉江中院"),
        (
            "ORG",
            "清华大学|北京大学|海淀法院|北京公司|某公司|银行|上海华美科技有限公司|北京华鑫科技有限公司",
        ),
        ("ORG", "华为有限公司|北京华为技术有限公司|华为技术有限公司深圳分公司|Corporation|IBM"),
        ("LOC", "Colombia|Iran|Iraqi|Paris|\ud800"),
        ("PER", "Obama|Michelle Obama"),
        ("MISC", "C#"),
    ],
)
def test_a_doubtful_mention_gets_no_link(link, label, mentions):
    assert {m: entry for m in mentions.split("|") if (entry := link(label, m))} == {}


@pytest.mark.parametrize(
    ("label", "other", "mention", "entry"),
    [
        ("COURT", "长春市朝阳区人民法院", "朝阳法院", "chaoyang-cc"),
        ("COURT", "北京一中院", "朝阳法院", "chaoyang-bj"),
        ("COURT", "济南中院", "市中院", "jinan"),
        ("ORG", "北京师范大学", "北师大", "normal"),
        ("ORG", "北京师范大学", "北大", None),
        ("ORG", "北京师范大学", "北京大学", None),
        ("ORG", "International Business Machines", "I.B.M.", "ibm"),
        ("PER", "Barack Obama", "Mr. Obama", "obama"),
        ("ORG", "招商永隆银行", "招商银行", None),
        ("PER", "Barack Obama", "Mrs. Obama", None),
        ("LOC", "New Mexico", "Mexico", None),
        ("LOC", "Texas", "Paris", "texas"),
    ],
)
def test_other_mentions_help(link, label, other, mention, entry):
    assert link(label, other, mention) == entry


def test_a_knowledge_base_alone_finds_its_names_and_their_short_forms(run, kb):
    result = run("tag", "none", "--kb", kb, "--text", "华为技术有限公司（以下简称甲方）。甲方")
    entities = json.loads(result.stdout)["entities"]
    assert [(e["label"], e["kb_id"]) for e in entities] == [("ORG", "huawei")] * 3
    assert entities[-1]["value"] == "华为技术有限公司"


def test_labels_on_one_span_share_a_link_and_unusable_types_are_reported(run, tmp_path):
    (kb := tmp_path / "kb.csv").write_text("id,name,type\n1,Acme,ORG")
    rules = tmp_path / "rules.toml"
    rules.write_text("[[dictionary]]\nlabel = ['ORG', 'BUYER']\nentries = ['Acme']")
    command = "tag", "none", "--rules", rules, "--kb", kb, "--text", "Acme"
    assert [e["kb_id"] for e in json.loads(run(*command).stdout)["entities"]] == ["1", "1"]
    kb.write_text("id,name,type\n1,Acme,city\n2,Acme,Company")
    assert [e["kb_id"] for e in json.loads(run(*command).stdout)["entities"]] == ["2", "2"]
    kb.write_text("id,name,type\n1,Acme,city")
    assert "Nothing will be linked" in run(*command).stderr
