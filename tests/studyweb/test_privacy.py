from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection

from studyweb.studies.models import Cell, Identity, Participant, Study, Trial
from studyweb.studies.results import export_study
from tests.studyweb.people import PID, prolific_query


def database_bytes():
    """PostgreSQL keeps deleted rows on its disk until it reuses their room, so there it is what can be read."""
    if connection.vendor != "sqlite":
        return str([list(model.objects.values()) for model in apps.get_models() if hasattr(model, "objects")]).encode()
    file = Path(connection.settings_dict["NAME"])
    return b"".join(each.read_bytes() for each in file.parent.glob(f"{file.name}*") if not each.name.endswith("shm"))


@pytest.mark.django_db(transaction=True)
def test_withdrawing_leaves_no_trace_and_no_address_is_ever_stored(study, person):
    leaver = person(study, prolific_query())
    leaver.client.defaults |= {"REMOTE_ADDR": "203.0.113.77", "HTTP_X_FORWARDED_FOR": "203.0.113.77"}
    leaver.start().finish().send("comment", comment="a private remark")
    traces = [PID, "a private remark", Participant.objects.get().code]
    person(study).start().finish()
    assert (
        f"{leaver.link}withdraw/" in leaver.page() and leaver.client.get(f"{leaver.link}withdraw/").status_code == 200
    )
    assert all(trace.encode() in database_bytes() for trace in traces) and b"203.0.113" not in database_bytes()

    assert "has been deleted" in leaver.client.post(f"{leaver.link}withdraw/").text
    assert (Participant.objects.count(), Trial.objects.count(), Identity.objects.count()) == (1, 3, 0)
    assert sum(Cell.objects.values_list("held", flat=True)) == 3 and Study.objects.get().withdrawals.count() == 1
    assert not any(trace.encode() in database_bytes() for trace in traces)
    gone = leaver.post(1, answer="left")
    assert gone.status_code == 404 and "X-Study" in gone.headers
    assert "already taken part" in person(study, prolific_query()).page()


def test_a_new_export_keeps_nothing_of_those_who_withdrew(study, person, tmp_path):
    leaver = person(study).start().finish()
    export_study(study, tmp_path / "out")
    leaver.client.post(f"{leaver.link}withdraw/")
    written = export_study(study, tmp_path / "out")
    assert {file.name for file in (tmp_path / "out").glob("[!.]*")} == {
        "report.html",
        "pairs.csv",
        *(file.name for file in written),
    }
    assert "no responses" in (tmp_path / "out" / "report.html").read_text()
