import io
import pickle
import re
import zipfile

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.test import Client
from kombu.exceptions import ContentDisallowed
from kombu.serialization import loads, prepare_accept_content

from metrics import load_protocol
from paintjury.sheets import FORMULA
from studyweb.catalogue.importing import import_dataset
from studyweb.dashboard import throttle
from studyweb.dashboard.accounts import login_link
from studyweb.jobs.celery import app
from studyweb.studies.models import Participant, Study
from studyweb.studies.opening import open_study
from tests.makers import METHODS, make_dataset
from tests.studyweb.test_dashboard import address, routes

PASSWORD = "a long enough phrase"


def test_with_no_setting_the_site_is_private_even_in_an_open_folder(machine):
    terminal = machine("site")
    (home := terminal.folder / "home").mkdir(mode=0o755)
    terminal.run("login")
    assert [file.name for file in home.iterdir() if file.stat().st_mode & 0o077 and file.stat().st_size] == []
    assert "Set PAINTJURY_URL" in terminal.run("serve", "--host", "0.0.0.0", "--port", 0, code=1)
    shown = terminal.run(
        "shell", "-v", 0, "-c", "from django.conf import settings as s; print(s.DEBUG, s.ALLOWED_HOSTS)"
    )
    assert shown == "False ['127.0.0.1', 'localhost', '[::1]']\n"


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("PAINTJURY_SECRET_KEY", "secret", "50 random characters"),
        ("DATABASE_URL", "mysql://a/b", "must be like postgresql://"),
        ("PAINTJURY_URL", "example.org/a", "an address with no path"),
    ],
)
def test_an_unsafe_or_wrong_setting_is_named(machine, setting, value, said):
    assert said in machine("site", **{setting: value}).run("doctor", code=1)


def test_every_page_has_a_strict_policy_and_no_inline_script(study, researcher, person):
    paths = ["/dashboard/", "/login/", "/nowhere", "/s/first/", person(study).start().link, "/dashboard/upload/"]
    for response in map(researcher.get, paths):
        policy = response["Content-Security-Policy"]
        assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert not re.search(r"<script(?![^>]*(src=|application/json))| style=| on\w+=", response.text)
    assert researcher.get("/dashboard/", headers={"Host": "rebound.example.org"}).status_code == 400


def test_nothing_is_changed_without_a_csrf_token(study):
    (forger := Client(enforce_csrf_checks=True)).get(login_link())
    for route in [route for route, _ in routes() if route.startswith(("dashboard", "log", "join"))]:
        path = address(route).replace("/1/", f"/{study.dataset_id}/")
        assert forger.post(path, {"file": io.BytesIO(b"x"), "protocol": "hub"}).status_code == 403, route


def test_a_stranger_cant_send_a_large_body_and_nobody_a_huge_one(db, client, researcher):
    for path in ("/login/", "/dashboard/upload/", "/s/first/"):
        assert client.post(path, {"file": io.BytesIO(bytes(5 * 2**20))}).status_code == 413
    assert "limit of 20 GB" in researcher.post("/dashboard/upload/", CONTENT_LENGTH=str(21 * 2**30)).text


def test_guessing_passwords_is_throttled_and_the_terminals_link_still_works(db, clock, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    User.objects.create_user("first", password=PASSWORD)

    def guess(name, password="wrong"):
        response = Client().post("/login/", {"username": name, "password": password})
        return "in" if response.status_code == 302 else "wait" if "Too many" in response.text else "wrong"

    assert [guess("first") for _ in range(4)] + [guess("first", PASSWORD)] == ["wrong"] * 4 + ["in"]
    assert [guess("First") for _ in range(6)] + [guess("first", PASSWORD)] == ["wrong"] * 5 + ["wait"] * 2
    assert Client().get(login_link()).status_code == 302
    clock.advance(16 * 60)
    assert guess("first", PASSWORD) == "in"
    assert [guess(f"name{number}") for number in range(40)].count("wrong") == throttle.MOST_A_MINUTE


def test_a_lecture_hall_behind_one_address_gets_in_and_a_flood_does_not(study, person, monkeypatch, clock):
    monkeypatch.setattr("studyweb.studies.enrolment.MOST_A_MINUTE", 301)
    for _ in range(301):
        person(study).agree()
    assert Participant.objects.count() == 301 and "I agree" not in person(study).page()
    clock.advance(61)
    assert "I agree" in person(study).page()


def test_a_participant_reaches_only_their_own_present_trials(opened, person, client):
    one, other = person(opened()).start(), person(opened(slug="second", seconds=2)).start()
    one.clock.advance(5)
    clips = {clip.video for clip in Study.objects.get(slug="second").clips.all()}
    assert all(client.get(f"/dashboard/files/{name}").status_code == 302 for name in clips)
    assert {one.media(3).status_code, one.media(1, "..%2F..%2Fsecret").status_code} == {404}
    assert one.media(1).content != other.media(1).content
    code = Participant.objects.get(study__slug="second").code
    for guess in (code, "1", other.link.split("/")[2][:-1]):
        assert {client.get(f"/p/{guess}/1/left.mp4").status_code, client.post(f"/p/{guess}/1/").status_code} == {404}
    one.post(1, answer="left", token=other.link.split("/")[2])
    assert [*Participant.objects.order_by("pk").values_list("done", flat=True)] == [1, 0]


def test_the_broker_cant_deliver_a_pickle():
    with pytest.raises(ContentDisallowed):
        accepted = prepare_accept_content(app.conf.accept_content)
        loads(pickle.dumps(print), "application/x-python-serialize", "binary", accept=accepted)


def test_users_text_stays_text_everywhere(researcher, tmp_path, designed, run_jobs, person, quick_protocol, typeset):
    nasty = "=<img src=x onerror=alert(1)>\\input{x}$&%\"'"
    dataset = make_dataset(tmp_path / f"{nasty}set", [f"{nasty}{number}" for number in range(2)])
    (dataset / "methods" / METHODS[0]).rename(dataset / "methods" / nasty)
    details = {"id": [f"{nasty}0", f"{nasty}1"], "medium": [nasty, "oil"], "title": nasty, "credit": nasty}
    pd.DataFrame(details).to_csv(dataset / "paintings.csv", index=False)
    row = import_dataset(dataset, load_protocol(quick_protocol)).dataset
    researcher.do(f"/dashboard/datasets/{row.pk}/fill/")
    asked = {"title": nasty, "questions": [nasty], "background": [{"name": nasty, "question": nasty}]}
    study = open_study(designed(dataset=row.name, methods=[nasty, "truth", METHODS[1]], trials=6, **asked))
    run_jobs()
    for _ in range(3):
        (visitor := person(Study.objects.get()).agree()).send("background", b0=nasty)
        visitor.start().finish().send("comment", comment=nasty)
    code = study.participants.first().code
    researcher.do(f"/dashboard/studies/first/participants/{code}/decide/", reason=nasty)
    researcher.do("/dashboard/studies/first/invite/", names=nasty)

    seen, waiting, downloads = set(), ["/dashboard/"], {}
    while waiting:
        if (response := researcher.see(waiting.pop())).get("Content-Disposition"):
            downloads[response.headers["Content-Disposition"]] = response.getvalue()
        elif response["Content-Type"].startswith("text/html"):
            assert "<img src=x" not in response.text
            links = {link.replace("&amp;", "&") for link in re.findall(r'href="(/dashboard/[^"]*)"', response.text)}
            fresh = {re.sub(r"metric=\w+", "metric=lpips", link) for link in links} - seen
            seen, waiting = seen | fresh, [*waiting, *fresh]
    assert len(seen) > 30 and all(re.fullmatch(r'attachment; filename="[\w .-]+"', name) for name in downloads)
    files = {"identities.csv": next(data for name, data in downloads.items() if "identities" in name)}
    for archive in [zipfile.ZipFile(io.BytesIO(data)) for name, data in downloads.items() if ".zip" in name]:
        files |= {name: archive.read(name) for name in archive.namelist()}
    assert {"table.tex", "pairs.svg", "participants.csv"} <= {*files} and all(
        re.fullmatch(r"[\w.-]+", n) for n in files
    )
    for name, data in files.items():
        if name.endswith(".csv"):
            cells = pd.read_csv(io.BytesIO(data), header=None, dtype=str, keep_default_na=False).to_numpy().ravel()
            assert not [cell for cell in cells if FORMULA.match(cell) and not re.match(r"'|-[\d.]+(e-\d+)?$", cell)], (
                name
            )
        assert not name.endswith((".html", ".svg")) or b"<img src=x" not in data
    typeset([data.decode() for name, data in files.items() if name.endswith(".tex")])
