"""A study as it runs, and its controls."""

from typing import Any

import tomli_w
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from paintjury.errors import PaintjuryError
from studyweb.dashboard.pages import action, form_page, is_poll, unserved
from studyweb.jobs.snapshots import look
from studyweb.jobs.status import job_status
from studyweb.studies import drafting, opening
from studyweb.studies.advice import advise
from studyweb.studies.links import preview_link, study_link
from studyweb.studies.models import Study
from studyweb.studies.monitor import funnel
from studyweb.studies.snapshot import report_subject
from studyweb.studies.tables import head_count, participants

LATEST_COMMENTS = 5


def find_study(slug: str) -> Study:
    return get_object_or_404(Study.objects.select_related("dataset").defer("settings", "source"), slug=slug)


@require_GET
def study(request: HttpRequest, slug: str) -> HttpResponse:
    row = find_study(slug)
    if is_poll(request) and request.GET.get("status") != row.status:
        return HttpResponseClientRefresh()
    context: dict[str, Any] = {"study": row, "link": study_link(row), "preview": preview_link(row)}
    if row.draft or row.state == Study.State.PREPARING:
        context |= {
            "advice": advise(row.design),
            "clips": len(row.design.methods) * len(row.design.paintings or []),
            "rendered": row.clips.filter(practice=False).exclude(video="").count(),
            "failed": opening.failed_renders(Study.objects.filter(pk=row.pk)).order_by("pk")[:5],
            "jobs": job_status(),
        }
        return render(request, "dashboard/draft.html", context)
    context |= {"funnel": funnel(row), "count": head_count(row)}
    if context["count"]["responses"]:
        found = look(report_subject(row))
        context |= {"look": found, "unserved": unserved(found)}
    comments = participants(row).exclude(comment="").order_by("-finished")
    context["comments"] = comments.values_list("code", "comment")[:LATEST_COMMENTS]
    return render(request, f"dashboard/{'parts/monitor' if is_poll(request) else 'live'}.html", context)


@require_GET
def design(request: HttpRequest, slug: str) -> HttpResponse:
    row = find_study(slug)
    text = tomli_w.dumps(drafting.study_file(row), multiline_strings=True)
    return render(request, "dashboard/design.html", {"study": row, "text": text, "advice": advise(row.design)})


@action("study", "slug")
def control(request: HttpRequest, slug: str, verb: str) -> str:
    row = find_study(slug)
    if verb == "open":
        if request.POST.get("seen", str(row.pk)) != str(row.pk):
            raise PaintjuryError("The draft was edited after you loaded it. This is the new one, and is not yet open.")
        drafting.open_draft(row)
        return "The design is frozen, and the study is open."
    if verb == "prepare":
        drafting.prepare_again(row)
        return ""
    if verb == "cap":
        try:
            cap = forms.IntegerField(min_value=0, max_value=10**6, required=False).clean(request.POST.get("cap"))
        except forms.ValidationError:
            raise PaintjuryError("The cap is a whole number of participants, or empty for none.") from None
        opening.limit_arrivals(row, cap=cap or None)
        return f"Nobody new can begin once {cap:,} have finished or are under way." if cap else "There is no cap."
    opening.limit_arrivals(row, paused=verb == "pause")
    return "Nobody new can begin. Those under way can finish." if verb == "pause" else "People can begin again."


@form_page
def close(request: HttpRequest, slug: str) -> HttpResponse:
    row = find_study(slug)
    if request.method == "POST":
        try:
            opening.close_study(row, cut_off="now" in request.POST)
        except PaintjuryError:
            messages.error(request, "Somebody is under way, so the study is still open.")
        else:
            return redirect("report", slug)
    return render(request, "dashboard/close.html", {"study": row, "funnel": funnel(row)})


@form_page
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    row = find_study(slug)
    count = head_count(row)
    live = row.state == Study.State.OPEN and not row.draft
    people = row.participants.exclude(left_out="preview").exists()
    if request.method == "POST" and not live:
        if not people or request.POST.get("slug", "").strip() == slug:
            drafting.delete_study(row)
            messages.success(request, f"Deleted {slug}.")
            return redirect("overview")
        messages.error(request, f"Nothing was deleted. Type {slug} to confirm.")
    return render(
        request, "dashboard/delete_study.html", {"study": row, "count": count, "live": live, "people": people}
    )
