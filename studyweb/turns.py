"""Writing to the database without keeping a participant waiting."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction


@contextmanager
def in_turn() -> Iterator[None]:
    """A transaction. SQLite has one writer at a time, so long work takes many short turns."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    # SQLite's own writers poll for their turn, ever more slowly. At a file lock they are woken at once.
    queue = os.open(settings.HOME / ".writers.lock", os.O_CREAT | os.O_WRONLY, 0o600)
    try:
        fcntl.flock(queue, fcntl.LOCK_EX)
        with transaction.atomic():
            yield
    finally:
        os.close(queue)
