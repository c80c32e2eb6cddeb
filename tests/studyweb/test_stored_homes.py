"""Each zip in homes/ is a site as one version stored it, with simulated participants. Every later version must open it.

Never change or remove one. To add today's: python -m tests.studyweb.home_maker tests/studyweb/homes/NAME.zip
"""

import shutil
import sqlite3
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest

from tests.studyweb.people import vote

HOMES = sorted(Path(__file__).with_name("homes").glob("*.zip"))
WHAT_WAS_STORED = ("votes.csv", "responses.csv", "participants.csv", "exclusion_log.csv", "judged_scores.csv")
CHECK = """
from django.contrib.auth import authenticate
from studyweb.catalogue.models import Dataset
from studyweb.catalogue.reading import as_footage, stored_scores
dataset = Dataset.objects.get()
methods = as_footage(dataset).methods.values()
frames = [len([*each.sample(81)]) for method in methods for each in method.processes.values()]
print(authenticate(username="first", password="a long enough phrase"), sum(frames), len(stored_scores(dataset).methods))
"""


@pytest.mark.slow
@pytest.mark.parametrize("way", ["in place", "from its backup"])
@pytest.mark.parametrize("stored", HOMES, ids=lambda path: path.stem)
def test_a_stored_home_opens_whole(stored, way, terminal):
    shutil.unpack_archive(stored, folder := terminal.folder / "stored")
    if way == "in place":
        (folder / "home").rename(terminal.folder / "home")
    else:
        terminal.run("restore", folder / "backup.zip")
    for slug in ("pairs", "experts"):
        terminal.run("study", "export", slug, "--out", slug)
        for file in [file for name in WHAT_WAS_STORED if (file := folder / slug / name).exists()]:
            then = pd.read_csv(file)
            pd.testing.assert_frame_equal(pd.read_csv(terminal.folder / slug / file.name)[[*then]], then)
    assert terminal.run("shell", "-v", 0, "-c", CHECK) == "first 24 3\n"
    terminal.run("study", "identities", "experts", "--out", "who.csv")
    assert [*pd.read_csv(terminal.folder / "who.csv")["name"]] == ["Simulated expert"]
    site = terminal.start("serve", "--port", 0, "--no-worker").expect(r"http://[\d.:]+")[0]
    own = site + (folder / "unfinished.txt").read_text()
    assert urlopen(f"{own}2/left.mp4").status == 200 and vote(own, 2)["saved"]


def test_a_database_is_copied_before_it_is_migrated_and_a_newer_one_is_refused(terminal):
    terminal.run("login")
    terminal.run("migrate", "dashboard", "0001")
    assert "A copy from before" in terminal.run("login") and "copy" not in terminal.run("login")
    (copy,) = (terminal.folder / "home" / "backups").iterdir()
    old, new = sqlite3.connect(copy), sqlite3.connect(terminal.folder / "home" / "site.sqlite3", isolation_level=None)
    assert old.execute("SELECT username FROM auth_user").fetchall() == [("researcher",)]
    assert "dashboard_guess" not in str(old.execute("SELECT name FROM sqlite_master").fetchall())
    new.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('studies', '9999_later', '2030-01-01')")
    assert "newer Paintjury" in terminal.run("login", code=1)
