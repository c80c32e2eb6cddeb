"""Copying the site's rows from one database to another."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import connection, connections, transaction

from studyweb.database import copy_sqlite, migrate
from studyweb.jobs.models import Snapshot, Worker

COPY = "copy"
ROWS_A_STATEMENT = 5000
PASSING = (Session, Snapshot, Worker)  # they mean nothing later, or elsewhere


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """A SQLite file as a second database. Gives its alias."""
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}
    connections.settings[COPY] = connections.configure_settings({"default": given})["default"]
    try:
        yield COPY
    finally:
        connections[COPY].close()
        del connections[COPY], connections.settings[COPY]


def write_copy(path: Path) -> None:
    """The site's rows as they were at one moment."""
    if connection.vendor == "sqlite":
        copy_sqlite(path)
    with opened(path) as copy:
        if connection.vendor != "sqlite":
            migrate(copy)
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                copy_rows("default", copy)
        for model in PASSING:
            model._default_manager.using(copy).all().delete()
        connections[copy].cursor().execute("VACUUM")


def copy_rows(source: str, target: str) -> None:
    """All or nothing, in place of what `target` holds. Unlike saving a model, this keeps every stored time."""
    into, models = connections[target], _kept_models()
    quoted = into.ops.quote_name
    with transaction.atomic(using=target), into.cursor() as cursor:
        for model in [*PASSING, *models]:
            cursor.execute(f"DELETE FROM {quoted(model._meta.db_table)}")
        for model in models:
            fields = model._meta.concrete_fields
            columns, places = ", ".join(quoted(field.column) for field in fields), ", ".join(["%s"] * len(fields))
            stored = model._base_manager.using(source).order_by("pk").values_list(*(field.attname for field in fields))
            rows = stored.iterator(ROWS_A_STATEMENT)
            while part := list(islice(rows, ROWS_A_STATEMENT)):
                values = [
                    [f.get_db_prep_save(value, into) for f, value in zip(fields, row, strict=True)] for row in part
                ]
                cursor.executemany(f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) VALUES ({places})", values)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _kept_models() -> list[Any]:
    ours = [model for model in apps.get_models(include_auto_created=True) if model.__module__.startswith("studyweb.")]
    return [User, *(model for model in ours if model not in PASSING)]
