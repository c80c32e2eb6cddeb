import re
import subprocess
import sys

import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from analysis import compare_pairs
from benchmarks.large_site import fill_site, pages
from studyweb.catalogue.importing import import_dataset
from studyweb.studies.models import Participant
from studyweb.studies.simulation import simulate_study

PUBLIC = {
    "healthz",
    "s/<slug:slug>/",
    *(f"p/<slug:token>/{end}" for end in ("", "trial", "withdraw/", "<int:position>/", "<int:position>/<str:name>")),
    "login/",
    "login/<int:user>/<str:token>/",
    "join/<slug:secret>/",
    "r/<slug:secret>/",
}


def routes(patterns=None, above=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = above + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [(route, each.callback)]


def address(route):
    if "files/" in route:
        return f"/dashboard/files/{'a' * 2}/{'a' * 64}.mp4"
    return "/" + re.sub("<[^>]+>", "1", route.replace("<slug:slug>", "first"))


def test_all_but_the_listed_addresses_need_a_login(study, client):
    assert {route for route, view in routes() if not getattr(view, "login_required", True)} == PUBLIC
    private = [route for route, _ in routes() if route not in PUBLIC]
    assert len(private) > 50
    for route in private:
        for send in (client.get, client.post):
            assert send(address(route)).url.startswith("/login/"), route


def test_no_address_fails_on_a_bare_or_odd_request(study, researcher):
    odd = dict.fromkeys(["page", "since", "list", "painting", "method", "metric", "frames", "code", "copy"], "\0'<")
    for route in [route for route, _ in routes() if route.startswith("dashboard") and "delete" not in route]:
        path = address(route).replace("/1/", f"/{study.dataset_id}/")
        for response in (researcher.get(path), researcher.get(path, odd), researcher.post(path)):
            assert response.status_code in (200, 302, 400, 404, 405), route


def test_a_pages_queries_do_not_grow_with_the_site(researcher):
    counts = []
    for sizes in ((3, 2, 12), (70, 5, 700)):
        site, counted = fill_site(*sizes), {}
        for name, path in pages(site).items():
            researcher.see(path)
            with CaptureQueriesContext(connection) as queries:
                assert researcher.get(path).status_code == 200, name
            counted[name] = len(queries)
        counts.append(counted)
    assert counts[0] == counts[1] and max(counts[0].values()) <= 20


def test_an_empty_site_says_what_to_do(researcher):
    assert "Start with your videos" in researcher.read("/dashboard/")
    assert "Upload one" in researcher.read("/dashboard/new-study/")
    assert "paintjury worker --queue gpu" in researcher.read("/dashboard/jobs/")


def test_simulated_votes_are_labelled_and_admit_no_real_one(researcher, dataset, design, client):
    import_dataset(dataset)
    simulate_study(design)
    assert all("Simulated votes" in researcher.read(f"/dashboard/studies/first/{page}") for page in ("", "report/"))
    assert "simulated participants" in researcher.read("/dashboard/")
    export = researcher.unzip("/dashboard/studies/first/export.zip")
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
