"""Getting jobs to workers, and getting them back from workers that died."""

import json
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from paintjury.remembered import digest_of
from studyweb.jobs.celery import RUN_JOB, app
from studyweb.jobs.models import Job
from studyweb.turns import in_turn

LEASE = timedelta(seconds=settings.JOB_LEASE_SECONDS)
RESEND_AFTER = LEASE / 2
MOST_ATTEMPTS = 3
JOBS_A_TURN = 100
MOST_MESSAGES = 64  # one wakes a worker, which then empties its queue
LONGEST_KEY = 200
State = Job.State

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """A job that is wanted. It waits for the jobs whose ids are in `after`."""

    kind: str
    title: str
    arguments: Mapping[str, Any]
    queue: str = Job.Queue.CPU
    after: Collection[int] = ()
    loads: str = ""

    @cached_property
    def key(self) -> str:
        return job_key(self.kind, **self.arguments)


def job_key(kind: str, **arguments: Any) -> str:
    key = f"{kind} {json.dumps(arguments, sort_keys=True)}"
    return key if len(key) <= LONGEST_KEY else f"{kind} {digest_of(key)}"


def enqueue_all(orders: Sequence[Order]) -> list[int]:
    """Add jobs, each in place of any equal one that is not running, and give their ids. `dispatch` sends them."""
    ids, edge = [], Job.after.through
    for start in range(0, len(orders), JOBS_A_TURN):
        turn = orders[start : start + JOBS_A_TURN]
        jobs = {
            each.key: Job(
                kind=each.kind,
                arguments=each.arguments,
                key=each.key,
                title=each.title,
                queue=each.queue,
                loads=each.loads,
            )
            for each in turn
        }
        with in_turn():
            known = Job.objects.select_for_update().filter(key__in=list(jobs)).exclude(state=State.RUNNING)
            for key, pk in known.order_by("pk").values_list("key", "pk"):
                jobs[key].pk = pk
            again, new = ([job for job in jobs.values() if bool(job.pk) == old] for old in (True, False))
            reset = ["title", "queue", "loads", "state", "attempts", "progress", "error", "created"]
            Job.objects.bulk_create(again, update_conflicts=True, unique_fields=["id"], update_fields=reset)
            Job.objects.bulk_create(new)
            edges = [edge(from_job_id=jobs[each.key].pk, to_job_id=pk) for each in turn for pk in each.after]
            edge.objects.bulk_create(edges, ignore_conflicts=True)
        ids += [jobs[each.key].pk for each in turn]
    return ids


def enqueue(order: Order) -> Job:
    """Add one job and send it."""
    (pk,) = enqueue_all([order])
    dispatch()
    return Job.objects.get(pk=pk)


def dispatch() -> None:
    """Send each waiting job whose forerunners have ended. If the broker is down they stay for the next sweep."""
    unfinished = Job.objects.filter(before=OuterRef("pk"), state__in=Job.UNFINISHED)
    for queue in Job.Queue.values:
        ready = Job.objects.filter(~Exists(unfinished), state=State.WAITING, queue=queue)
        ids = list(ready.order_by("pk").values_list("pk", flat=True)[:MOST_MESSAGES])
        if ids and ready.update(state=State.QUEUED, heard=timezone.now()):
            try:
                for pk in ids:
                    app.send_task(RUN_JOB, [pk], queue=queue, retry=False)
            except Exception as error:  # each broker has errors of its own
                logger.warning("The broker can't be reached (%s). Jobs will be sent when it can.", error)
                Job.objects.filter(state=State.QUEUED, queue=queue).update(state=State.WAITING)
                return


def sweep(queues: Collection[str]) -> None:
    """Run by each worker now and then, for the queues that it serves."""
    now = timezone.now()
    lost = Job.objects.filter(state=State.RUNNING, heard__lt=now - LEASE)
    cause = f"Its worker died {MOST_ATTEMPTS} times. It may have run out of memory."
    lost.filter(attempts__gte=MOST_ATTEMPTS).update(state=State.FAILED, error=cause, heard=now)
    lost.update(state=State.WAITING, progress=0)
    for queue in queues:
        # Jobs that an idle worker has not been given have lost their messages.
        jobs = Job.objects.filter(queue=queue)
        if not jobs.filter(heard__gte=now - RESEND_AFTER).exists():
            jobs.filter(state=State.QUEUED).update(state=State.WAITING)
    dispatch()


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next step. Those that waited for a cancelled job run without it."""
    count = jobs.filter(state__in=Job.UNFINISHED).update(state=State.CANCELLED, heard=timezone.now())
    dispatch()
    return count


def retry(failed: QuerySet[Job], states: Collection[str] = (State.FAILED,)) -> int:
    """Run jobs in these states again, and after them whatever ran without their results."""
    with transaction.atomic():
        count = len(again := list(failed.filter(state__in=states).values_list("pk", flat=True)))
        anew = {"state": State.WAITING, "attempts": 0, "progress": 0, "error": "", "created": timezone.now()}
        while again:
            Job.objects.filter(pk__in=again).update(**anew)
            ended = Job.objects.filter(after__in=again, state__in=[State.DONE, *states])
            again = list(ended.values_list("pk", flat=True).distinct())
    dispatch()
    return count
