import gzip
import os

import pytest

from onoma import OnomaError
from onoma.formats import charsets, files
from onoma.formats.files import first_bytes, numbered_lines

SIMPLIFIED = "张伟住在北京，他在中国人民银行工作。"
TRADITIONAL = "張偉住在臺北，他在臺灣銀行工作。"
FRENCH = "Zoé met François at the café in Orléans."


@pytest.fixture
def lines_of(tmp_path):
    def lines_of(data, encoding=None):
        (tmp_path / "in.txt").write_bytes(data)
        return [line for _, line in numbered_lines(tmp_path / "in.txt", encoding)]

    return lines_of


@pytest.fixture
def pipe():
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb", buffering=0) as end:
        yield f"/dev/fd/{reader}", end
    os.close(reader)


ENCODED = [
    *[(SIMPLIFIED, name) for name in ("utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-be")],
    ("\ufeff" + SIMPLIFIED + "𠮷", "gb18030"),
    (TRADITIONAL, "big5"),
    ("吴重阳", "gbk"),
    ("臺北", "big5"),
    ("It’s Bob’s.", "cp1252"),
    (FRENCH, "cp1252"),
    ("Ann lives in Oslo.", "utf-16-le"),
]


@pytest.mark.parametrize(("line", "encoding"), ENCODED)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_common_encodings_read_alike(lines_of, line, encoding, pack):
    assert lines_of(pack(f"{line}\r\n".encode(encoding))) == [line.removeprefix("\ufeff")]


@pytest.mark.parametrize(
    ("line", "encoding"),
    [(SIMPLIFIED, "utf-8"), (SIMPLIFIED, "gbk"), (TRADITIONAL, "big5"), (FRENCH, "cp1252")],
)
def test_the_encoding_may_show_only_after_a_megabyte(lines_of, line, encoding):
    filler = "Nothing but plain words here.\n" * 35_000
    assert lines_of((filler + line + "\n" + filler[:90_000]).encode(encoding))[35_000] == line


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("shift", range(4))
def test_the_sample_may_end_inside_a_character(lines_of, encoding, shift):
    line = "a" * shift + (SIMPLIFIED + "𠮷") * 5_000
    assert lines_of(f"one\n{line}".encode(encoding)) == ["one", line]


@pytest.mark.parametrize("line", ["é", "€", "😀", "\ufffd", "Ã©", "鑫", "a longer line\0with NUL"])
def test_valid_utf_8_is_never_misread(lines_of, line):
    assert lines_of(line.encode()) == [line]


@pytest.mark.parametrize("good_lines", [2, 9_000])
def test_a_stray_byte_is_reported_at_its_line(lines_of, good_lines):
    data = f"{SIMPLIFIED}\r\n".encode() * good_lines + b"caf\xe9 au lait\n"
    with pytest.raises(OnomaError, match=rf"in.txt:{good_lines + 1}: The bytes E9 .*--encoding"):
        lines_of(data)


def test_a_named_encoding_wins_and_must_exist(lines_of):
    assert lines_of("é".encode(), "cp1252") == ["Ã©"]
    with pytest.raises(OnomaError, match="'klingon' is not an encoding"):
        lines_of(b"a", "klingon")


def test_lines_end_at_lf_crlf_and_cr_only(lines_of):
    others = "d\v\f\x1c\x85\u2028\u2029e"
    assert lines_of(f"a\nb\r\n\rc\r{others}".encode()) == ["a", "b", "", "c", others]


def test_a_line_past_the_limit_is_refused(lines_of, monkeypatch):
    assert lines_of(b"a" * 2_100_000) == ["a" * 2_100_000]
    monkeypatch.setattr(charsets, "MAX_LINE", 100_000)
    with pytest.raises(OnomaError, match=r"in.txt:2: .*limit of 100,000"):
        lines_of(b"short\n" + b"a" * 300_000)


def test_a_gzip_past_the_limit_is_refused_before_its_first_line(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED", 1_000_000)
    (tmp_path / "in.gz").write_bytes(gzip.compress(b"\n" * 3_000_000))
    with pytest.raises(OnomaError, match="unpacks to more than 1 MB"):
        next(numbered_lines(tmp_path / "in.gz"))


def test_a_truncated_gzip_is_called_damaged(lines_of):
    with pytest.raises(OnomaError, match="gzip file is damaged"):
        lines_of(gzip.compress(SIMPLIFIED.encode() * 9)[:-12])


def test_a_peek_takes_nothing_from_a_pipe_and_does_not_wait_for_its_end(pipe):
    path, writer = pipe
    writer.write(f"{SIMPLIFIED}\n".encode())
    assert first_bytes(path, 3) == "张".encode()
    assert list(numbered_lines(path, peek=True)) == [(1, SIMPLIFIED)]
    lines = numbered_lines(path)
    assert next(lines) == (1, SIMPLIFIED)
    writer.write(b"next\n")
    assert next(lines) == (2, "next")
    writer.close()
    assert list(lines) == []


@pytest.mark.parametrize(("line", "encoding"), [("João em São Paulo", "cp1252"), ("朱镕基", "gbk")])
def test_an_encoding_that_has_an_equal_must_be_named(lines_of, line, encoding):
    with pytest.raises(OnomaError, match=r"reads as well in .*--encoding"):
        lines_of(line.encode(encoding))
    assert lines_of(line.encode(encoding), encoding) == [line]
