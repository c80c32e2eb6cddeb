"""A dataset's scores, and the paintings and processes behind them."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from footage import TRUTH
from footage.clips import FRAME_RATE
from footage.samples import MOST_SAMPLES
from metrics.catalogue import METRICS
from metrics.scorer import NO_MEDIUM
from studyweb.catalogue import snapshots
from studyweb.catalogue.models import Dataset
from studyweb.dashboard.datasets import find_dataset
from studyweb.dashboard.pages import download, paged, snapshot_page
from studyweb.jobs.snapshots import Look, look
from studyweb.jobs.status import job_status
from studyweb.storage import read_stored

MOST_PANELS, MOST_ROWS, USUAL_ROWS = 4, 21, 6


@require_GET
def scores(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find_dataset(pk)
    context = {"dataset": dataset, "jobs": job_status()}
    if not dataset.scores:
        return render(request, "dashboard/scores.html", context)
    return snapshot_page(request, snapshots.scores_subject(dataset), "dashboard/scores.html", lambda _: context)


@require_GET
def download_scores(request: HttpRequest, pk: int) -> HttpResponseBase:
    dataset = get_object_or_404(Dataset.objects.exclude(scores=""), pk=pk)
    return download(request, snapshots.scores_subject(dataset), snapshots.ARCHIVE, f"{dataset.name}-scores.zip")


@require_GET
def behind(request: HttpRequest, pk: int) -> HttpResponse:
    """The paintings behind one score, from its worst to its best."""
    if "painting" in request.GET:
        return redirect(f"{reverse('viewer', args=[pk])}?{urlencode({'painting': request.GET['painting']})}")
    dataset = find_dataset(pk)
    metric, method, medium = (request.GET.get(name, "") for name in ("metric", "method", "medium"))
    if not dataset.scores or metric not in METRICS:
        raise Http404

    def context(found: Look) -> dict[str, Any]:
        about = {"dataset": dataset, "method": method, "medium": medium, "pooled": METRICS[metric].pooled}
        if not found.snapshot:
            return about
        values, layout = snapshots.painting_values(found, metric, method), found.page["metrics"].get(metric)
        known = {row["name"]: row for row in dataset.paintings.values("name", "still", "medium", "title")}
        rows: list[Any] = [known.get(name, {"name": name}) | {"value": value} for name, value in values.items()]
        rows = [row for row in rows if not medium or (row.get("medium") or NO_MEDIUM) == medium]
        if not rows:
            raise Http404
        best_first = "best" in request.GET
        rows.sort(key=lambda row: row["value"], reverse=best_first == (layout["better"] == "higher"))
        return about | {"metric": layout, "page": paged(request, rows), "best_first": best_first}

    return snapshot_page(request, snapshots.scores_subject(dataset), "dashboard/behind.html", context)


@require_GET
def viewer(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find_dataset(pk)
    painting = get_object_or_404(dataset.paintings, name=request.GET.get("painting", ""))
    names = dataset.paintings.values_list("name", flat=True)

    def context(found: Look) -> dict[str, Any]:
        sources = dict(painting.processes.values_list("method__name", "pk"))
        clips = found.page["clips"] if found.snapshot else []
        top = max((value for clip in clips for value in clip["distances"]), default=0)
        return {
            "dataset": dataset,
            "painting": painting,
            "earlier": names.filter(name__lt=painting.name).last(),
            "later": names.filter(name__gt=painting.name).first(),
            "clips": [clip | {"source": sources.get(clip["method"]), "line": _line(clip, top)} for clip in clips],
            "top": top,
            "last_frame": MOST_SAMPLES - 1,
            "start": {"frameRate": FRAME_RATE, "distances": [clip["distances"] for clip in clips]},
        }

    return snapshot_page(request, snapshots.viewer_subject(painting), "dashboard/viewer.html", context)


def _line(clip: dict[str, Any], top: float) -> str:
    """In a box of 100 by 100."""
    last = len(clip["distances"]) - 1
    return " ".join(f"{100 * i / last:.2f},{100 - 100 * d / (top or 1):.2f}" for i, d in enumerate(clip["distances"]))


@require_GET
def figure(request: HttpRequest, pk: int, suffix: str = "") -> HttpResponseBase:
    """Filmstrips for print. The query holds every choice, so a figure's address makes it again."""
    dataset = find_dataset(pk)
    paintings = dict(dataset.paintings.values_list("name", "pk"))
    known = sorted(dataset.methods.filter(processes__isnull=False).distinct().values_list("name", flat=True))
    known.sort(key=TRUTH.__eq__)
    asked = [name for name in request.GET.getlist("painting") if name in paintings][:MOST_PANELS] or list(paintings)[:1]
    methods = [name for name in dict.fromkeys(request.GET.getlist("method")) if name in known][:MOST_ROWS]
    methods = methods or known[-USUAL_ROWS:]
    try:
        frames = forms.IntegerField(min_value=2, max_value=16).clean(request.GET.get("frames"))
    except forms.ValidationError:
        frames = 7
    marked = request.GET.get("marked", methods[-1] if methods else "")
    marked = marked if marked in methods else ""
    chosen = {"painting": asked, "method": methods, "frames": frames, "marked": marked}
    context = chosen | {
        "dataset": dataset,
        "names": list(paintings),
        "panels": [*asked, ""][:MOST_PANELS],
        "rows": [*methods, ""][: min(MOST_ROWS, len(known))],
        "known": known,
        "credits": dataset.paintings.filter(name__in=asked).exclude(credit="").values_list("name", "credit"),
        "query": urlencode(chosen, doseq=True),
    }
    if not (asked and methods):
        return render(request, "dashboard/figure.html", context)
    subject = snapshots.figure_subject([paintings[name] for name in asked], methods, frames, marked)
    if suffix == "preview":
        if not (found := look(subject).snapshot):
            raise Http404
        return HttpResponse(read_stored(found.files[f"{snapshots.FIGURE}.png"]), content_type="image/png")
    if suffix:
        return download(request, subject, f"{snapshots.FIGURE}.{suffix}", f"{'-'.join(asked)}.{suffix}")
    return snapshot_page(request, subject, "dashboard/figure.html", lambda _: context)
