import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import onoma
from onoma import Doc, Entity
from onoma.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which is not part of the repository."""
    folder = Path(os.environ.get("ONOMA_CORPORA", Path(__file__).parents[2] / "shared/corpora"))
    if not folder.is_dir():
        pytest.skip("the corpora are absent; set ONOMA_CORPORA")
    return folder


@pytest.fixture(scope="session")
def run():
    """Runs `onoma` in this process; the result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments, stdin=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def people():
    """Sixty small documents that say who lives where, in Chinese and English."""
    frames = [
        ("{}住在{}。", "张伟 李娜 王小明 刘洋 陈静 欧阳锋", "北京 上海 广州 乌鲁木齐 南京"),
        (
            "Now {} lives in {}.",
            "Ann_Lee Bob Carla_Diaz Dev Eva Finn",
            "Oslo Rome New_York Lima Bern",
        ),
    ]
    docs = []
    for frame, names, cities in frames:
        for name in names.split():
            for city in cities.split():
                values = {"PER": name.replace("_", " "), "LOC": city.replace("_", " ")}
                text = frame.format(*values.values())
                spans = [(text.index(value), len(value), label) for label, value in values.items()]
                docs.append(Doc(text, [Entity(at, at + n, label) for at, n, label in spans]))
    return docs


@pytest.fixture(scope="session")
def model_folder(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "people"
    onoma.train(people, dev=people, preset="fast", epochs=12).save(folder)
    return folder


@pytest.fixture(scope="session")
def model(model_folder):
    return onoma.load(model_folder)
