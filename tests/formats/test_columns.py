import re

import pytest

from onoma import OnomaError

CHINESE = "张 B-PER\n三 I-PER\n来 O\n\n到 O\n京 B-LOC\n"
EXPECTED = [["张三来", "张三/PER"], ["到京", "京/LOC"]]


@pytest.mark.parametrize(
    "content",
    [
        CHINESE,
        CHINESE.replace(" ", "\t"),
        CHINESE.replace(" ", ","),
        CHINESE.replace(" ", ";").replace("\n\n", "\n;\n"),
        CHINESE.replace(" ", ", "),
        re.sub(r"(\S+) (\S+)", r'"\1"\t"\2"', CHINESE),
        "tag,token\n" + re.sub(r"(\S+) (\S+)", r"\2,\1", CHINESE),
        CHINESE.replace("\n", "\r"),
        CHINESE.replace(" ", "   "),
        CHINESE.replace(" ", " \t"),
        CHINESE.replace(" ", "\t", 2),
        CHINESE.replace("\n", " \n"),
        CHINESE.replace("-", "_"),
        CHINESE.replace("\n\n", "\nEND\n"),
        CHINESE.replace("\n\n", "\n\n\n\t\n"),
        CHINESE.replace("B-PER", "PER-B").replace("I-PER", "PER-I").replace("B-LOC", "LOC-B"),
        CHINESE.replace("B-", "").replace("I-", ""),
        CHINESE.replace("I-", "E-").replace("B-LOC", "S-LOC"),
        CHINESE.replace("I-", "L-").replace("B-LOC", "U-LOC"),
        CHINESE.replace("B-", "I-"),
        "\ufeff" + CHINESE.replace("\n", "\r\n").rstrip(),
        CHINESE.encode("utf-16"),
        "\n\n# a note on the data\n" + CHINESE,
        "My corpus\n\ntoken,tag\n" + CHINESE.replace(" ", ","),
        "Sentence #,Word,Tag\nS 1,张,B-PER\n,三,I-PER\n,来,O\nS 2,到,O\n,京,B-LOC\n",
        "张0\tB-PER\n三1\tI-PER\n来0\tO\n\n到0\tO\n京0\tB-LOC\n",
        "B-PER\t张\nI-PER\t三\nO\t来\n\nO\t到\nB-LOC\t京\n",
        "1\t张\tB-PER\t-\n2\t三\tI-PER\t-\n3\t来\tO\t-\n\n1\t到\tO\t-\n2\t京\tB-LOC\t-\n",
    ],
)
def test_every_layout_gives_the_same_data(summary_of, problems, content):
    assert summary_of(content) == EXPECTED
    assert problems == []


def test_conll_2003_gives_entities_and_not_chunks(docs_of):
    marker = "-DOCSTART- -X- -X- O\n\n"
    sentence = "Ann NNP I-NP I-PER\nLee NNP I-NP I-PER\nBo NNP B-NP B-PER\nran VBD I-VP O\n\n"
    first, second = docs_of(marker + sentence + marker + sentence, feature_columns=[2])
    assert [e.text for e in first.entities] == ["Ann Lee", "Bo"]
    assert first.tokens == ((0, 3), (4, 7), (8, 10), (11, 14))
    assert first.columns == (("NNP", "NNP", "NNP", "VBD"),)
    assert (first.meta, second.meta) == ({"document": 1}, {"document": 2})
    assert second.place(second.entities[1]).endswith("data:12")


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize(
    ("text", "tags", "entity"),
    [("Al Bo ran", "BIIIIOOOO", "Al Bo"), ("用iPad 2吧", "OBIIIIIO", "iPad 2")],
)
def test_characters_are_joined_with_nothing(summary_of, separator, text, tags, entity):
    rows = zip(text, tags, strict=True)
    content = "".join(f"{c}{separator}{t}{'-X' * (t != 'O')}\n" for c, t in rows)
    assert summary_of(content) == [[text, f"{entity}/X"]]


def test_a_sentence_of_digits_in_a_chinese_file_has_no_spaces(summary_of):
    assert summary_of(CHINESE + "\n1 O\n9 O\n")[-1] == ["19"]


def test_chinese_words_are_joined_with_nothing_but_latin_words_stay_apart(summary_of):
    content = "我们 O\n在 O\nCafé B-ORG\nMüller I-ORG\n见面 O\n。 O\n"
    assert summary_of(content) == [["我们在Café Müller见面。", "Café Müller/ORG"]]


def test_tokens_that_look_like_comments_or_separators_are_kept(summary_of):
    assert summary_of("# O\n#oslo B-LOC\nEND O\n, O\n") == [["# #oslo END ,", "#oslo/LOC"]]
    assert summary_of('a,O\n",",O\n,,O\nOslo,B-LOC\n') == [["a , , Oslo", "Oslo/LOC"]]


def test_layers_are_all_read_unless_one_is_chosen(summary_of):
    content = "Oslo\tB-ORG\tB-LOC\tO\nBank\tI-ORG\tO\tO\n"
    assert summary_of(content) == [["Oslo Bank", "Oslo Bank/ORG", "Oslo/LOC"]]
    assert summary_of(content, tag_column=3) == [["Oslo Bank", "Oslo/LOC"]]


def test_gold_and_predicted_columns_are_not_taken_for_layers(summary_of, problems):
    content = "Ann B-PER B-PER\nin O O\nOslo B-LOC B-ORG\n"
    assert summary_of(content) == summary_of(content, tag_column=-2)
    assert [problem.kind for problem in problems] == ["gold-and-predicted-columns"]
    assert summary_of(content, tag_column=-1) == [["Ann in Oslo", "Ann/PER", "Oslo/ORG"]]


def conllu(*rows):
    return "".join(f"{n}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n" for n, word, tag, misc in rows)


@pytest.mark.parametrize("comment", ["", "# sent_id = s1\n# text = I don't.\n"])
def test_conllu_gives_natural_text_and_an_entity_for_each_word(summary_of, comment):
    content = comment + conllu(
        ("1", "I", "PRON", "_"),
        ("2-3", "don't", "_", "SpaceAfter=No"),
        ("2", "do", "AUX", "_"),
        ("3", "n't", "PART", "_"),
        ("3.1", "go", "VERB", "_"),
        ("4", ".", "PUNCT", "_"),
    )
    assert summary_of(content) == [["I don't.", "I/PRON", "do/AUX", "n't/PART", "./PUNCT"]]
    assert summary_of(content, tag_column="words")[0][2] == "do/WORD"


def test_plain_tags_and_segmentation(summary_of):
    assert summary_of("big JJ\nred JJ\ncar NN\n") == [["big red car", "big/JJ", "red/JJ", "car/NN"]]
    words = [["我爱北京", "我/WORD", "爱/WORD", "北京/WORD"]]
    assert summary_of("我 S\n爱 S\n北 B\n京 E\n") == words
    assert summary_of("我  爱\u3000北京\n", format="segmented") == words


def test_an_ill_formed_run_is_repaired_and_reported(summary_of, problems):
    assert summary_of(CHINESE + "\n去 O\n沪 I-LOC\n")[-1] == ["去沪", "沪/LOC"]
    (problem,) = problems
    assert problem.place.endswith("data:9")
    assert "conlleval" in problem.message


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("去 X-PER", "Unknown tag 'X-PER'"),
        ("去 PER", "Unknown tag 'PER'"),
        ("去 B", "Unknown tag 'B'"),
        ("去 B-", "Unknown tag 'B-'"),
        ("去", "The line '去' has 1 column,"),
        ("#tag", "The line '#tag' has 1 column,"),
        ("去 v O", "The line '去 v O' has 3 columns"),
    ],
)
def test_a_faulty_line_is_named(docs_of, line, message):
    with pytest.raises(OnomaError, match=f"data:7: {message}"):
        docs_of(f"{CHINESE}{line}\n")


def test_numbers_need_names(summary_of):
    content = "Ann 1\nLee 2\nran 0\n"
    with pytest.raises(OnomaError, match="--tag-names"):
        summary_of(content, format="columns")
    assert summary_of(content, tag_names=["O", "B-X", "I-X"]) == [["Ann Lee ran", "Ann Lee/X"]]


@pytest.mark.parametrize("column", [0, 3, -3, "upos"])
def test_a_column_that_is_not_there(docs_of, column):
    with pytest.raises(OnomaError, match="from 1 to 2"):
        docs_of(CHINESE, tag_column=column)


def test_a_space_token_among_three_columns(summary_of):
    assert summary_of("a x B-X\n  x I-X\nb x I-X\n") == [["a b", "a b/X"]]
