import gzip
import io
import tempfile
from json import dumps

import docx
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

LINES = ["张伟住在北京，他在那里工作。", "", "今天的天气很好，我们去北京。"]
TEXT = "\r\n".join(LINES) + "\r\n"


def _upload(client, data, name="a.txt", **options):
    return client.post("/page/file", content=data, params={"name": name, **options})


def _texts(answer):
    return [doc["text"] for doc in answer.json()["documents"]]


def test_files_as_people_save_them(client):
    for encoding in ("utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le"):
        answer = _upload(client, TEXT.encode(encoding))
        assert _texts(answer) == LINES, encoding
        assert answer.json()["documents"][0]["entities"][1]["start"] == 4
    assert _texts(_upload(client, gzip.compress(TEXT.encode()), "a.txt.gz")) == LINES
    (whole,) = _upload(client, TEXT.encode(), "../案.txt", whole=True).json()["documents"]
    assert (whole["id"], whole["text"]) == ("../案.txt", TEXT)
    document = docx.Document()
    document.add_paragraph(LINES[0])
    document.save(saved := io.BytesIO())
    assert _texts(_upload(client, saved.getvalue(), "a.docx")) == LINES[:1]


def test_a_refusal_names_the_users_file_and_leaves_none_behind(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    table = "编号,正文\n007,张伟来了\n".encode()
    detail = _upload(client, table, "案件.csv").json()["detail"]
    assert detail.startswith("案件.csv")
    assert "正文" in detail and "the field “column”" in detail
    (doc,) = _upload(client, table, "案件.csv", column="正文").json()["documents"]
    assert (doc["text"], doc["meta"]) == ("张伟来了", {"编号": "007"})
    assert "empty" in _upload(client, b"").json()["detail"]
    assert not list(tmp_path.iterdir())


def test_a_packed_file_is_held_to_the_limit(serving):
    client = serving(body=50_000)
    assert _upload(client, gzip.compress(b"a" * 50_001)).status_code == 413
    document = docx.Document()
    document.add_paragraph("a" * 50_001)
    document.save(saved := io.BytesIO())
    assert "The file's text" in _upload(client, saved.getvalue()).json()["detail"]


def test_a_workbook_holds_no_formula(client):
    documents = client.post("/tag", json={"texts": ["=cmd"]}).json()
    answer = client.post("/page/table", json={"format": "xlsx", "documents": documents})
    row = openpyxl.load_workbook(io.BytesIO(answer.content)).active[2]
    assert [(cell.value, cell.data_type) for cell in row[1:3]] == [("=cmd", "s")] * 2


_TEXTS = st.sampled_from(["", "a", "ab", "\ud83d", "\0", "{", "%PDF-", "PK\3\4", "utf-16", "idna"])
_NUMBERS = st.sampled_from([-1, 0, 1, 2, 10**30])
_ENTITIES = st.fixed_dictionaries(
    {"start": _NUMBERS, "end": _NUMBERS, "label": _TEXTS, "text": _TEXTS},
    optional={"fragments": st.lists(st.tuples(_NUMBERS, _NUMBERS), max_size=2), "value": _TEXTS},
)
_RESULTS = st.fixed_dictionaries(
    {"text": _TEXTS, "entities": st.lists(_ENTITIES, max_size=1)},
    optional={"id": _NUMBERS, "start": _NUMBERS, "meta": st.dictionaries(_TEXTS, _NUMBERS)},
)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(result=_RESULTS, data=_TEXTS, name=_TEXTS, encoding=_TEXTS)
def test_nothing_sent_in_the_pages_name_gets_500(client, format, result, data, name, encoding):
    name, encoding = (f"{part!a}"[1:-1].replace(r"\x00", "\0") for part in (name, encoding))
    answers = [
        client.post("/page/marks", content=dumps([result])),
        client.post("/page/table", content=dumps({"format": format, "documents": [result]})),
        _upload(client, data.encode(errors="surrogatepass"), f"{name}.{format}", encoding=encoding),
    ]
    assert {answer.status_code for answer in answers} <= {200, 422}


@pytest.mark.parametrize("score", ["NaN", "-Infinity", "1e999", '"nan"'])
def test_a_score_must_be_finite(client, score):
    entity = {"start": 0, "end": 1, "label": "X", "text": "a", "score": 0.5}
    body = dumps({"format": "xlsx", "documents": [{"text": "a", "entities": [entity]}]})
    assert client.post("/page/table", content=body).status_code == 200
    assert client.post("/page/table", content=body.replace("0.5", score)).status_code == 422
