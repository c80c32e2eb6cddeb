"""A dataset's paintings and processes."""

from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

import tomli_w
from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET

from footage import TRUTH
from paintjury.errors import PaintjuryError, counted
from studyweb.catalogue import editing
from studyweb.catalogue.coverage import coverage, incomplete, squares
from studyweb.catalogue.models import Dataset, Method, Painting, Process, Upload
from studyweb.catalogue.work import ask_for_work
from studyweb.dashboard.overview import datasets
from studyweb.dashboard.pages import action, attachment, form_page, paged
from studyweb.jobs.status import job_status
from studyweb.studies.models import Study

SQUARES_A_PAGE = 600


def find_dataset(pk: int) -> Dataset:
    return get_object_or_404(datasets(), pk=pk)


@require_GET
def gallery(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find_dataset(pk)
    paintings = dataset.paintings.order_by("medium", "name")
    if (medium := request.GET.get("medium")) is not None:
        paintings = paintings.filter(medium=medium)
    page = paged(request, paintings)
    context = {
        "dataset": dataset,
        "media": list(dataset.paintings.values_list("medium").annotate(Count("pk")).order_by("medium")),
        "medium": medium,
        "page": page,
        "groups": [(name, list(each)) for name, each in groupby(page, lambda painting: painting.medium)],
    }
    return render(request, "dashboard/gallery.html", context)


@require_GET
def processes(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find_dataset(pk)
    covered, gaps = coverage(dataset), "gaps" in request.GET
    paintings = incomplete(dataset, covered.methods) if gaps else dataset.paintings.all()
    page = paged(request, paintings, min(60, max(10, SQUARES_A_PAGE // max(1, len(covered.methods)))))
    context = {
        "dataset": dataset,
        "coverage": covered,
        "gaps": gaps,
        "page": page,
        "rows": squares(list(page), covered.methods),
        "upload": Upload.objects.filter(name=dataset.name, file="").order_by("pk").last(),
        "offered": editing.OFFERED,
        "jobs": job_status(),
    }
    return render(request, "dashboard/processes.html", context)


@action("processes", "pk")
def fill(request: HttpRequest, pk: int) -> HttpResponse:
    ask_for_work(get_object_or_404(Dataset, pk=pk))
    return redirect("scores" if "scores" in request.POST else "processes", pk)


@action("processes", "pk")
def add_method(request: HttpRequest, pk: int) -> str:
    try:
        frames = forms.IntegerField(required=False).clean(request.POST.get("frames"))
    except forms.ValidationError:
        raise PaintjuryError("Frames takes a whole number.") from None
    given = request.POST.get("generator", ""), request.POST.get("name", "").strip()
    return f"Added {editing.add_method(get_object_or_404(Dataset, pk=pk), *given, frames).name}."


@form_page
def method(request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(Method.objects.exclude(name=TRUTH), pk=pk)
    if request.method == "POST":
        try:
            editing.set_reading(row, "reversed" in request.POST, request.POST.get("fit", ""))
        except PaintjuryError as error:
            messages.error(request, str(error))
        return redirect("processes", row.dataset_id)
    settings = tomli_w.dumps({name: value for name, value in row.settings.items() if value not in (None, {})})
    context = {"method": row, "reading": row.settings, "settings": settings, "fits": editing.FITS}
    return render(request, "dashboard/method.html", context | {"dataset": find_dataset(row.dataset_id)})


@require_GET
def source(request: HttpRequest, pk: int) -> FileResponse:
    row = get_object_or_404(Process.objects.select_related("method", "painting"), pk=pk)
    return attachment(row.file, f"{row.painting.name}-{row.method.name}{PurePosixPath(row.file).suffix}")


@form_page
def delete_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find_dataset(pk)
    if request.method == "POST":
        try:
            editing.delete_dataset(dataset)
        except PaintjuryError as error:
            messages.error(request, str(error))
            return redirect("delete-dataset", pk)
        messages.success(request, f"Deleted {dataset.name}.")
        return redirect("overview")
    lost = f"its {counted(dataset.paintings.count(), 'painting')}, their processes and the scores"
    return _confirm(request, dataset, f"the dataset {dataset.name}", lost, dataset.studies.all(), refused=True)


@form_page
def delete_part(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    rows: Any = Painting.objects if kind == "painting" else Method.objects.exclude(name=TRUTH)
    row = get_object_or_404(rows, pk=pk)
    studies = row.dataset.studies.filter(**{f"clips__{kind}": row.name}).distinct()
    unrendered = studies.filter(state=Study.State.PREPARING)
    if request.method == "POST" and not unrendered.exists():
        editing.remove(row)
        messages.success(request, f"Deleted {row.name}.")
        return redirect("processes", row.dataset_id)
    lost, refused = f"its {row.processes.count():,} process{'es' * (row.processes.count() != 1)}", unrendered.exists()
    return _confirm(request, row.dataset, f"the {kind} {row.name}", lost, unrendered if refused else studies, refused)


def _confirm(request: HttpRequest, dataset: Dataset, what: str, lost: str, studies: Any, refused: bool) -> HttpResponse:
    slugs = list(studies.values_list("slug", flat=True))
    context = {"dataset": dataset, "what": what, "lost": lost, "slugs": slugs, "refused": refused and slugs}
    return render(request, "dashboard/delete.html", context)
