import csv
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens the page, which may neither fail nor ask anything of another site."""
    faults, contexts = [], []

    def visit(client, locale="en-US"):
        contexts.append(browser.new_context(locale=locale))
        page, url = contexts[-1].new_page(), str(client.base_url)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: url in request.url or faults.append(request.url))
        page.on("console", lambda note: "Content Security" in note.text and faults.append(note))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def _paste(page, text):
    page.fill("#text", text)
    page.press("#text", "Control+Enter")


def _drop(page, name, data):
    page.evaluate(
        """([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }""",
        [name, list(data)],
    )


def _download(page):
    with page.expect_download() as download:
        page.dispatch_event("#csv", "click")
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return download.value.suggested_filename, list(csv.DictReader(file))


def test_pasted_text_is_shown_filtered_and_downloaded(visit, client):
    page = visit(client)
    _paste(page, "😀😀张伟2024年3月5日\n\n左手和脚疼\n北京大学\n=cmd <img src=x>")
    names = ["张伟", "2024年3月5日", "左手 疼", "脚疼", "北京大学", "北京", "=cmd", "<img src=x>"]
    expect(page.locator("td.text")).to_have_text(names)
    expect(page.locator("td.offsets").first).to_have_text("2–4")
    expect(page.locator("td.value").nth(1)).to_have_text("2024-03-05")
    expect(page.locator("td.score").nth(2)).to_have_text("0.60")
    expect(page.locator("td.kb_id").nth(4)).to_have_text("U1")
    expect(page.locator("mark").first).to_have_text("张伟")
    expect(page.locator("mark mark")).to_have_text(["疼", "北京"])
    expect(page.locator("img")).to_have_count(0)

    page.click("td.text:text('左手 疼')")
    expect(page.locator("mark.selected")).to_have_text(["左手", "疼"])
    page.click("mark mark:has-text('北京')")
    expect(page.locator("tr.selected td.label")).to_have_text("LOC")

    page.click("#labels button:has-text('DATE')")
    page.fill("#least", "0.85")
    kept = ["张伟", "脚疼", "北京", "=cmd", "<img src=x>"]
    expect(page.locator("td.text")).to_have_text(kept)
    expect(page.locator("mark")).to_have_text(kept)
    expect(page.locator("#count")).to_have_text("5 of 8 entities")
    rows = _download(page)[1]
    assert [row["entity"] for row in rows] == ["张伟", "", "脚疼", "北京", "'=cmd", "<img src=x>"]
    assert (rows[0]["start"], rows[0]["end"]) == ("2", "4")


def test_a_chinese_user_gives_the_key_and_drops_a_table(visit, serving):
    page = visit(serving(key="sesame"), "zh-CN")
    expect(page.locator("#tag")).to_have_text("识别实体")
    _drop(page, "案件.csv", "编号,正文\r\n007,张伟住在北京。\r\n".encode("gbk"))
    for key, error in (("芝麻", "密钥不正确"), ("sesame", "案件.csv")):
        page.fill("#key", key)
        page.press("#key", "Enter")
        expect(page.locator("#error")).to_contain_text(error)
    page.fill("#column", "正文")
    page.press("#column", "Enter")
    expect(page.locator("mark")).to_have_text(["张伟", "北京"])
    expect(page.locator("#error")).to_be_hidden()
    name, rows = _download(page)
    assert (name, rows[1]["编号"], rows[1]["entity"]) == ("案件-entities.csv", "007", "北京")
    page.click("#language")
    expect(page.locator("th.text")).to_have_text("Entity")


def test_a_long_document_comes_a_page_at_a_time(visit, client):
    page = visit(client)
    # The first cut would fall inside the 100th name.
    text = "😀" + ("😀" * 98 + "张伟") * 300 + "北京"
    page.set_input_files("#file", {"name": "a.txt", "mimeType": "", "buffer": text.encode()})
    expect(page.locator("#count")).to_have_text("301 entities")
    expect(page.locator("mark")).to_have_text(["张伟"] * 100)
    page.click("#next")
    expect(page.locator("td.offsets").first).to_have_text("10099–10101")
    page.click("#labels button:has-text('PER')")
    expect(page.locator("td.offsets")).to_have_text(["30001–30003"])
    expect(page.locator("#pages")).to_be_hidden()
