import io
import re

import pandas as pd
import pytest
from click.testing import CliRunner
from django.conf import settings
from django.test import Client

from studyweb.commands.main import paintjury
from studyweb.jobs.models import Snapshot
from studyweb.studies import snapshot
from studyweb.studies.models import Cell, Participant, Study
from tests.studyweb.people import PID, SUBMISSION, prolific_query

PAGE = "/dashboard/studies/first/"


def snapshot_files():
    return [file for file in (settings.MEDIA_ROOT / "snapshots").rglob("*") if file.is_file()]


def test_the_monitor_counts_what_happened(researcher, study, person):
    assert "Nobody has begun" in researcher.read(PAGE)
    person(study).agree()
    person(study).start()
    person(study).start().answer()
    person(study).start().finish().send("comment", comment="<b>odd</b>")
    response = researcher.see(PAGE)
    funnel, page = response.context["funnel"], response.context["look"].page
    assert [funnel[step] for step in ("agreed", "began", "responded", "through")] == [4, 3, 2, 1]
    votes = pd.read_csv(researcher.unzip(PAGE + "export.zip").open("votes.csv"))
    pairs = votes[["left", "right"]].apply(frozenset, axis=1).value_counts()
    shown = {frozenset(row["name"].split(" vs ")): row["trials"] for row in page["coverage"]["thinnest"]}
    assert {pair: count for pair, count in shown.items() if count} == pairs.to_dict() and len(shown) == 3
    assert page["timing"]["median"] == 3 and "&lt;b&gt;odd" in response.text and "<b>odd" not in response.text


def test_the_sequential_test_leads_only_while_the_study_is_open(researcher, study, person):
    person(study).start().finish()

    def first_sections():
        return [re.search(r'<section id="(\w+)"', researcher.read(PAGE + page))[1] for page in ("", "report/")]

    assert first_sections() == ["sequential"] * 2
    assert b"still open" in researcher.unzip(PAGE + "export.zip").read("report.html")
    researcher.do(PAGE + "close/")
    assert first_sections() == ["pairs"] * 2


def test_a_report_says_when_it_is_behind_and_a_download_never_is(researcher, study, person):
    person(study).start().finish()
    researcher.see(PAGE + "report/")
    person(study).start().finish()
    assert "There are newer responses" in researcher.get(PAGE + "report/").text
    assert "Your download" in researcher.get(PAGE + "export.zip").text
    assert len(pd.read_csv(researcher.unzip(PAGE + "export.zip").open("votes.csv"))) == 6


@pytest.mark.parametrize("kind", ["pairwise", "likert"])
def test_an_exclusion_is_logged_and_undone_and_analyze_follows_it(researcher, opened, person, tmp_path, kind):
    study = opened(kind=kind, trials=6)
    for answer in (0, 2, 2, 1):
        person(study).start().finish(study.design.options[answer])
    first = "pairs.csv" if kind == "pairwise" else "ratings.csv"
    code, before = Participant.objects.first().code, researcher.unzip(PAGE + "export.zip").read(first)
    decide = f"{PAGE}participants/{code}/decide/"
    assert "Give a reason" in researcher.do(decide, reason=" ")
    researcher.post(decide, {"reason": "said they did not watch"})
    assert "<table" not in researcher.get(PAGE + "report/").text
    assert sum(Cell.objects.values_list("held", flat=True)) == 18
    export = researcher.unzip(PAGE + "export.zip")
    assert export.read(first) != before and b"did not watch (1)" in export.read("methods.txt")
    (tmp_path / "first.zip").write_bytes(export.fp.getvalue())
    export.extractall(tmp_path / "first")
    for given in ("first.zip", "first", f"first/{'votes' if kind == 'pairwise' else 'responses'}.csv"):
        out = tmp_path / "again" / given.replace("/", "-")
        result = CliRunner().invoke(
            paintjury, ["analyze", str(tmp_path / given), "--out", str(out), "--figures", "none"]
        )
        written = [*out.glob("*.csv"), *out.glob("*.tex")]
        assert result.exit_code == 0 and len(written) > 10
        assert [file.name for file in written if file.read_bytes() != export.read(file.name)] == []
    log = researcher.do(decide, include="")
    assert "researcher excluded" in log and "researcher put back" in log
    export = researcher.unzip(PAGE + "export.zip")
    assert export.read(first) == before and sum(Cell.objects.values_list("held", flat=True)) == 24
    assert [*pd.read_csv(export.open("exclusion_log.csv"))["action"]] == ["excluded", "put back"]


@pytest.mark.parametrize("while_it_is_taken", [False, True])
def test_no_snapshot_outlives_a_withdrawal(researcher, study, person, run_jobs, monkeypatch, while_it_is_taken):
    leaver = person(study).start().finish()
    researcher.get(PAGE + "report/")
    write = snapshot._write

    def interrupted(*arguments):
        page = write(*arguments)
        leaver.client.post(f"{leaver.link}withdraw/")
        return page

    if while_it_is_taken:
        monkeypatch.setattr(snapshot, "_write", interrupted)
    run_jobs()
    assert while_it_is_taken or snapshot_files()
    leaver.client.post(f"{leaver.link}withdraw/")
    assert not Snapshot.objects.exists() and not snapshot_files()


def test_a_shared_link_shows_the_report_alone_until_it_is_revoked(researcher, study, person):
    person(study).start().finish().send("comment", comment="a private remark")
    link = re.search(r"/r/\w+/", researcher.do(PAGE + "share/"))[0]
    text = Client().get(link).text
    assert "Win rates" in text and not any(part in text for part in ("private remark", 'href="/dashboard', "/s/first"))
    researcher.do(PAGE + "share/", revoke="")
    assert Client().get(link).status_code == 404


def test_the_controls_do_what_the_commands_do(researcher, study, person):
    person(study, prolific_query()).start().finish()
    assert "/p/" in researcher.do(PAGE + "invite/", names="An expert\n\n")
    researcher.do(PAGE + "pause/")
    researcher.do(PAGE + "cap/", cap=5)
    assert (Study.objects.get().status, Study.objects.get().cap) == ("paused", 5)
    assert "3 votes" in researcher.read(PAGE + "report/")
    file = io.BytesIO(f"Submission id,Participant id,Status\n{SUBMISSION},{PID},RETURNED\n".encode())
    file.name = "export.csv"
    assert "returned, left out" in researcher.do(PAGE + "prolific/", file=file)
    assert "no responses yet" in researcher.read(PAGE + "report/")
    assert all(name in researcher.read(PAGE + "identities.csv") for name in (PID, "An expert"))
