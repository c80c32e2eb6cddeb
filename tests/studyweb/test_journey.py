"""From a zip to a paper's tables in Chromium, with no command but `serve`."""

import shutil
import zipfile

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.makers import METHODS
from tests.studyweb.browsing import PATIENCE, answer, begin, click, finish

PASSWORD = "a long enough phrase"


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def check_looks(page):
    """At a phone's width and in the dark, nothing spills sideways and axe finds nothing."""
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360", timeout=5000)
    found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"], "rules": {"video-caption": {"enabled": False}}})
    assert not found.violations_count, found.generate_report()
    page.set_viewport_size({"width": 1200, "height": 800})


@pytest.mark.slow
def test_from_a_zip_to_the_report(terminal, dataset, hub_weights, browser, typeset):
    server = terminal.start("serve", "--port", 0)
    page, errors = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console", lambda said: said.type == "error" and "plotly" not in said.location["url"] and errors.append(said)
    )
    page.goto(server.expect(r"Dashboard: (\S+)")[1])
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    click(page, "Save")

    follow(page, "Upload a dataset")
    page.get_by_label("Choose a zip").set_input_files(shutil.make_archive(dataset, "zip", dataset))
    page.get_by_label("Hub").check()
    check_looks(page)
    click(page, "Upload")
    page.get_by_text("Add a built-in method").click()
    page.get_by_label("crossfade").check()
    page.get_by_label("Frames").fill("4")
    click(page, "Add the method")
    expect(page.locator("td.missing")).to_have_count(2)
    check_looks(page)
    click(page, "Generate and score what is missing")
    page.get_by_role("link", name="The scores").click(timeout=5 * PATIENCE)

    table = page.locator("#table")
    table.get_by_role("button", name="LPIPS").click()
    column = table.locator("th[aria-sort]").evaluate("heading => heading.cellIndex") + 1
    lpips = [float(text) for text in table.locator(f"td:nth-child({column})").all_inner_texts()]
    assert len(lpips) == 3 and lpips == sorted(lpips)
    check_looks(page)
    table.locator(f"td:nth-child({column}) a").first.click()
    page.locator(".gallery a").first.click()
    page.locator("#play:enabled").wait_for()
    page.get_by_label("Progress").fill("80")
    times = page.locator("video").evaluate_all("videos => videos.map((video) => video.currentTime)")
    assert times == pytest.approx([4.025] * 4, abs=0.01) and page.locator(".curves line").get_attribute("x1") == "100"
    check_looks(page)
    follow(page, "Make a filmstrip figure")
    page.locator(".printed").wait_for()
    check_looks(page)

    follow(page, "New study")
    page.get_by_role("button", name="Pairwise").click()
    for label, value in {"Link name": "first", "Trials each": "2", "Seconds a video": "1", "Practice": "0"}.items():
        page.get_by_label(label).fill(value)
    expect(page.locator("#advice")).to_contain_text("2 trials for each participant, from 3 methods on 2 paintings")
    check_looks(page)
    click(page, "Save and preview")
    with page.context.expect_page() as preview:
        follow(page, "Preview as a participant")
    expect(preview.value.get_by_role("button", name="I agree")).to_be_visible()
    preview.value.close()
    click(page, "Open the study")

    visitor = browser.new_context().new_page()
    begin(visitor, page.locator(".link code").inner_text())
    answer(visitor, "Trial 1 of 2", "Left")
    answer(visitor, "Trial 2 of 2", "Tie")
    code = finish(visitor)
    page.get_by_text("2 votes from 1 participant, 1 of whom finished").wait_for()
    page.get_by_text("Pairs decided: 0").wait_for()
    check_looks(page)
    follow(page, "Participants")
    follow(page, code)
    check_looks(page)
    follow(page, "Live")
    follow(page, "Close…")
    click(page, "Close the study")
    page.locator("#pairs").get_by_role("button", name="Copy as LaTeX").click()
    latex = page.evaluate("() => navigator.clipboard.readText()")
    check_looks(page)
    with page.expect_download() as download:
        follow(page, "Download everything")
    download.value.save_as(terminal.folder / "first.zip")
    follow(page, "Jobs")
    expect(page.get_by_role("cell", name="CPU,")).to_have_count(2)
    check_looks(page)

    terminal.run("analyze", "first.zip", "--out", "again")
    with zipfile.ZipFile(terminal.folder / "first.zip") as export:
        votes = pd.read_csv(export.open("votes.csv"))
        assert [*votes["choice"]] == ["left", "tie"] and {*votes["participant"]} == {code}
        assert {*votes["left"], *votes["right"]} <= {*METHODS, "crossfade"}
        assert {"pairs.pdf", "methods.tex", "frozen-design.toml", "signatures.toml"} <= {*export.namelist()}
        assert export.read("pairs.tex").decode() == latex == (terminal.folder / "again" / "pairs.tex").read_text()
        assert export.read("agreement.csv") == (terminal.folder / "again" / "agreement.csv").read_bytes()
    typeset([latex])
    assert not errors and "Traceback" not in server.output()
