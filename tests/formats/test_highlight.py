import io
import re
import sys
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from onoma import Doc, Entity
from onoma.formats import write
from onoma.formats.highlight import Palette, as_html, as_pretty


def pretty(text, *entities):
    doc = Doc(text, entities)
    return as_pretty(doc.text, doc.entities)


class Marks(HTMLParser):
    """Reads back the text of a page, and the characters under each label."""

    def __init__(self, html):
        super().__init__()
        self.text, self.starts, self.covered, self.tags = "", [], {}, set()
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "mark":
            self.starts.append(len(self.text))
        if tag == "i":
            label = dict(attrs)["data-label"].split("#")[0]
            self.covered.setdefault(label, []).extend(range(self.starts[-1], len(self.text)))

    def handle_endtag(self, tag):
        if tag == "mark":
            self.starts.pop()

    def handle_data(self, data):
        self.text += data


def test_nested_and_multi_type():
    entities = Entity(2, 7, "ORG"), Entity(2, 7, "DEFENDANT"), Entity(2, 4, "LOC")
    assert pretty("被告北京甲公司", *entities) == "被告[[北京](LOC)甲公司](DEFENDANT, ORG)"


def test_parts_of_a_discontinuous_entity_share_a_number():
    entities = Entity(0, 5, "SYM", fragments=((0, 2), (4, 5))), Entity(3, 5, "SYM")
    assert pretty("左手和脚疼", *entities) == "[左手](SYM#1)和[脚[疼](SYM#1)](SYM)"


def test_a_crossing_entity_is_shown_in_parts():
    assert pretty("abcde", Entity(0, 3, "X"), Entity(2, 5, "Y")) == "[ab[c](Y#1)](X)[de](Y#1)"


@given(st.lists(st.lists(st.integers(0, 12), min_size=2, max_size=6, unique=True), max_size=6))
def test_each_label_covers_just_its_entity(cuts):
    entities = []
    for index, points in enumerate(map(sorted, cuts)):
        spans = tuple(zip(points[::2], points[1::2], strict=False))
        entities.append(Entity(spans[0][0], spans[-1][1], f"L{index}", fragments=spans))
    doc = Doc("a<b>&\"'北京 😀z", entities)
    marks = Marks(as_html(doc.text, doc.entities, Palette()))
    assert marks.text == doc.text
    assert marks.starts == []
    assert marks.covered == {
        entity.label: [i for span in entity.spans for i in range(*span)] for entity in doc.entities
    }


def test_text_and_labels_stay_text_in_a_page(tmp_path):
    label = '"><img src=x>'
    write(
        [Doc("<script>alert(1)</script>", [Entity(0, 8, label)])],
        tmp_path / "out.html",
        format="html",
    )
    marks = Marks((tmp_path / "out.html").read_text(encoding="utf-8"))
    assert not marks.tags & {"script", "img"}
    assert "<script>alert(1)</script>" in marks.text
    assert list(marks.covered) == [label]


def test_control_characters_cannot_drive_the_terminal(tmp_path):
    doc = Doc("a\x1b[2J\x9b\r\u202eb\r\nc\ud800", [Entity(0, 1, "X\x1b]0;\n")])
    write([doc], tmp_path / "out", format="pretty")
    expected = r"[a](X\x1b]0;\n)\x1b[2J\x9b\r\u202eb" + "\nc\\ud800\n"
    assert (tmp_path / "out").read_bytes().decode() == expected


def test_a_terminal_gets_the_same_text_in_colour(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Terminal()))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    write([Doc("Ann left", [Entity(0, 3, "PER")])], format="pretty")
    shown = sys.stdout.buffer.getvalue().decode()
    assert shown.endswith("\x1b[0m left\n")
    assert re.sub(r"\x1b\[[\d;]+m", "", shown) == "[Ann](PER) left\n"


def test_a_notebook_shows_a_doc_and_says_what_it_leaves_out():
    body = Doc("北京", [Entity(0, 2, "LOC")])._repr_html_().partition("</style>")[2]
    assert Marks(body).covered == {"LOC": [0, 1]}
    html = Doc("好" * 50_000, [Entity(49_000, 49_002, "X")])._repr_html_()
    assert "30,000 more characters" in html
    assert len(html) < 25_000
