import re
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest

from onoma import Doc, Entity, score
from onoma.doc import Origin
from onoma.reports import page
from onoma.reports.charts import HEIGHT, WIDTH, training_charts
from onoma.reports.tables import Report


@pytest.fixture
def render(tmp_path):
    def render(gold, predicted, title="test", history=()):
        page.write_page(Report(score(gold, predicted), title, [title]), tmp_path / "out", history)
        return (tmp_path / "out").read_text(encoding="utf-8")

    return render


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def epochs(*rows):
    return [SimpleNamespace(epoch=n, loss=loss, dev_f1=f1) for n, (loss, f1) in enumerate(rows, 1)]


def test_users_text_stays_text_and_nothing_is_fetched(render):
    trap = '"></title></script><img src=x onerror=y>'
    gold = Doc(trap, [Entity(0, 9, trap)], origin=Origin(trap, 1))
    html = render([gold], [Doc(trap, [Entity(0, 5, "A", score=0.5)])], trap, epochs((1, 0.5)))
    found = elements(html)
    assert [tag for tag, _ in found if tag in ("script", "img")] == ["script"]
    assert not any({"src", "href", "onerror"} & set(attributes) for _, attributes in found)
    assert not re.search(r"url\(|@import", html)


def test_each_error_carries_the_values_that_the_filters_offer(render):
    gold = Doc("张伟在北京", [Entity(0, 2, "PER"), Entity(3, 5, "LOC")])
    html = render([gold], [Doc(gold.text, [Entity(3, 5, "ORG")])])
    names = dict(re.findall(r'<option value="(\w+)">([\w ]+)<', html))
    assert [
        (names[data["data-kind"]], [names[value] for value in data["data-labels"].split()])
        for tag, data in elements(html)
        if tag == "article"
    ] == [("missed", ["PER"]), ("wrong type", ["LOC", "ORG"])]


def test_a_big_report_is_bounded_keeps_rare_errors_and_says_so(render, monkeypatch):
    monkeypatch.setattr(page, "MAX_ERRORS", 10)
    monkeypatch.setattr(page, "MAX_MATRIX_LABELS", 1)
    text = "字" * 50_000
    entities = [Entity(i, i + 1, "COMMON") for i in range(99)] + [Entity(100, len(text), "RARE")]
    html = render([Doc(text, entities)], [Doc(text)])
    assert html.count("<article") == 10
    assert "10 of the 100 errors" in html
    assert "left out: 1" in html
    assert 'data-label="RARE"' in html
    assert len(html) < 30_000


@pytest.mark.parametrize(
    "history",
    [epochs((2.0, 0.5)), epochs((0.0, 1.0), (0.0, 1.0)), epochs((9e4, 0.1), (float("nan"), 0.93))],
)
def test_curves_stay_inside_their_axes(history):
    loss, f1 = training_charts(history)
    for chart in loss, f1:
        for point in chart.points:
            assert 0 <= chart.x_axis.place(point.x, WIDTH) <= WIDTH
            assert 0 <= chart.y_axis.place(point.y, HEIGHT) <= HEIGHT


def test_no_dev_data_gives_no_dev_curve():
    assert [chart.title for chart in training_charts(epochs((1.0, None)))] == ["Training loss"]
