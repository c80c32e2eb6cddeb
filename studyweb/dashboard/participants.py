"""A study's participants: who to look at, excluding them, and inviting them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from paintjury.errors import PaintjuryError, counted
from studyweb.dashboard.live import find_study
from studyweb.dashboard.pages import action, paged, sent_file
from studyweb.jobs.snapshots import look
from studyweb.studies import enrolment, exclusion, prolific
from studyweb.studies.links import personal_link
from studyweb.studies.models import Decision, Participant, Study
from studyweb.studies.results import export_identities
from studyweb.studies.snapshot import report_subject

LISTS = ("all", "flagged", "commented", "excluded")
MOST_INVITED, LATEST_DECISIONS = 500, 20


@require_GET
def participants(request: HttpRequest, slug: str) -> HttpResponse:
    study = find_study(slug)
    found = look(report_subject(study))
    known: dict[str, Any] = found.page or {"flags": {}, "seconds": {}, "screened": {}}
    shown = request.GET["list"] if request.GET.get("list") in LISTS else LISTS[0]
    which = {
        "all": Q(),
        "flagged": Q(code__in=[*known["flags"], ""]),
        "commented": ~Q(comment=""),
        "excluded": ~Q(excluded="") | ~Q(left_out="") | Q(code__in=[*known["screened"]]),
    }
    rows = study.participants.exclude(source=Participant.Source.PREVIEW).exclude(consented=None)
    page = paged(
        request, rows.filter(which[shown], code__icontains=request.GET.get("code", "").strip()).order_by("-pk"), 50
    )
    context = {
        "study": study,
        "look": found,
        "lists": LISTS,
        "shown": shown,
        "page": page,
        "rows": [(row, *(known[name].get(row.code) for name in ("seconds", "flags", "screened"))) for row in page],
        "decisions": Decision.objects.filter(participant__study=study)
        .select_related("participant")
        .order_by("-pk")[:LATEST_DECISIONS],
    }
    return render(request, "dashboard/participants.html", context)


@require_GET
def participant(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    """Which method they chose is left off, so that it can play no part in excluding them."""
    study = find_study(slug)
    row, known = _find(study, code), look(report_subject(study)).page or {}
    trials = row.trials.exclude(answered=None).order_by("position")
    context = {
        "study": study,
        "participant": row,
        "flags": known.get("flags", {}).get(code),
        "screened": known.get("screened", {}).get(code),
        "trials": [
            (trial, trial.position - study.design.practice, (trial.answered - trial.shown).total_seconds())  # type: ignore[operator]
            for trial in trials
        ],
        "decisions": row.decisions.select_related("participant").order_by("-pk"),
        "longest": exclusion.LONGEST_REASON,
    }
    return render(request, "dashboard/participant.html", context)


@action("participant", "slug", "code")
def decide(request: HttpRequest, slug: str, code: str) -> str:
    row, by = _find(find_study(slug), code), request.user.get_username()
    if "include" in request.POST:
        exclusion.include(row, by)
        return f"{code} is back in the results."
    exclusion.exclude(row, request.POST.get("reason", ""), by)
    return f"{code} is excluded. Their responses are kept."


@require_GET
def recruiting(request: HttpRequest, slug: str) -> HttpResponse:
    study = find_study(slug)
    invited = study.identities.filter(participant__source=Participant.Source.INVITED).select_related("participant")
    page = paged(request, invited.order_by("-pk"), 50)
    rows = [(each.name, each.participant.stage, personal_link(each.participant)) for each in page]
    return render(request, "dashboard/recruiting.html", {"study": study, "page": page, "rows": rows})


@action("recruiting", "slug")
def invite(request: HttpRequest, slug: str) -> str:
    names = [line for line in request.POST.get("names", "").splitlines() if line.strip()]
    if not 0 < len(names) <= MOST_INVITED:
        raise PaintjuryError(f"Give from 1 to {MOST_INVITED} names, one a line.")
    return f"There is a link for {counted(len({*enrolment.invite(find_study(slug), names).values()}), 'name')}."


@action("recruiting", "slug")
def import_prolific(request: HttpRequest, slug: str) -> str:
    with sent_file(request, "Prolific's export") as path:
        imported = prolific.import_submissions(find_study(slug), path)
    return "\n".join([f"Read {counted(imported.statuses.total(), 'submission')}.", *imported.lines()])


@require_GET
def identities(request: HttpRequest, slug: str) -> HttpResponse:
    with TemporaryDirectory() as folder:
        export_identities(find_study(slug), file := Path(folder) / "identities.csv")
        response = HttpResponse(file.read_bytes(), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{slug}-identities.csv") or ""
    return response


def _find(study: Study, code: str) -> Participant:
    return get_object_or_404(study.participants.exclude(source=Participant.Source.PREVIEW), code=code)
