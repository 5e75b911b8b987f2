import gzip
import json

import pytest

from onoma.formats import read


@pytest.fixture
def corpus(tmp_path):
    """Each text twice, the copy in capitals."""
    texts = [f"text {number}" for number in range(50)]
    path = tmp_path / "corpus.jsonl"
    rows = [json.dumps({"text": text}) + "\n" for text in texts + [t.upper() for t in texts]]
    path.write_text("".join(rows))
    return path


def test_options_reach_the_reader_and_the_writer(run):
    result = run(
        "convert", "-", "--brackets", "[]=PER,{}=LOC", "--to", "bmes", stdin="[张三]在{京}"
    )
    assert result.stdout == "张\tB-PER\n三\tE-PER\n在\tO\n京\tS-LOC\n\n"
    table = "Bo 1 B-X B-Y\n"
    result = run("convert", "-", "--tag-column", "-1", "--feature-column", "2", stdin=table)
    row = json.loads(result.stdout)
    assert ([entity["label"] for entity in row["entities"]], row["columns"]) == (["Y"], [["1"]])


def test_a_split_repeats_and_keeps_copies_together(run, corpus, tmp_path):
    def split(folder, seed):
        result = run("convert", corpus, "--split", "80/10/10", "--seed", seed, "-o", folder)
        assert result.exit_code == 0
        names = ("train", "dev", "test")
        return [[doc.text.lower() for doc in read(folder / f"{name}.jsonl")] for name in names]

    parts = split(tmp_path / "a", 0)
    assert [len(part) for part in parts] == [80, 10, 10]
    assert sum(len(set(part)) for part in parts) == 50
    assert split(tmp_path / "b", 0) == parts != split(tmp_path / "c", 1)
    assert "exists" in run("convert", corpus, "--split", "9/1", "-o", tmp_path / "a").stderr


def test_the_parts_of_a_split_are_named_for_their_scheme(run, corpus, tmp_path):
    run("convert", corpus, "--split", "8/2", "--to", "bmes", "-o", tmp_path / "parts")
    assert {path.name for path in (tmp_path / "parts").iterdir()} == {"train.bmes", "test.bmes"}


def test_no_part_of_a_split_is_empty(run, tmp_path):
    result = run("convert", "-", "--split", "98/1/1", "-o", tmp_path, stdin="[a](XX)\nb\n[c](XX)")
    assert result.stderr.count(": 1 documents") == 3


def test_a_file_can_be_converted_onto_itself(run, corpus):
    assert run("convert", corpus, "-o", corpus).exit_code == 0
    assert len(list(read(corpus))) == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "yaml"], "Cannot write 'yaml'"),
        (["--format", "yaml"], "Cannot read 'yaml'"),
        (["--scheme", "XYZ"], "Unknown scheme"),
        (["--to", "csv", "--scheme", "BIO"], "Add --to columns"),
        (["--to", "brat"], "Name a folder"),
        (["--split", "80/20"], "Name a folder"),
        (["--split", "most"], "two or three shares"),
        (["--brackets", "NAME"], "as in []=NAME"),
        (["no-such-file"], "no-such-file"),
    ],
)
def test_mistakes_get_status_2(run, corpus, arguments, message):
    result = run("convert", corpus, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "layout", ["-DOCSTART- O\n\n{}", "{}-DOCSTART- O\n\n", "# newdoc id = a\n{}", "# newdoc\n{}"]
)
def test_a_split_keeps_a_document_together(run, tmp_path, layout):
    bodies = ["".join(f"d{n} B-X\ns{i} O\n\n" for i in range(5)) + "Bye O\n\n" for n in range(10)]
    run(
        "convert",
        "-",
        "--split",
        "6/2/2",
        "-o",
        tmp_path,
        stdin="".join(map(layout.format, bodies)),
    )
    parts = [list(read(tmp_path / f"{name}.jsonl")) for name in ("train", "dev", "test")]
    assert [len(part) for part in parts] == [36, 12, 12]
    assert [len({e.text for doc in part for e in doc.entities}) for part in parts] == [6, 2, 2]


def test_a_file_that_is_one_document_is_split_by_sentence(run, tmp_path):
    data = "-DOCSTART- O\n" + "".join(f"a{n} B-X\nb O\n\n" for n in range(10))
    result = run("convert", "-", "--split", "8/2", "-o", tmp_path, stdin=data)
    assert "fewer documents than parts" in result.stderr
    assert len(list(read(tmp_path / "test.jsonl"))) == 2


@pytest.mark.parametrize("name", ["out.jsonl", "out.bmes", "out.csv"])
def test_a_name_that_ends_in_gz_gets_gzip(run, corpus, tmp_path, name):
    plain, packed = tmp_path / name, tmp_path / f"{name}.gz"
    run("convert", corpus, "-o", plain)
    run("convert", corpus, "-o", packed)
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()
