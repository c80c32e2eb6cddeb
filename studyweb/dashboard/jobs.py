"""Jobs and workers."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from paintjury.errors import counted
from studyweb.dashboard.pages import action, paged
from studyweb.jobs import queueing
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import State
from studyweb.jobs.status import Status, all_seconds_left, job_status, listed_jobs, seconds_left

LISTS = {
    "waiting": [State.WAITING, State.QUEUED],
    "failed": [State.FAILED],
    "cancelled": [State.CANCELLED],
    "done": [State.DONE],
}


@require_GET
def jobs(request: HttpRequest) -> HttpResponse:
    status = job_status()
    usual = "failed" if status.failures else "waiting" if status.unfinished else "done"
    shown = request.GET["list"] if request.GET.get("list") in LISTS else usual
    rows = listed_jobs().filter(state__in=LISTS[shown]).order_by("pk" if shown == "waiting" else "-heard")
    doing = {job.worker: job for job in Job.objects.filter(state=State.RUNNING).defer("log")}
    context = _progress(status) | {
        "running": [(job, duration(seconds_left(job))) for job in status.running],
        "workers": [(worker, doing.get(worker.name)) for worker in status.workers],
        "idle_queues": sorted({*Job.Queue.values} - {worker.queue for worker in status.workers}),
        "lists": LISTS,
        "shown": shown,
        "page": paged(request, rows, 30),
    }
    return render(request, "dashboard/jobs.html", context)


@require_GET
def strip(request: HttpRequest) -> HttpResponse:
    """The line about jobs on other pages. They ask for it until all have ended, and then load afresh."""
    status = job_status()
    if not status.unfinished:
        return HttpResponseClientRefresh()
    return render(request, "dashboard/parts/jobs.html", _progress(status))


@require_GET
def job(request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(Job, pk=pk)
    context = {
        "job": row,
        "left": duration(seconds_left(row)),
        "took": duration(row.seconds) if row.state == State.DONE else "",
        "forerunners": row.after.filter(state__in=Job.UNFINISHED).count(),
    }
    return render(request, "dashboard/job.html", context)


@action("jobs")
def cancel(request: HttpRequest, pk: int | None = None) -> HttpResponse | str:
    count = queueing.cancel(Job.objects.filter(pk=pk) if pk else listed_jobs())
    return _back(request) or f"Cancelled {counted(count, 'job')}."


@action("jobs")
def retry(request: HttpRequest, pk: int | None = None) -> HttpResponse | str:
    states = (
        [State.FAILED, State.CANCELLED] if pk else [State.CANCELLED if "cancelled" in request.POST else State.FAILED]
    )
    count = queueing.retry(Job.objects.filter(pk=pk) if pk else listed_jobs(), states)
    return _back(request) or f"Queued {counted(count, 'job')} again."


@action("jobs")
def dismiss(request: HttpRequest) -> str:
    count = Job.objects.filter(state=State.FAILED).update(state=State.CANCELLED)
    return f"Moved {counted(count, 'job')} to the cancelled."


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _progress(status: Status) -> dict[str, Any]:
    return {"jobs": status, "left": duration(all_seconds_left(status))}


def _back(request: HttpRequest) -> HttpResponse | None:
    page = request.POST.get("next", "")
    return redirect(page) if page.startswith("/") and url_has_allowed_host_and_scheme(page, None) else None
