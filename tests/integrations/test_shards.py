"""On a real Ray, which all these tests share."""

import datetime
import ipaddress
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray
from msgspec.structs import replace

import onoma
from onoma import OnomaError, Recognizer
from onoma.integrations import shards
from onoma.integrations.cluster import connect, tag_dataset
from onoma.integrations.shards import tag_files
from onoma.integrations.storage import Shards

TEXTS = [f"{number}号张伟住在北京。" for number in range(300)]


@pytest.fixture(scope="module")
def cluster():
    with connect(workers=2):
        yield


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shards, "_PIECE", (1000, 1000))
    Path("in").mkdir()
    for name, numbers in (("a", range(200)), ("b", range(200, 300))):
        rows = [json.dumps({"id": n, "text": TEXTS[n]}, ensure_ascii=False) for n in numbers]
        Path(f"in/{name}.jsonl").write_text("\r\n".join(rows), encoding="gb18030")


@pytest.fixture(scope="module")
def expected(model):
    return list(model.tag_many(onoma.Doc(text, id=n) for n, text in enumerate(TEXTS)))


def written(pattern):
    return [doc for path in sorted(Path("out").glob(pattern)) for doc in onoma.read(path)]


def test_a_killed_worker_loses_and_repeats_nothing(cluster, model, expected, tmp_path):
    class Doomed(Recognizer):
        """It has no files that a worker could load."""

        def __reduce__(self):
            return arrive, (self.bundle,)

        def tag_many(self, texts, workers):
            for doc in super().tag_many(texts, workers):
                if doc.id == 170 and not (tmp_path / "killed").exists():
                    (tmp_path / "killed").write_text(str(os.getpid()))
                    os.kill(os.getpid(), signal.SIGKILL)
                yield doc

    def arrive(bundle):
        with (tmp_path / "loads").open("a") as file:
            print(os.getpid(), file=file)
        return Doomed(bundle)

    assert tag_files(Doomed(model.bundle), ["in"], "out") == 300
    assert written("part-*.jsonl") == expected
    loads = Path("loads").read_text().split()
    assert Path("killed").read_text() in loads
    assert len(loads) == len(set(loads)) < len(list(Path("out").glob("part-*")))


def test_an_interrupted_job_shows_no_shard_and_continues(cluster, model, expected, monkeypatch):
    stored, put = [], Shards.put

    def put_some(self, name, data):
        stored.append(name)
        if len(stored) == 4:
            raise KeyboardInterrupt
        put(self, name, data)

    monkeypatch.setattr(Shards, "put", put_some)
    with pytest.raises(KeyboardInterrupt) as _held:  # Its traceback must not keep the job alive.
        tag_files(model, "in", "out", to="parquet")
    assert all(each._shutdown for each in threading.enumerate() if "StreamingExec" in each.name)
    assert [path.name for path in Path("out").iterdir()] == [".partial"]
    for change, message in (({"to": "jsonl"}, "options"), ({"inputs": "in/a.jsonl"}, "input")):
        arguments = {"inputs": "in", "output": "out", "to": "parquet", "named": True} | change
        with pytest.raises(OnomaError, match=f"{message} has changed"):
            tag_files(model, **arguments, resume=True)
    assert tag_files(model, "in", "out", to="parquet", resume=True) == 300
    assert written("*.parquet") == [replace(doc, id=str(doc.id)) for doc in expected]
    assert not {*stored[1:3]} & {*stored[4:]}
    assert Path("out/_SUCCESS").exists() and not Path("out/.partial").exists()


def test_the_command_joins_a_cluster_and_keeps_parquet_columns(cluster, model_folder, tmp_path):
    table = pa.table({"day": [datetime.date(2021, 3, 4)] * 2, "body": [TEXTS[0][2:], None]})
    Path("lake").mkdir()
    Path("lake/_metadata").write_text("Not a shard.")
    pq.write_table(table, "lake/0.parquet")
    words = [sys.executable, "-m", "onoma", "tag", model_folder, (tmp_path / "lake").as_uri()]
    words += ["--column", "body", "--to", "parquet", "-o", (tmp_path / "out").as_uri()]
    address = ray.get_runtime_context().gcs_address
    result = subprocess.run([*words, "--address", address], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    tagged = pq.read_table("out")
    assert tagged.drop_columns("entities") == table
    names = [[entity["text"] for entity in row] for row in tagged["entities"].to_pylist()]
    assert names == [["张伟", "北京"], []]


def test_annotated_parquet_keeps_its_rows_and_gets_a_text(cluster, model):
    words, tags = [*"张伟住在北京。"], ["O"] * 7
    table = pa.table({"id": [4, 5], "tokens": [None, words], "ner_tags": [None, tags]})
    pq.write_table(table, "rows.parquet")
    tag_files(model, "rows.parquet", "out", to="parquet")
    tagged = pq.read_table("out")
    assert tagged.drop_columns(["text", "entities"]) == table
    assert tagged["text"].to_pylist() == ["", "张伟住在北京。"]
    assert [entity["text"] for entity in tagged["entities"][1].as_py()] == ["张伟", "北京"]


def test_unlike_inputs_give_shards_of_one_schema_that_convert(cluster, model, run):
    Path("in/a.jsonl").write_text('{"id": "x", "text": "a"}')
    Path("in/b.jsonl").write_text('{"id": 1, "text": "a"}')
    pq.write_table(pa.table({"id": [1.5], "text": ["b"]}), "in/c.parquet")
    tag_files(model, "in", "out", to="parquet")
    parts = sorted(Path("out").glob("part-*"))
    assert len(parts) == 3 and len(set(map(pq.read_schema, parts))) == 1
    assert run("convert", *parts, "-o", "all.jsonl").exit_code == 0
    assert len(list(onoma.read("all.jsonl"))) == 3


def test_a_faulty_row_gets_its_usual_message(cluster, run, model_folder):
    Path("bad.jsonl").write_text('{"text": "a"}\n{"text": 1 2}\n')
    result = run("tag", model_folder, "bad.jsonl", "--ray", "-o", "out")
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: bad.jsonl:2: This row is not valid JSON"), result.stderr


def test_a_dataset_gets_a_column(cluster, model, expected):
    dataset = ray.data.from_arrow(pa.table({"id": range(300), "text": TEXTS}))
    tag_dataset(model, dataset).write_parquet(str(Path("out").resolve()))
    assert sorted(written("*.parquet"), key=lambda doc: doc.id) == expected


def test_a_local_ray_is_private(cluster):
    processes = psutil.Process().children(recursive=True)
    commands, addresses = [], set()
    for process in [psutil.Process(), *processes]:
        try:
            commands += process.cmdline()
            addresses |= {each.laddr.ip for each in process.net_connections()}
        except psutil.NoSuchProcess:
            continue
    assert any(word.endswith("raylet") for word in commands)
    assert not any(word.endswith("dashboard.py") for word in commands)
    plain = [ipaddress.ip_address(address.removeprefix("::ffff:")) for address in addresses]
    assert plain and all(address.is_loopback for address in plain)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in"], "a place that -o names"),
        (["in", "-o", "out.jsonl"], "a folder of shards"),
        (["in", "-o", "out", "--to", "csv"], "Shards are jsonl or parquet"),
        (["in/a.jsonl", "-o", "used"], "is in use"),
        (["-", "-o", "out"], "takes no pipe"),
        (["gone", "-o", "out"], "no such file"),
        (["in", "-o", "nowhere://user:secret@place"], "starts nowhere:// cannot be opened"),
    ],
)
def test_mistakes_are_refused_before_ray_is_needed(run, model_folder, arguments, message):
    Path("used").mkdir()
    Path("used/notes.txt").touch()
    result = run("tag", model_folder, "--ray", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert not Path("out").exists()
