import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import OnomaError
from onoma.formats.vectors import read_vectors

WORDS = ["2010", "北京", ",", "#", "\u3000", "a\xa0b", "\x85", "nan", '"']
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)
ROWS = [" ".join(map(str, row)) for row in VECTORS]
GLOVE = "".join(f"{word} {row}\n" for word, row in zip(WORDS, ROWS, strict=True))
WORD2VEC = f"{len(WORDS)} 5\n{GLOVE}"


def binary(words, vectors, end=b"\n"):
    rows = (word + b" " + row.tobytes() + end for word, row in zip(words, vectors, strict=True))
    return b"%d %d\n" % vectors.shape + b"".join(rows)


BINARY = binary([word.encode() for word in WORDS], VECTORS)
FORMS = {
    "glove": GLOVE.encode(),
    "word2vec": WORD2VEC.encode(),
    "fasttext": WORD2VEC.replace("\n", " \n").encode(),
    "windows": (WORD2VEC + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": WORD2VEC.encode("utf-16"),
    "tabs": GLOVE.replace(" ", "\t").encode(),
    "aligned": GLOVE.replace(" ", "  ").encode(),
    "binary": BINARY,
    "binary with no line ends": binary([word.encode() for word in WORDS], VECTORS, b""),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "v"

    def read(data, **options):
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_vectors(path, **options)

    return read


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_form_reads_alike(read, form, pack):
    words, vectors = read(pack(FORMS[form]), width=5)
    assert words == WORDS
    assert vectors.dtype == np.float32 and np.array_equal(vectors, VECTORS)


@pytest.mark.parametrize("given", ["", "vocab.txt", "wordVectors.txt"])
def test_the_pair_is_found_from_either_file_or_their_folder(tmp_path, given):
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS), encoding="utf-8")
    (tmp_path / "wordVectors.txt").write_text("".join(f" {row} \n" for row in ROWS))
    words, vectors = read_vectors(tmp_path / given)
    assert words == WORDS and np.array_equal(vectors, VECTORS)


def test_the_pair_must_be_complete_and_of_one_length(tmp_path):
    (tmp_path / "wordVectors.txt").write_text("\n".join(ROWS))
    with pytest.raises(OnomaError, match=r"Put vocab\.txt beside"):
        read_vectors(tmp_path / "wordVectors.txt")
    (tmp_path / "vocab.txt").write_text("a\nb\n")
    with pytest.raises(OnomaError, match=r"wordVectors.txt:3: .*9 rows.*2 words"):
        read_vectors(tmp_path)


def test_words_may_hold_spaces_and_repeat(read):
    lines = ["Windows 7 0.1 0.2", ". . . 1 2", "a 3 4", "a 5 6", "  7 8", "New York 9 10"]
    words, vectors = read("\n".join(lines))
    assert words == ["Windows 7", ". . .", "a", " ", "New York"]
    assert vectors[1:].tolist() == [[1, 2], [3, 4], [7, 8], [9, 10]]


def test_words_may_all_be_numbers(read):
    assert read("17 0.5 0.25\n4 1.5 2.5\n")[0] == ["17", "4"]


def test_a_word_cut_inside_a_character_keeps_its_place(read):
    raw = ["北京大学".encode()[:-1], "北京大".encode(), "上海".encode()]
    text = b"3 2\n" + b"".join(word + b" 0.5 1.5\n" for word in raw)
    for data in (binary(raw, VECTORS[:3]), text):
        assert read(data)[0] == ["北京大\ufffd", "北京大", "上海"]


def test_binary_words_may_be_gbk(read):
    words = ["我们", "北京", "中国人民银行", "工作"]
    assert read(binary([word.encode("gbk") for word in words], VECTORS[:4]))[0] == words


@pytest.mark.parametrize("form", ["text", "binary"])
def test_files_of_many_blocks_keep_their_order(read, form):
    count, width = (5_000, 2) if form == "text" else (5_000, 300)
    words = [f"w{index}" for index in range(count)]
    vectors = np.arange(count * width, dtype=np.float32).reshape(count, width)
    if form == "text":
        data = "".join(f"{word} {a} {b}\n" for word, (a, b) in zip(words, vectors, strict=True))
    else:
        data = binary([word.encode() for word in words], vectors)
    found = read(data)
    assert found[0] == words and np.array_equal(found[1], vectors)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a 0.1 0.2\nb 0.1 0.2\nc 0.1\n", r"v:3: The row has 1 numbers, but the vectors have 2"),
        ("a 0.1 0.2\nb 0.1 0.2\nc 0.1 0.2 0.3\n", r"v:3: The row has 3 numbers"),
        ("a 0.1 0.2\nb 0.1 0.2\nc\n", r"v:3: The row has 0 numbers"),
        ("a 0.1\nb 0.1 0.2\nc 0.1 0.2\n", r"v:1: The row has 1 numbers"),
        ("a 0.1 0.2\n\nb 0.1 nan\n", r"v:3: 'nan' is not a finite number"),
        ("a 0.1 0.2\nb 1e99 0.2\n", r"v:2: '1e99' is not a finite number"),
        ("a 0.1 0.2\nb 0,1 0.2\n", r"v:2: '0,1' is not"),
        ("2 3\na 0.1 0.2\nb 0.1 0.2\n", r"v:2: The row has 2 numbers, but the vectors have 3"),
        ("3 2\na 0.1 0.2\n", r"v:1: The header promises 3 vectors, but the file holds 1"),
        ("1 2\na 0.1 0.2\nb 0.1 0.2\n", r"v:1: The header promises 1 "),
        ("Just some words.\n", r"v:1: These are not word vectors"),
        ("", "holds no vectors"),
        (BINARY[:-6], r"v:10: Vector 9 of 9 is cut short"),
        (b"8" + BINARY[1:], r"v:1: The header promises 8 "),
        (binary([b"a", b"b"], np.float32([[1, 2], [3, np.nan]])), r"v:3: Vector 2 holds NaN"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText model. Give the \.vec file"),
    ],
)
def test_faults_are_refused_with_their_line(read, data, message):
    with pytest.raises(OnomaError, match=message):
        read(data)


@pytest.mark.parametrize("form", ["glove", "word2vec", "binary"])
def test_the_wrong_width_is_refused(read, form):
    with pytest.raises(OnomaError, match=r"v:1: .*5 numbers each, but the model needs 100"):
        read(FORMS[form], width=100)


@given(
    st.sampled_from(sorted(FORMS)),
    st.integers(0, 120),
    st.integers(0, 40),
    st.binary(max_size=4) | st.sampled_from([b" ", b"\n", b"\t", b"\x0c", "\u3000".encode()]),
)
def test_damage_gives_vectors_or_a_message(read, form, start, size, filler):
    data = FORMS[form]
    try:
        words, vectors = read(data[:start] + filler + data[start + size :])
    except OnomaError as error:
        assert "/v" in str(error)
    else:
        assert len(set(words)) == len(vectors) and np.isfinite(vectors).all()


def test_real_glove_vectors(corpora):
    words, vectors = read_vectors(next((corpora / "vectors").iterdir()))
    assert vectors.shape == (8453, 50) and words[0] == "the"
