"""Running one job in a worker."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db import Error, connection
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone
from django.utils.module_loading import import_string

from paintjury.errors import PaintjuryError
from paintjury.progress import Progress
from studyweb.jobs.kinds import HANDLERS, SNAPSHOTS, URGENT
from studyweb.jobs.logs import logging_job
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import State, dispatch
from studyweb.outages import DATABASE, explain, outage

HEARTBEAT_SECONDS = 1

logger = logging.getLogger(__name__)


class Withdrawn(BaseException):
    """The job was cancelled, or has gone to another worker. A handler's `except Exception` must not catch it."""


_loaded = ""


def run_job(pk: int, worker: str = "") -> None:
    """A message says only that its job's queue has work, all of which is done now. A second copy finds none."""
    while job := _claim(pk, worker):
        with logging_job(job.pk) as log:
            _run(job, log)
        dispatch()


def _run(job: Job, log: Callable[[], str]) -> None:
    global _loaded
    _loaded = job.loads or _loaded
    # Matches nothing once the job is cancelled, or its lease has run out and it has gone to another worker.
    mine = Job.objects.filter(pk=job.pk, state=State.RUNNING, claim=job.claim)
    start = time.monotonic()
    try:
        with _heartbeat(mine, log) as progress:
            import_string(HANDLERS[job.kind])(progress=progress, **job.arguments)
    except Withdrawn:
        logger.info("Stopped: %s", job.title)
    except ObjectDoesNotExist:  # what it was about has been deleted since
        mine.update(state=State.DONE, progress=1, heard=timezone.now())
    except Exception as error:
        if outage(error) == DATABASE:
            raise  # no fault of the job's: its lease runs out, and it is sent again
        expected = str(error) if isinstance(error, PaintjuryError) else explain(error)
        cause = expected or f"{type(error).__name__}: {error}"
        logger.error("Failed: %s. %s", job.title, cause, exc_info=not expected)
        mine.update(state=State.FAILED, error=cause.replace("\0", ""), heard=timezone.now(), log=log())
    except BaseException:  # the worker is being stopped, which is no fault of the job's
        mine.update(state=State.WAITING, attempts=F("attempts") - 1, progress=0)
        raise
    else:
        seconds = time.monotonic() - start
        mine.update(state=State.DONE, progress=1, heard=timezone.now(), seconds=seconds, log=log())
        if job.kind not in SNAPSHOTS:
            logger.info("Done in %.1f s: %s", seconds, job.title)


def _claim(pk: int, worker: str) -> Job | None:
    """The most urgent job, then one for the model that this worker has loaded, then the oldest."""
    queued = Job.objects.filter(state=State.QUEUED, queue__in=Job.objects.filter(pk=pk).values("queue"))
    ranks = [*(Q(kind__in=kinds) for kinds in URGENT), Q(loads=_loaded) & ~Q(loads="")]
    first = Case(*(When(jobs, then=rank) for rank, jobs in enumerate(ranks)), default=len(ranks))
    while job := queued.order_by(first, "pk").first():
        job.claim, now = secrets.token_hex(8), timezone.now()
        mine = {"claim": job.claim, "worker": worker, "started": now, "heard": now, "log": ""}
        if queued.filter(pk=job.pk).update(state=State.RUNNING, attempts=F("attempts") + 1, **mine):
            return job
    return None


@contextmanager
def _heartbeat(job: QuerySet[Job], log: Callable[[], str]) -> Iterator[Progress]:
    """Renew the lease, with the latest progress and log, from a thread of its own."""
    fraction = 0.0
    ended, withdrawn = threading.Event(), threading.Event()

    def progress(done: float) -> None:
        nonlocal fraction
        fraction = done
        if withdrawn.is_set():
            raise Withdrawn

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                if not job.update(progress=fraction, heard=timezone.now(), log=log()):
                    withdrawn.set()
            except (Error, OSError):
                connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        ended.set()
        thread.join()
