import contextlib
import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onoma import OnomaError
from onoma.formats import detect_format, read

PROSE = [
    "Hello world\nGood morning\n",
    "Take I-95\n",
    "Blood type O\n",
    "Vitamin B\nPlan B\nVitamin E\nSize M\n",
    "Contact E-MAIL\n",
    "Drive S-Class\nRead E-books\n",
    "I think so\nI went home\nO dear me\n",
    "张三 北京\n李四 上海\n",
    "我 爱 北京\n",
    "[1] Smith (2001) says so.\n[2](a) And more.\n",
    "[Music] (applause) {laughter}\n",
    "See [the docs](https://example.org) or [this](notes.md).\n",
    "Read the [licence](LICENSE).\n",
    "Click [here](link) now.\n",
    "{name} called.\n",
    '["quoted"] speech\n',
    "name,city\nAnn,Oslo\nBo,Rome\n",
    "text,label\n" + "What a fine film this is,pos\nA dull one I thought,neg\n" * 9,
    "text_a\tlabel\n很好\t1\n不好\t0\n",
    "# Title\n\nEND\n",
    "O Romeo\nO Juliet\nO Captain\nO Lord\nO Canada\n",
    "张伟 O\n李娜 O\n王芳 A\n刘洋 O\n陈静 AB\n",
    "1 B\n2 E\n3 B\n4 B\n",
    "Hello .\nWell ,\nSo :\nBye .\n",
]


@pytest.mark.parametrize("text", PROSE)
def test_text_is_never_taken_for_annotation(save, text):
    assert detect_format(save(text)) is None


@pytest.mark.parametrize("text", [PROSE[0], PROSE[7], PROSE[10], PROSE[16], PROSE[17]])
def test_reading_plain_text_is_an_error(save, text):
    with pytest.raises(OnomaError, match="data:1: No annotation"):
        list(read(save(text)))


@pytest.mark.parametrize("text", ["", "\n \n", "\ufeff", "[]"])
def test_reading_an_empty_file_is_an_error(save, text):
    with pytest.raises(OnomaError, match="data: The file is empty"):
        list(read(save(text)))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Paris B-LOC\n", "columns"),
        ("aspirin B-drug\nis O\ngood O\n", "columns"),
        ("{ O\n[ O\n张 B-X\n三 E-X\n", "columns"),
        ("The DT\ncat NN\nsat VBD\n", "columns"),
        ('{"text": "a"}\n', "jsonl"),
        ('\n[\n {\n  "text": "a"}]', "jsonl"),
        ("[[Oslo](LOC) Bank](ORG)\nNothing here\n", "markup"),
        ("text_a\tlabel\n张 三\tB-PER I-PER\n", "uer"),
        ("document,text,entity,label,start,end\n1,Bo,Bo,X,0,2\n", "csv"),
    ],
)
def test_annotation_is_recognised_in_files_gzip_and_pipes(save, run, content, name):
    assert detect_format(save(content)) == name
    plain = run("convert", save(content)).stdout
    assert '"text"' in plain
    assert run("convert", save(gzip.compress(content.encode()))).stdout == plain
    assert run("convert", "-", stdin=content).stdout == plain


@pytest.mark.parametrize("row", ['{"text": "a"}\n', "Ann B-PER\n\n"])
def test_documents_come_before_the_end_is_read(save, row):
    docs = read(save(row * 5000 + "{ broken row here\n"))
    assert next(docs).origin.line == 1
    with pytest.raises(OnomaError):
        list(docs)


def pieces(*choices):
    return st.lists(st.sampled_from(choices), max_size=30).map("".join)


KEYS = "text tokens sentence ner_tags ner index type entities label spans start end span data"
KEYS += (
    " annotations predictions result value labels fragments meta id columns offsets answer score"
)
json_values = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2, 0.5, "", "a", "a 😀b", "B-X", "0;1"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)
json_rows = st.dictionaries(st.sampled_from(KEYS.split()), json_values, max_size=4)
FUZZED = {
    "columns": pieces(
        *'\n\n\n\t\t  ,;"#1张a',
        "O",
        "B-X",
        "I-X",
        "S",
        "END",
        "-DOCSTART-",
        "# text = ",
        "token",
        "tag",
    ),
    "jsonl": pieces(*'{}[]",:\n\\1', '"text"', '"a"', "null")
    | json_rows.map(json.dumps)
    | json_rows.map(lambda row: json.dumps({"text": "a 😀b", **row})),
    "markup": pieces(*"[[]](){}\\\n a", "](X)", "\\u00", "41"),
    "uer": pieces(*"\n\t\t  a", "O", "B-X").map("text_a\tlabel\n".__add__),
    "brat": pieces(*"\n\t ;019X", "T1\tX ", "0 2", "R1\t", "a"),
}


@pytest.mark.parametrize("name", FUZZED)
@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_input_gives_a_traceback(save, name, data):
    save("a 😀\r\nb", "a.txt")
    path = save(data.draw(FUZZED[name]), "a.ann" if name == "brat" else "data")
    assert detect_format(path) in (None, *FUZZED)
    for chosen in (name, None):
        with contextlib.suppress(OnomaError):
            for doc in read(path, format=chosen, on_problem=str):
                assert all(entity.text for entity in doc.entities)


CORPORA = {
    # Documents, and entities where the number is published.
    "resume/train.char.bmes": (3821, None),
    "resume/dev.char.bmes": (463, None),
    "resume/test.char.bmes": (477, 1630),
    "weibo/weiboNER_2nd_conll.train": (1350, None),
    "weibo/weiboNER_2nd_conll.dev": (270, None),
    "weibo/weiboNER_2nd_conll.test": (270, 418),
    "msra/msra_test_bio": (3442, None),
    "cluener/train.json": (10748, None),
    "cluener/dev.json": (1343, 3072),
    "uner-zh/zh_gsdsimp-ud-train.iob2": (3997, None),
    "uner-zh/zh_gsdsimp-ud-dev.iob2": (500, None),
    "uner-zh/zh_gsdsimp-ud-test.iob2": (500, None),
    "uner-en/en_ewt-ud-dev.iob2": (2001, None),
    "uner-en/en_ewt-ud-test.iob2": (2077, None),
    "wnut17/wnut17train.conll": (3394, None),
    "wnut17/emerging.dev.conll": (1009, None),
    "wnut17/emerging.test.annotated": (1287, None),
    "cail2021/train.json": (3624, None),
    "cail2021/dev.json": (476, None),
    "cail2021/test.json": (1058, None),
    "genia/dev.json": (1669, None),
    "genia/layered.iob2": (1669, None),
    "genia/test.json": (1854, None),
    "chia/train": (1444, None),
    "chia/dev": (188, None),
    "chia/test": (368, None),
    "conll2000/train.txt": (8936, None),
    "conll2000/test.txt": (2012, 23852),
    "ud-zh/zh_gsdsimp-ud-dev.conllu": (500, None),
    "ud-zh/zh_gsdsimp-ud-test.conllu": (500, None),
    "ud-en/en_ewt-ud-dev.conllu": (2001, None),
    "ud-en/en_ewt-ud-test.conllu": (2077, None),
    "exports/brat-zh": (20, None),
    "exports/doccano/admin.jsonl": (20, None),
    "exports/doccano/example.jsonl": (2, 1),
    "exports/doccano/example_overlapping.jsonl": (1, 2),
    "exports/doccano/relation_example.jsonl": (1, 4),
    "exports/label-studio/label_studio_export.json": (5, None),
    "exports/prodigy/fashion_brands_eval.jsonl": (500, None),
    "exports/w2ner/resume-zh.dev.json": (463, None),
    "conlleval/output.txt": (40, 459),
    "judicial/notices.jsonl": (50, None),
    "judicial/reports.jsonl": (40, None),
}


@pytest.mark.parametrize("name", CORPORA)
def test_public_corpora_read_with_no_options(corpora, name):
    sizes = [len(doc.entities) for doc in read(corpora / name, on_problem=str)]
    documents, entities = CORPORA[name]
    assert len(sizes) == documents
    assert sum(sizes) == entities if entities else sum(sizes) > 0
    assert detect_format(corpora / name) is not None


@pytest.mark.parametrize(("part", "documents"), [("train", 101), ("dev", 15), ("test", 29)])
def test_wikigold_keeps_its_documents(corpora, documents, part):
    docs = read(corpora / f"wikigold/{part}.txt")
    assert len({(doc.meta or {}).get("document") for doc in docs}) == documents


def test_one_corpus_in_two_formats_is_the_same_data(corpora):
    assert list(read(corpora / "resume/dev.char.bmes")) == list(
        read(corpora / "exports/w2ner/resume-zh.dev.json")
    )
