import json
import pickle
import shutil
import socket
from pathlib import Path

import pytest

import onoma
from onoma import OnomaError

TEXT = "张伟住在北京。"


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "moved")


def test_a_moved_folder_loads_without_pickle_or_network(copy, model, monkeypatch):
    expected = model.tag(TEXT)
    for module, name in [(pickle, "load"), (pickle, "loads"), (socket, "socket")]:
        monkeypatch.setattr(module, name, None)
    assert onoma.load(copy).tag(TEXT) == expected
    assert {path.suffix for path in copy.iterdir()} == {".json", ".onnx", ".safetensors"}


@pytest.mark.parametrize("pattern", ["*.json", "*.onnx", "weights*", "features*"])
def test_a_truncated_file_is_named(copy, pattern):
    (path,) = copy.glob(pattern)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(OnomaError, match=f"{path.name}: The model is damaged"):
        onoma.load(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2, "head": None}, "newer Onoma"), ({"files": {"network": "../x"}}, "damaged")],
)
def test_a_card_that_cannot_be_followed(copy, change, message):
    card = copy / "onoma.json"
    card.write_text(json.dumps(json.loads(card.read_bytes()) | change))
    with pytest.raises(OnomaError, match=message):
        onoma.load(copy)


def test_labels_may_be_renamed_but_the_rest_must_fit_the_weights(copy):
    path = copy / "onoma.json"
    path.write_text(path.read_text().replace('"PER"', '"NAME"'))
    assert onoma.load(copy).tag(TEXT).entities[0].label == "NAME"
    path.write_text(path.read_text().replace('"suffix"', '"short-suffix"'))
    with pytest.raises(OnomaError, match="has been edited"):
        onoma.load(copy)


def test_never_writes_over_another_folder(model, tmp_path):
    (tmp_path / "onoma.json").write_text("mine")
    for path in (tmp_path, tmp_path / "onoma.json"):
        with pytest.raises(OnomaError, match="not a model folder"):
            model.save(path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_replacing_keeps_the_users_files_and_survives_a_failure(copy, people, monkeypatch):
    (copy / "notes.txt").write_text("mine")
    other = onoma.train(people, preset="hmm")
    replace = Path.replace

    def fail_at_the_card(path, target):
        if path.name == "onoma.json":
            raise OSError("disk full")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_at_the_card)
        with pytest.raises(OSError, match="disk full"):
            other.save(copy)
    assert onoma.load(copy).history
    other.save(copy)
    assert not onoma.load(copy).history
    assert len(list(copy.iterdir())) == 5
    assert (copy / "notes.txt").read_text() == "mine"
