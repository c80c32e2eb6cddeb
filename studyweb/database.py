"""Opening the site's database: brought up to date, by one process at a time, and never without a way back."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from paintjury.errors import PaintjuryError
from paintjury.folders import replacing
from studyweb.home import locked
from studyweb.jobs.celery import prepare_broker

MIGRATING = 0x7061696E74  # the number of PostgreSQL's advisory lock


def prepare_database() -> Path | None:
    """Returns the copy that was made, if a SQLite database had to be changed."""
    copy = None
    with alone():
        behind, in_use = migration_state("default", "The database")
        if behind and in_use and connection.vendor == "sqlite":
            copy = settings.HOME / "backups" / f"before-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            copy_sqlite(copy)
        if behind:
            migrate("default")
        prepare_broker()
    return copy


def migration_state(alias: str, called: str) -> tuple[bool, bool]:
    """Whether a database lacks a migration, and whether it has had any."""
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    if any(each[0] in loader.migrated_apps and each not in loader.graph.nodes for each in loader.applied_migrations):
        raise PaintjuryError(f"{called} is from a newer Paintjury. Upgrade this one.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes())), bool(loader.applied_migrations)


def migrate(alias: str) -> None:
    call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def copy_sqlite(path: Path) -> None:
    """The database at one moment. Writers go on meanwhile."""
    connection.ensure_connection()
    with replacing(path) as partial:
        partial.touch(mode=0o600)
        with closing(sqlite3.connect(partial)) as target:
            connection.connection.backup(target)
            target.execute("PRAGMA journal_mode=DELETE")


@contextmanager
def alone() -> Iterator[None]:
    """Among the processes of this home, and on PostgreSQL those of every machine."""
    with locked("migration"):
        if connection.vendor != "postgresql":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATING])
        try:
            yield
        finally:
            connection.close()  # which unlocks it
