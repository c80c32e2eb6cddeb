"""What a job has to say. It goes to a file on the worker's machine, whose end is copied to the job's row."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from django.conf import settings

MOST_BYTES = 20_000

log_file: ContextVar[Path | None] = ContextVar("log_file", default=None)


@contextmanager
def logging_job(pk: int) -> Iterator[Callable[[], str]]:
    """Gives a function that reads the log's end. A program that the job starts can write to `log_file` too."""
    file = settings.HOME / "logs" / f"job-{pk}.log"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(b"")
    handler = logging.FileHandler(file, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))

    def tail() -> str:
        with file.open("rb") as log:
            log.seek(max(0, file.stat().st_size - MOST_BYTES))
            return log.read().decode(errors="replace").replace("\0", "")

    logging.getLogger().addHandler(handler)
    token = log_file.set(file)
    try:
        yield tail
    finally:
        log_file.reset(token)
        logging.getLogger().removeHandler(handler)
        handler.close()
        if not file.stat().st_size:
            file.unlink()
