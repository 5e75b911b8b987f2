import csv
import io
import json
import os
import select
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import openpyxl
import pytest

from onoma.formats import progress

TEXT = "张伟住在北京。"
FOUND = [("PER", "张伟"), ("LOC", "北京")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text(f"{TEXT}\n", encoding="utf-8")


@pytest.fixture
def tag(run, model_folder):
    return lambda *arguments, **options: run("tag", model_folder, *arguments, **options)


def rows(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def found(row):
    return [(entity["label"], entity["text"]) for entity in row["entities"]]


def test_a_text_is_tagged(tag):
    in_ascii_locale = TEXT.encode().decode("ascii", "surrogateescape")
    assert list(map(found, rows(tag("--text", TEXT, "--text", in_ascii_locale)))) == [FOUND] * 2


@pytest.mark.parametrize("workers", [1, 2])
def test_every_line_gets_one_result_in_order(tag, workers):
    lines = [TEXT, "", " ", *(f"{number}号" for number in range(1_500))]
    Path("in.txt").write_text("\n".join(lines), encoding="utf-8")
    results = rows(tag("in.txt", "--workers", workers))
    assert [row["text"] for row in results] == lines
    assert found(results[0]) == FOUND
    assert rows(tag("--workers", workers, stdin="\r\n".join(lines).encode("gbk"))) == results


def test_results_from_several_files_say_where_they_are_from(tag):
    assert [row["id"] for row in rows(tag("in.txt", "-", stdin="a\n"))] == ["in.txt:1", "<stdin>:1"]
    assert [(row["id"], row["text"]) for row in rows(tag(".", "--whole"))] == [
        ("in.txt", TEXT + "\n")
    ]


def test_an_annotated_pipe_loses_nothing_to_detection(tag):
    reader, writer = os.pipe()
    os.write(writer, "".join(f"{c} {'B-X' if c == '住' else 'O'}\n" for c in TEXT).encode())
    os.close(writer)
    assert list(map(found, rows(tag(f"/dev/fd/{reader}")))) == [FOUND]
    os.close(reader)


def test_other_columns_come_out_again(tag):
    Path("in.csv").write_text(f"案件\n\n编号;正文\n007;{TEXT}\n008;\n", encoding="gbk")
    assert [row["meta"] for row in rows(tag("in.csv", "--column", "正文"))] == [
        {"编号": "007"},
        {"编号": "008"},
    ]
    expected = [("007", "张伟"), ("007", "北京"), ("008", "")]
    written = tag("in.csv", "--column", "正文", "--to", "csv").stdout
    assert [
        (row["编号"], row["entity"]) for row in csv.DictReader(io.StringIO(written))
    ] == expected
    tag("in.csv", "--column", "正文", "-o", "out.xlsx")
    _, *cells = openpyxl.load_workbook("out.xlsx").active.values
    assert [(row[2], row[3] or "") for row in cells] == expected
    assert found(rows(tag("out.xlsx"))[0]) == FOUND


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.txt", "gone.txt"], "gone.txt: There is no such file. To tag a string, use --text"),
        (["empty.txt"], "empty.txt: The file is empty"),
        (["--text", "\udcd5\udcc5"], "--text is not UTF-8"),
        (["in.txt", "--text", "a"], "one or the other"),
        (["in.txt", "--whole", "--column", "a"], "does not go with --whole"),
        (["in.txt", "-o", "./in.txt"], "would overwrite the input in.txt"),
        (["in.txt", "-o", "link.txt"], "would overwrite the input in.txt"),
        ([".", "-o", "in.txt"], "would overwrite the input in.txt"),
        (["in.txt", "--to", "brat", "-o", "."], "would overwrite the input in.txt"),
    ],
)
def test_mistakes_are_refused_before_any_output(tag, arguments, message):
    Path("empty.txt").touch()
    Path("link.txt").symlink_to("in.txt")
    result = tag(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert Path("in.txt").read_text(encoding="utf-8") == f"{TEXT}\n"


@pytest.mark.parametrize("source", ["bad.txt", "-"])
def test_a_late_fault_leaves_the_old_output(tag, source):
    data = f"{TEXT}\n".encode() * 20 + b"\xff\n"
    Path("bad.txt").write_bytes(data)
    Path("out.jsonl").write_text("old")
    result = tag("in.txt", source, "-o", "out.jsonl", stdin=data)
    assert result.exit_code == 2 and ":21: The bytes FF" in result.stderr
    assert Path("out.jsonl").read_text() == "old"
    assert len(list(Path().iterdir())) == 3


def test_only_long_jobs_show_progress(tag, monkeypatch):
    assert tag("in.txt").stderr == ""
    monkeypatch.setattr(progress, "LOG_EVERY", 0)
    assert "Tagging: 1 documents (100%)" in tag("in.txt").stderr


def test_a_slow_pipe_is_answered_line_by_line(model_folder):
    words = [sys.executable, "-m", "onoma", "tag", model_folder]
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(words, bufsize=0, env=environment, **pipes) as process:
        for line in ["Ann", TEXT, ""]:
            process.stdin.write(f"{line}\n".encode())
            assert select.select([process.stdout], [], [], 120)[0], "no answer"
            assert json.loads(process.stdout.readline())["text"] == line
    assert process.returncode == 0


def test_one_text_imports_no_reader_of_files(model_folder):
    words = [sys.executable, "-X", "importtime", "-m", "onoma", "tag", model_folder, "--text", TEXT]
    log = subprocess.run(words, capture_output=True, check=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "onoma.formats.files" in imported
    heavy = {"torch", "rich", "pypdfium2", "python_calamine", "xlsxwriter"}
    assert not imported & {*heavy, "onoma.formats.texts", "onoma.formats.reading"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_output_and_continues(tag, model_folder, number):
    data = "".join(f"{n}号{TEXT}\n" for n in range(10_000)).encode()
    Path("in.txt").write_bytes(data)
    words = [sys.executable, "-m", "onoma", "tag", model_folder, "-o", "out.csv"]
    journal = Path("out.csv.resume")
    # A shell's background job ignores Ctrl-C, and its children would too.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, preexec_fn=heeding, **pipes) as process:
        process.stdin.write(data)  # The pipe stays open, so the run cannot end first.
        process.stdin.flush()
        while process.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.01)
        assert "Another run is writing" in tag("in.txt", "-o", "out.csv").stderr
        process.send_signal(number)
        # Its workers hold standard error too, so this shows that they have ended.
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode in (128 + number, -signal.SIGKILL)
    assert sorted(map(str, Path().glob("[!.]*"))) == ["in.txt", "out.csv.resume"]
    assert "options has changed" in tag("in.txt", "-o", "out.csv", "--resume", "--whole").stderr
    assert "Continuing after the" in tag("in.txt", "-o", "out.csv", "--resume").stderr
    assert sorted(map(str, Path().iterdir())) == ["in.txt", "out.csv"]
    assert Path("out.csv").read_bytes() == tag("in.txt", "--to", "csv").stdout_bytes
