import multiprocessing
import os
from contextlib import closing
from itertools import count, islice

import pytest

import onoma
from onoma import Doc, OnomaError
from onoma.recognizer import model as recognizing
from onoma.recognizer import team
from onoma.recognizer.team import Team


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(recognizing, "_CHUNK_CHARACTERS", 50)
    monkeypatch.setattr(team, "all_cores", lambda: 2)


@pytest.fixture(scope="module")
def judicial():
    return onoma.load("zh-judicial")


def test_processes_give_what_one_thread_does(judicial):
    text = "原告张伟\ud800诉被告李娜一案，2023年5月6日9时开庭，赔偿{}万元。"
    docs = [Doc(text.format(n) * (9 if n == 30 else 1), id=n, meta={"n": n}) for n in range(60)]
    docs[5] = Doc("被告李娜", tokens=((0, 3), (3, 4)))
    with closing(Team(judicial, 2)) as two:
        assert list(two.tag_many(docs)) == list(judicial.tag_many(docs, 1))
        assert len(multiprocessing.active_children()) == 1
    assert not multiprocessing.active_children()


def test_an_endless_input_is_read_only_a_little_ahead(judicial):
    numbers = count()
    with closing(Team(judicial, 2)) as two:
        list(islice(two.tag_many(Doc(f"{number:50}") for number in numbers), 40))
    assert next(numbers) < 60


def test_a_dead_worker_is_an_error_and_not_a_wait(judicial, monkeypatch):
    monkeypatch.setattr(team, "_join", lambda model: os._exit(1))
    with closing(Team(judicial, 2)) as two, pytest.raises(OnomaError, match="worker was killed"):
        list(two.tag_many(Doc(f"{number:50}") for number in count()))
