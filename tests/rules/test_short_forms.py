import pytest

FULL = "北京甲科技有限公司"
RULES = f"""short_forms = ['ORG']
[[dictionary]]
label = 'ORG'
entries = ['{FULL}', '上海甲贸易有限公司', '甲公司工会', 'Acme Widget Corp', 'World Trade Office']
ignore_spaces = true
"""


@pytest.fixture
def uses(alone):
    rules = alone(RULES)
    return lambda text: [(e.text, e.value) for e in rules.tag(text).entities if e.value]


@pytest.mark.parametrize(
    "declaration",
    [
        "（以下简称甲公司）",
        "(以下简称：“甲公司”)",
        " （下称甲公司）",
        "（以 下简\n称甲公司）",
        "（原名乙厂，以下简称为甲公司）",
        "，以下简称甲公司，",
        "（“甲公司”）",
    ],
)
def test_a_declared_form_resolves_to_the_full_name(uses, declaration):
    text = f"{FULL}{declaration}起诉。甲公司工会与甲公司"
    assert uses(text) == [("甲公司", FULL)] * 2


def test_several_forms_and_a_form_declared_again(uses):
    text = "北京甲科技\n有限公司（以下简称甲公司或甲方）甲 方。上海甲贸易有限公司（下称甲方）甲方"
    assert [value[:2] for _, value in uses(text)] == ["北京"] * 3 + ["上海"] * 2
    assert uses(text)[2] == ("甲 方", FULL)


def test_english_forms_and_initials(uses):
    text = 'Acme Widget Corp. (the "Maker") told the World Trade Office (WTO). Makers, Maker, WTO.'
    assert [short for short, _ in uses(text)] == ["Maker", "WTO", "Maker", "WTO"]
    assert uses("Acme Widget Corp (hereinafter Acme) won. Acme")[1] == ("Acme", "Acme Widget Corp")


def test_a_plain_noun_counts_only_by_itself_and_a_collective_form_never(uses):
    assert len(uses(f"{FULL}（以下简称“公司”）称，子公司及其他公司对公司违反公司法")) == 2
    assert len(uses('Acme Widget Corp (the "Company") sued Ford Motor Company. The Company')) == 2
    assert uses(f"乙、{FULL}（以下简称二原告）。二原告") == []


def test_other_brackets_declare_nothing(uses):
    assert uses(f"{FULL}（原告）原告，Acme Widget Corp (USA) USA，{FULL}，辩称甲方，") == []
