"""A study's report: the page, the download, and the link for co-authors."""

import secrets

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from studyweb.catalogue.snapshots import ARCHIVE
from studyweb.dashboard.live import find_study
from studyweb.dashboard.pages import action, download, snapshot_page
from studyweb.home import site_url
from studyweb.studies.models import Study
from studyweb.studies.snapshot import report_subject
from studyweb.studies.tables import head_count


@require_GET
def report(request: HttpRequest, slug: str) -> HttpResponse:
    study = find_study(slug)
    return _report(request, study, "report", study.share and site_url() + reverse("shared", args=[study.share]))


@login_not_required
@require_GET
def shared(request: HttpRequest, secret: str) -> HttpResponse:
    """The findings alone: no responses, comments or files."""
    return _report(request, get_object_or_404(Study.objects.defer("settings", "source"), share=secret), "shared")


def _report(request: HttpRequest, study: Study, template: str, link: str = "") -> HttpResponse:
    count = head_count(study)
    context = {"study": study, "count": count, "link": link}
    if not count["responses"]:
        return render(request, f"dashboard/{template}.html", context)
    return snapshot_page(request, report_subject(study), f"dashboard/{template}.html", lambda _: context)


@require_GET
def download_study(request: HttpRequest, slug: str) -> HttpResponseBase:
    return download(request, report_subject(find_study(slug)), ARCHIVE, f"{slug}.zip")


@action("report", "slug")
def share(request: HttpRequest, slug: str) -> str:
    study = Study.objects.filter(pk=find_study(slug).pk)
    if "revoke" in request.POST:
        study.update(share="")
        return "The link no longer works."
    study.filter(share="").update(share=secrets.token_hex(16))
    return ""
