"""The first page, and the stored files that pages show."""

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from footage.dataset import SYNTHETIC
from studyweb.catalogue.models import Dataset, Painting, Upload
from studyweb.jobs.status import job_status
from studyweb.outages import LOW_BYTES, free_bytes
from studyweb.responses import stored_response
from studyweb.studies.models import Study
from studyweb.studies.tables import head_counts

CONTENT_TYPES = {"jpg": "image/jpeg", "mp4": "video/mp4"}


def datasets() -> QuerySet[Dataset]:
    own = Painting.objects.filter(dataset=OuterRef("pk"))
    return Dataset.objects.annotate(
        size=Count("paintings"), cover=Subquery(own.values("still")[:1]), synthetic=Exists(own.filter(medium=SYNTHETIC))
    )


@require_GET
def overview(request: HttpRequest) -> HttpResponse:
    about = ["slug", "state", "draft", "paused", "simulated", "dataset__name"]
    studies = Study.objects.select_related("dataset").only(*about, "settings").annotate(**head_counts())
    context = {
        "datasets": list(datasets().order_by("name")),
        "studies": list(studies.order_by("-pk")),
        "uploads": Upload.objects.exclude(file="").order_by("pk"),
        "megabytes_left": free // 2**20 if (free := free_bytes()) < LOW_BYTES else None,
        "jobs": job_status(),
    }
    return render(request, "dashboard/overview.html", context)


@require_GET
def stored(request: HttpRequest, name: str) -> HttpResponse:
    """A file is named by its content, so a browser may keep it."""
    try:
        response = stored_response(request, name, CONTENT_TYPES[name.rpartition(".")[2]])
    except FileNotFoundError:
        raise Http404 from None
    response["Cache-Control"] = "private, max-age=86400, immutable"
    return response
