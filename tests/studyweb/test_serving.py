"""The site as it really runs: gunicorn, Celery workers and the serverless broker, driven from Chromium."""

import re
import signal
import subprocess
import zipfile
from urllib.request import urlopen

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.makers import METHODS, snapshot
from tests.studyweb.browsing import PATIENCE, answer, begin, finish
from tests.studyweb.conftest import is_free
from tests.studyweb.test_file_commands import assert_lake_scores

STUDY = f"""slug = "first"
title = "First"
kind = "pairwise"
dataset = "pictures"
methods = ["{METHODS[0]}", "crossfade", "truth"]
questions = ["Which is more human?", "Which would you learn from?"]
trials = 3
seconds = 1
practice = 0
"""


def children_of(process):
    return subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True).stdout.split()


@pytest.mark.slow
def test_from_a_folder_to_scores_and_votes(terminal, dataset, quick_protocol, browser):
    (terminal.folder / "study.toml").write_text(STUDY)
    server = terminal.start("serve", "--port", 0)
    port = int(server.expect(r"127.0.0.1:(\d+)")[1])
    assert urlopen(f"http://127.0.0.1:{port}/healthz").status == 200
    terminal.run("import", dataset, "--generate", "crossfade", "--protocol", quick_protocol)
    link = terminal.run("study", "create", "study.toml").split()[-1]

    page = browser.new_page()
    begin(page, link)
    for number, choice in enumerate(["Left", "Tie", "Right"], 1):
        answer(page, f"Trial {number} of 3", choice)
    code = finish(page)
    server.expect("All have ended", 180)

    terminal.run("study", "export", "first", "--out", "export")
    votes = pd.read_csv(terminal.folder / "export" / "votes.csv")
    assert list(votes["choice"]) == ["left", "left", "tie", "tie", "right", "right"] and set(votes["participant"]) == {
        code
    }
    terminal.run("analyze", "export/votes.csv", "--out", "again")
    assert (terminal.folder / "again" / "pairs.csv").read_text() == (
        terminal.folder / "export" / "pairs.csv"
    ).read_text()

    page.goto(server.expect(r"Dashboard: (\S+)")[1])
    page.get_by_role("link", name="Later").click()
    page.get_by_role("link", name="Scores").click()
    expect(page.get_by_role("cell", name="crossfade").first).to_be_visible(timeout=PATIENCE)
    children = children_of(server)
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0 and len(children) == 3 and is_free(port) and "Traceback" not in server.output()


@pytest.mark.slow
def test_the_demo_on_the_lake(terminal, shared, hub_weights, browser):
    before = snapshot(shared / "lake")
    demo = terminal.start("demo", shared / "lake", "--port", 0)
    page = browser.new_page()
    begin(page, demo.expect(r"Study: +(\S+)")[1])
    answer(page, "Practice", "Tie")
    choices = ["Left", "Tie", "Right", "Right", "Left", "Left"]
    for position, choice in enumerate(choices, 1):
        answer(page, f"Trial {position} of 6", choice)
    code = finish(page)

    demo.expect(r"Jobs: (\d+) of \1 done\. All have ended", 1200)
    page.goto(demo.expect(r"Dashboard: (\S+)")[1])
    page.get_by_role("link", name="1 participant, 1 finished · 6 trials").click()
    page.get_by_role("link", name="Report").click()
    page.locator("#pairs").wait_for(timeout=PATIENCE)
    assert sum(int(cell) for cell in page.locator("#pairs td:nth-child(6)").all_inner_texts()) == 6
    expect(page.locator(".bars .point").first).to_be_attached()
    page.get_by_role("link", name="lake", exact=True).click()
    page.get_by_role("link", name="Scores").click()
    expect(page.get_by_role("row", name="inverse-painting").first).to_contain_text("0.410", timeout=PATIENCE)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert_lake_scores(pd.read_csv(archive.open("summary.csv")), shared)

    assert not (terminal.folder / "home" / "site.sqlite3").exists()
    terminal.environment["PAINTJURY_HOME"] = re.search(r"PAINTJURY_HOME=(\S+)", demo.output())[1]
    terminal.run("study", "export", "demo", "--out", "export")
    votes = pd.read_csv(terminal.folder / "export" / "votes.csv")
    assert list(votes["choice"]) == [choice.lower() for choice in choices] and set(votes["participant"]) == {code}
    assert snapshot(shared / "lake") == before
