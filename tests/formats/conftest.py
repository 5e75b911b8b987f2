import json

import pytest

from onoma.formats import read


@pytest.fixture
def save(tmp_path):
    """Writes a string, bytes or a list of JSON rows to a file, and gives its path."""

    def save(content, name="data"):
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def problems():
    return []


@pytest.fixture
def docs_of(save, problems):
    def docs_of(content, **options):
        return list(read(save(content), on_problem=problems.append, **options))

    return docs_of


@pytest.fixture
def summary_of(docs_of):
    """Each document as its text followed by `entity/LABEL` strings."""

    def summary_of(content, **options):
        docs = docs_of(content, **options)
        return [[doc.text, *(f"{e.text}/{e.label}" for e in doc.entities)] for doc in docs]

    return summary_of
