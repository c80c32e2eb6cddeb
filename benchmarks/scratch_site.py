"""Importing this starts Django on a site that lasts as long as the process, unless Django has been started."""

import os
from tempfile import TemporaryDirectory

from django.apps import apps

from studyweb.home import open_site

if not apps.ready:
    home = TemporaryDirectory()
    os.environ["PAINTJURY_HOME"] = home.name
    for name in ("DATABASE_URL", "CELERY_BROKER_URL", "PAINTJURY_URL", "PAINTJURY_S3_BUCKET"):
        os.environ[name] = os.environ.get(f"SCRATCH_{name}", "")
    open_site()

from studyweb.catalogue.models import Dataset, Method, Painting
from studyweb.studies.design import Design
from studyweb.studies.freezing import freeze_study
from studyweb.studies.models import Study


def bare_study(methods: int, paintings: int, **settings: object) -> Study:
    """Open, and marked as simulated. Its clips have no files."""
    slug, names = f"bare-{Study.objects.count()}", [f"m{number}" for number in range(methods)]
    dataset = Dataset.objects.create(name=slug, protocol={})
    Painting.objects.bulk_create(Painting(dataset=dataset, name=f"p{number}") for number in range(paintings))
    Method.objects.bulk_create(Method(dataset=dataset, name=name, settings={"generator": "deblur"}) for name in names)
    usual = {"kind": "pairwise", "practice": 0, "background": []}
    study = freeze_study(Design(slug=slug, title=slug, dataset=slug, methods=names, **usual | settings), simulated=True)
    study.state = Study.State.OPEN
    study.save()
    return study
