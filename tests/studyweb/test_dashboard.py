import io
import re
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.test import Client
from studyweb.dashboard.login import login_link

from analysis import compare_pairs
from metrics import load_protocol
from studyweb import urls
from studyweb.catalogue.importing import import_dataset
from studyweb.studies.models import Participant
from studyweb.studies.simulation import simulate_study
from tests.makers import METHODS, picture

PUBLIC = ("healthz", "s/", "p/", "login/")


@pytest.fixture
def researcher(db):
    client = Client()
    client.get(login_link())
    return client


def test_every_page_but_the_participants_needs_a_login(study, client):
    routes = [str(url.pattern) for url in urls.urlpatterns if not str(url.pattern).startswith(PUBLIC)]
    assert len(routes) > 8
    for route in routes:
        for send in (client.get, client.post):
            assert send("/" + re.sub("<[^>]+>", "1", route)).url.startswith("/login/")


def test_a_login_link_works_once_and_there_is_no_password(db, client):
    link = login_link()
    assert Client().get(link[:-3] + "xx/").status_code == 403
    assert "no dataset yet" in client.get(link, follow=True).text
    assert Client().get(link).status_code == 403
    assert not User.objects.get().has_usable_password()


def test_scores_show_with_what_is_unavailable_and_when_they_are_stale(researcher, dataset, quick_protocol, run_jobs):
    protocol = load_protocol(quick_protocol)
    broken = protocol.model_copy(update={"clip": protocol.clip.model_copy(update={"path": "/nowhere/clip"})})
    page = f"/dashboard/datasets/{import_dataset(dataset, broken).dataset.pk}/"
    assert "no scores yet" in researcher.get(page).text
    assert "0 of 3 jobs done" in researcher.post(page + "score/", follow=True).text
    run_jobs()
    text = researcher.get(page).text
    assert (
        all(part in text for part in (*METHODS, "LPIPS ↓", "CLIP unavailable: /nowhere/clip"))
        and "out of date" not in text
    )
    assert "summary.csv" in zipfile.ZipFile(io.BytesIO(researcher.get(page + "scores.zip").getvalue())).namelist()
    picture(5).save(dataset / "paintings" / "barn.png")
    import_dataset(dataset)
    assert "out of date" in researcher.get(page).text
    assert b"Out of date" in zipfile.ZipFile(io.BytesIO(researcher.get(page + "scores.zip").getvalue())).read(
        "table.tex"
    )


def test_simulated_votes_are_labelled_and_admit_no_real_one(researcher, dataset, design, client):
    import_dataset(dataset)
    simulate_study(design)
    assert "Simulated votes" in researcher.get("/dashboard/studies/first/").text
    assert "simulated participants" in researcher.get("/dashboard/").text
    export = zipfile.ZipFile(io.BytesIO(researcher.get("/dashboard/studies/first/export.zip").getvalue()))
    votes, pairs = (pd.read_csv(export.open(name)) for name in ("votes.csv", "pairs.csv"))
    assert votes["simulated"].all() and pairs["simulated"].all()
    assert list(compare_pairs(votes)["p"]) == pytest.approx(list(pairs["p"]))
    assert "is closed" in client.get("/s/first/").text
    assert not client.post(f"/p/{Participant.objects.first().token}/4/", {"answer": "left"}).json()["saved"]


def test_the_web_process_does_not_load_torch():
    script = (
        "import sys, studyweb.home; studyweb.home.start_django(); import studyweb.urls; print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
