import os
import subprocess
import sys
from pathlib import Path

import pytest

import onoma

EXAMPLES = Path(__file__).parents[2] / "examples"
TUTORIAL = [
    EXAMPLES / "introductions/templates.txt",
    *("--brackets", "[]=NAME,()=AGE,{}=CITY", "--fillers", EXAMPLES / "introductions/fillers.txt"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_simplest_use(run):
    result = run("generate", "-", "-n", 2, "--to", "markup", stdin=r"I am [Mira](NAME) \[1\] (2)")
    assert result.stdout == "I am [Mira](NAME) \\[1\\] (2)\n" * 2
    assert "2 sentences (1 different)" in result.stderr


def test_the_tutorial_data(run):
    folder = EXAMPLES / "introductions"
    result = run(
        *("generate", folder / "templates.txt", "--brackets", "[]=NAME,()=AGE,{}=CITY"),
        *("--fillers", folder / "fillers.txt", "-n", 200),
        *("-o", "train.bmes", "--dev", "dev.jsonl", "--test", "test.conll"),
    )
    assert "from 22 templates" in result.stderr
    for name, size in ("train.bmes", 200), ("dev.jsonl", 30), ("test.conll", 30):
        docs = list(onoma.read(name))
        assert len(docs) == size
        assert {e.label for doc in docs for e in doc.entities} == {"NAME", "AGE", "CITY"}


def test_only_the_seed_decides():
    def output(seed, hash_seed):
        words = ["generate", *TUTORIAL, "-n", "80", "--dev", "dev.jsonl", "--seed", seed]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-m", "onoma", *words]
        train = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        return train + Path("dev.jsonl").read_bytes()

    assert output("1", "1") == output("1", "2") != output("2", "1")


def test_swapping_writes_the_corpus_and_then_the_copies(run):
    Path("data.conll").write_text("Ann NNP B-PER\nleft VBD O\n\nask VB O\nBo NNP B-PER\n")
    run("generate", "data.conll", "--swap", "PER", "--feature-column", 2, "-o", "more.jsonl")
    docs = list(onoma.read("more.jsonl"))
    assert [doc.text for doc in docs] == ["Ann left", "ask Bo", "Bo left", "ask Ann"]
    assert list(docs[3].columns[0]) == ["VB", "NNP"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fill", "X=faker:nmae"], "--fill X=faker:nmae: Faker has no provider"),
        (["--fill", "X=empty.txt"], "empty.txt:1: "),
        (["--fill", "Z=1..9"], "t.txt:1: The slot X"),
        (["--dev", "t.txt"], "t.txt is already an input"),
        (["--dev", "./out.jsonl"], "already the train split"),
        (["--dev", "dev.conll"], "would be lost"),
        (["--dev", "dev.jsonl", "--hold-out", "15"], "at most 0.8"),
        (["-n", "0"], "from 1 to 1,000,000"),
        (["--copies", "2"], "goes with --swap"),
        (["--swap", "X", "--dev", "dev.jsonl"], "--dev is for templates"),
        (["--swap", "Z"], "no Z entity"),
        (["--swap", "Y", "--fill", "Y=1..9"], "No Y entity could be swapped"),
    ],
)
def test_a_refusal_writes_nothing(run, arguments, message):
    Path("t.txt").write_text("a [[Ann](X) Ltd](Y)\nb [[Bo](X) Ltd](Y)\n")
    Path("empty.txt").touch()
    result = run("generate", "t.txt", "-o", "out.jsonl", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["empty.txt", "t.txt"]


def test_the_roles_example_needs_its_marker():
    for name, size in ("train", 60), ("test", 10):
        docs = list(onoma.read(EXAMPLES / f"roles/{name}.conll", feature_columns=[2]))
        assert len(docs) == size > len({doc.text for doc in docs})
        for doc in docs:
            (predicate,) = [(e.start, e.end) for e in doc.entities if e.label == "V"]
            assert doc.tokens[list(doc.columns[0]).index("1")] == predicate
