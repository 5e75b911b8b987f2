import gzip

import docx
import pytest

from onoma import Doc, OnomaError
from onoma.formats.texts import find_files, read_texts


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def save(folder):
    def save(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    return save


def texts(path, **options):
    return [doc.text for doc in read_texts(path, **options)]


def test_each_line_is_a_document_exactly_as_it_stands(save):
    path = save("a.txt.gz", gzip.compress("\n\u3000张伟 \r\n\nAnn, Bo".encode()))
    assert texts(path) == ["", "\u3000张伟 ", "", "Ann, Bo"]
    assert [doc.id for doc in read_texts(path, named=True)][-1] == "a.txt.gz:4"


def test_a_whole_file_keeps_its_line_ends(save):
    assert list(read_texts(save("a.txt", "a\r\nb\n"), whole=True)) == [Doc("a\r\nb\n", id="a.txt")]


def test_a_word_file_gives_paragraphs_or_one_text():
    document = docx.Document()
    document.add_paragraph("张伟")
    document.add_paragraph("北京")
    document.save("a.docx")
    assert texts("a.docx") == ["张伟", "北京"]
    assert texts("a.docx", whole=True) == ["张伟\n北京"]
    with pytest.raises(OnomaError, match="not a table"):
        texts("a.docx", column="text")


@pytest.mark.parametrize(
    "content", ["张 B-PER\n伟 I-PER\n来 O\n", '{"text": "张伟来", "label": [[0, 2, "PER"]]}\n']
)
def test_an_annotated_file_gives_its_texts_unless_taken_as_text(save, content):
    assert texts(save("a.txt", content)) == ["张伟来"]
    assert texts("a.txt", format="text") == content.splitlines()


def test_a_column_carries_the_others_along(save):
    docs = read_texts(save("a.csv", "no,body\n1,张伟\n\n2,\n"), column="body")
    assert list(docs) == [Doc("张伟", meta={"no": "1"}), Doc("", meta={"no": "2"})]


def test_a_table_needs_a_column_unless_one_is_called_text(save):
    assert texts(save("a.csv", "no,Text\n1,张伟\n")) == ["张伟"]
    with pytest.raises(OnomaError, match=r"'no', 'body'.*--column"):
        texts(save("b.csv", "no,body\n1,张伟\n"))


def test_a_folder_gives_its_texts_in_order_and_names_what_it_leaves(save):
    for name in ["10.txt", "2.txt", "sub/a.txt.gz", ".git/config", "~$a.docx", "photo.jpg"]:
        save(f"in/{name}", "")
    problems = []
    found = find_files(["in"], on_problem=problems.append)
    assert found == ["in/2.txt", "in/10.txt", "in/sub/a.txt.gz"]
    assert ["in/photo.jpg." in problem.message for problem in problems] == [True]
    with pytest.raises(OnomaError, match="no file to tag"):
        find_files(["in"], tables_only=True)


def test_a_brat_folder_gives_annotated_and_new_texts_once_each(save):
    save("in/a.txt", "张伟\n来了")
    save("in/a.ann", "T1\tPER 0 2\t张伟\n")
    save("in/b.txt", "北京")
    assert [texts(path) for path in find_files(["in"])] == [["张伟\n来了"], ["北京"]]


def test_a_column_may_be_a_key_of_json(save):
    path = save("rows.jsonl", '{"id": 7, "body": "张三", "text": "other"}\n{"title": "none"}')
    docs = read_texts(path, column="body")
    assert next(docs) == Doc("张三", id=7, meta={"text": "other"})
    with pytest.raises(OnomaError, match=r"rows\.jsonl:2: The row has no text under 'body'"):
        next(docs)


def test_a_datasets_bookkeeping_is_passed_over(save):
    for name in ["_metadata", "_SUCCESS", "_temporary/0.parquet", "_notes.txt", "0.parquet"]:
        save(f"in/{name}", "")
    assert find_files(["in"]) == ["in/0.parquet", "in/_notes.txt"]
