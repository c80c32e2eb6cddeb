"""Where the jobs and workers stand, for the dashboard and the terminal."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Avg, Count, Min, Q, QuerySet
from django.utils import timezone

from studyweb.jobs.kinds import SNAPSHOTS
from studyweb.jobs.models import Job, Worker
from studyweb.jobs.queueing import LEASE, State

MOST_SHOWN = 20
LEAST_PROGRESS = 0.02  # before this, a job's pace says nothing


@dataclass(frozen=True)
class Status:
    """`total` leaves out what was done before the present work began. `unserved` queues have jobs and no worker."""

    total: int
    unfinished: int
    failures: int
    running: list[Job]
    failed: list[Job]
    workers: list[Worker]
    unserved: list[str]

    @property
    def done(self) -> int:
        return self.total - self.unfinished - self.failures

    def line(self) -> str:
        parts = [
            f"Jobs: {self.done} of {self.total} done",
            *([f"{self.failures} failed"] if self.failures else []),
        ]
        return "; ".join([*parts, *(f"{job.title} {job.progress:.0%}" for job in self.running)])


def listed_jobs() -> QuerySet[Job]:
    return Job.objects.filter(~Q(kind__in=SNAPSHOTS) | Q(state=State.FAILED)).defer("log", "arguments")


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heard__gte=timezone.now() - LEASE).order_by("queue", "name")


def job_status() -> Status:
    jobs, workers = listed_jobs(), list(live_workers())
    groups = list(jobs.exclude(state=State.DONE).values_list("state", "queue").annotate(Count("pk"), Min("created")))
    unfinished = [group for group in groups if group[0] in Job.UNFINISHED]
    since = {"heard__gte": min(created for *_, created in unfinished)} if unfinished else {}
    waiting, failures = (
        sum(count for state, _, count, _ in groups if state in states) for states in (Job.UNFINISHED, [State.FAILED])
    )
    return Status(
        total=waiting + failures + jobs.filter(state=State.DONE, **since).count(),
        unfinished=waiting,
        failures=failures,
        running=list(jobs.filter(state=State.RUNNING).order_by("pk")[:MOST_SHOWN]),
        failed=list(jobs.filter(state=State.FAILED).order_by("pk")[:MOST_SHOWN]),
        workers=workers,
        unserved=sorted({queue for _, queue, *_ in unfinished} - {worker.queue for worker in workers}),
    )


def seconds_left(job: Job) -> float | None:
    if job.state != State.RUNNING or not (job.started and job.heard) or job.progress < LEAST_PROGRESS:
        return None
    return (job.heard - job.started).total_seconds() * (1 - job.progress) / job.progress


def all_seconds_left(status: Status) -> float | None:
    """Until the slower queue is through, at the pace of like jobs. None while some have no precedent."""
    if status.unserved or not status.unfinished:
        return None
    kinds = Job.objects.exclude(kind__in=SNAPSHOTS).values_list("queue", "kind", "loads")
    paces = {each[:3]: each[3] for each in kinds.filter(state=State.DONE).annotate(Avg("seconds"))}
    work, unknown = Counter[str](), 0
    for job in status.running:
        like, left = (job.queue, job.kind, job.loads), seconds_left(job)
        if left is not None and paces.get(like) is None and job.progress < 1:
            paces[like] = left / (1 - job.progress)
        work[job.queue] += round(left or paces.get(like) or 0)
        unknown += left is None and paces.get(like) is None
    for queue, kind, loads, count in kinds.filter(state__in=[State.WAITING, State.QUEUED]).annotate(Count("pk")):
        pace = paces.get((queue, kind, loads))
        work[queue] += round(count * (pace or 0))
        unknown += count if pace is None and kind != "summarize" else 0
    if unknown or not any(work.values()):
        return None
    workers = Counter(worker.queue for worker in status.workers)
    return max(seconds / workers[queue] for queue, seconds in work.items() if workers[queue])
