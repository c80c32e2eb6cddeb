"""One writer at a time for a study, which keeps its cells' counts true."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from studyweb.studies.models import Study
from studyweb.turns import in_turn


@contextmanager
def writing(study: Study) -> Iterator[None]:
    """A transaction in which nobody else changes the study's participants, trials or cells."""
    with in_turn():
        if connection.vendor != "sqlite":
            Study.objects.select_for_update(no_key=True).values("pk").get(pk=study.pk)
        yield
