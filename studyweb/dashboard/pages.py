"""What the dashboard's views have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Page, Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from paintjury.errors import PaintjuryError
from studyweb.jobs.snapshots import Look, Subject, look
from studyweb.jobs.status import live_workers

form_page = require_http_methods(["GET", "POST"])


def action(page: str, *passed: str) -> Callable[[Callable[..., Any]], Callable[..., HttpResponseBase]]:
    """A view for a button. It returns what to say, or raises why not, and `page` is shown with the `passed` arguments.

    It may return a response of its own instead.
    """

    def decorate(act: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        @require_POST
        @wraps(act)
        def view(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            try:
                said = act(request, **arguments)
            except PaintjuryError as error:
                messages.error(request, str(error))
            else:
                if isinstance(said, HttpResponseBase):
                    return said
                if said:
                    messages.success(request, said)
            return redirect(page, *(arguments[name] for name in passed))

        return view

    return decorate


@contextmanager
def sent_file(request: HttpRequest, what: str) -> Iterator[Path]:
    """The form's `file`, on disk under its own name, by which alone messages call it."""
    if not isinstance(sent := request.FILES.get("file"), UploadedFile):
        raise PaintjuryError(f"Choose {what} first.")
    with TemporaryDirectory() as folder:
        (path := Path(folder) / (file_name(sent.name or "")[-50:] or "file")).write_bytes(sent.read())
        try:
            yield path
        except PaintjuryError as error:
            raise PaintjuryError(str(error).replace(f"{folder}/", "")) from error


def paged(request: HttpRequest, rows: Any, size: int = 60) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def is_poll(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def snapshot_page(
    request: HttpRequest, subject: Subject, template: str, context: Callable[[Look], dict[str, Any]]
) -> HttpResponse:
    """The page at once, with whatever there is. Its `parts/waiting.html` asks again until the job has ended."""
    since = _asked_at(request)
    found = look(subject, since)
    query = request.GET.copy()
    query["since"] = since.isoformat()
    again = f"{request.path}?{query.urlencode()}"
    waiting = {"look": found, "again": again, "unserved": unserved(found)}
    if not is_poll(request):
        return render(request, template, context(found) | waiting)
    if found.current:
        del query["since"]
        return HttpResponseClientRedirect(f"{request.path}?{query.urlencode()}".removesuffix("?"))
    if found.settled:
        return HttpResponseClientRedirect(again)
    return render(request, "dashboard/parts/waiting.html", waiting)


def unserved(found: Look) -> bool:
    return bool(found.job and not live_workers().filter(queue=found.job.queue).exists())


def download(request: HttpRequest, subject: Subject, file: str, name: str) -> HttpResponseBase:
    """A snapshot's file, made no earlier than the request for it."""
    found = look(subject, _asked_at(request))
    if found.snapshot and found.settled and not is_poll(request):
        return attachment(found.snapshot.files[file], name)
    if found.settled:
        ready = render(request, "dashboard/parts/ready.html", {"link": request.get_full_path(), "name": name})
        ready["HX-Trigger-After-Settle"] = "ready"
        return ready
    return snapshot_page(request, subject, "dashboard/download.html", lambda _: {"name": name})


def attachment(stored: str, name: str) -> FileResponse:
    return FileResponse(default_storage.open(stored), as_attachment=True, filename=file_name(name))


def file_name(name: str) -> str:
    return "".join(each if each.isalnum() or each in "-_. " else "_" for each in name)[-150:].lstrip(". -")


def _asked_at(request: HttpRequest) -> datetime:
    now = timezone.now()
    try:
        given = parse_datetime(request.GET.get("since", ""))
    except ValueError:
        return now
    return min(given, now) if given and timezone.is_aware(given) else now
