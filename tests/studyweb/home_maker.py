"""Stores a small site for test_stored_homes.py. Its participants are simulated, and its scores use random weights."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from studyweb.home import open_site


def fill(folder, scratch):
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test.utils import setup_test_environment

    from benchmarks.random_weights import write_standard
    from metrics import load_protocol
    from studyweb.backups.archive import write_backup
    from studyweb.catalogue.importing import import_dataset
    from studyweb.catalogue.models import Dataset
    from studyweb.catalogue.work import queue_work
    from studyweb.jobs.models import Job
    from studyweb.jobs.running import run_job
    from studyweb.studies import enrolment, exclusion
    from studyweb.studies.design import Design
    from studyweb.studies.models import Study
    from studyweb.studies.opening import open_study
    from studyweb.studies.results import export_study
    from tests.makers import METHODS, make_dataset
    from tests.studyweb.conftest import Clock
    from tests.studyweb.people import Person, prolific_query

    setup_test_environment()
    User.objects.create_user("first", password="a long enough phrase")
    protocol = load_protocol(write_standard(scratch, small=True)).model_copy(update={"size": 64})
    dataset = import_dataset(make_dataset(scratch / "pictures"), protocol).dataset
    dataset.methods.create(name="crossfade", settings={"generator": "crossfade", "frames": 3, "size": 64})
    queue_work(dataset)
    usual = {"title": "Simulated", "dataset": "pictures", "methods": METHODS, "seconds": 1, "practice": 0}
    open_study(Design(slug="pairs", kind="pairwise", **usual))
    open_study(Design(slug="experts", kind="likert", checks=1, **usual))
    while job := Job.objects.filter(state="queued").first():
        run_job(job.pk)
    Dataset.objects.update(protocol=load_protocol("standard").model_dump())  # with no path of this machine
    pairs, experts, clock = *Study.objects.order_by("pk"), Clock()
    with mock.patch("django.utils.timezone.now", lambda: clock.now):
        Person(pairs, clock, prolific_query()).start().finish("right").send("comment", comment="Simulated, «déjà»")
        Person(pairs, clock).start().finish("tie")
        exclusion.exclude(pairs.participants.last(), "simulated", "first")
        enrolment.withdraw(enrolment.enrol(pairs, enrolment.new_token(), "link", clock.now))
        (unfinished := Person(pairs, clock).start()).answer()
        (expert,) = enrolment.invite(experts, ["Simulated expert"]).values()
        Person(experts, clock, link=f"/p/{expert.token}/").start().finish("4")
    (folder / "unfinished.txt").write_text(unfinished.link)
    for study in (pairs, experts):
        export_study(study, scratch / study.slug)
        shutil.copytree(scratch / study.slug, folder / study.slug, ignore=shutil.ignore_patterns("*.[!c]*", ".*"))
    shutil.rmtree(folder / "home" / "files" / "measurements")  # large, and made again when needed
    write_backup(folder / "backup.zip")
    connection.close()


if __name__ == "__main__":
    with TemporaryDirectory() as stored, TemporaryDirectory() as other:
        os.environ |= {"PAINTJURY_HOME": f"{stored}/home", "PAINTJURY_CACHE": other}
        open_site()
        fill(Path(stored), Path(other))
        for passing in Path(stored).glob("home/broker*"):
            passing.unlink()
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", stored)
