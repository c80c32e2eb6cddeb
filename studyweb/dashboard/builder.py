"""Building a study."""

import secrets
from typing import Any

import tomli_w
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from footage import TRUTH
from paintjury.errors import PaintjuryError
from paintjury.toml import read_toml, validate
from studyweb.catalogue.coverage import coverage
from studyweb.catalogue.models import Dataset
from studyweb.dashboard.pages import file_name, form_page, is_poll, sent_file
from studyweb.dashboard.study_form import Fields, posted_fields, to_fields, to_file
from studyweb.studies import presets
from studyweb.studies.advice import advise
from studyweb.studies.design import Design
from studyweb.studies.drafting import check_slug, save_draft, study_file
from studyweb.studies.freezing import complete_design
from studyweb.studies.models import Study
from studyweb.studies.texts import all_texts

SOURCE = "The study"


@form_page
def choose(request: HttpRequest) -> HttpResponse:
    """A preset, or a study file."""
    datasets = list(Dataset.objects.order_by("name").values_list("name", flat=True))
    dataset = request.POST.get("dataset") or request.GET.get("dataset", "")
    if request.method == "POST" and dataset in datasets:
        try:
            with sent_file(request, "a study file") as path:
                file = read_toml(path)
            if file.get("dataset") not in datasets:
                messages.warning(request, f"The file's dataset is not in this site, so {dataset} stands in its place.")
                file["dataset"] = dataset
            return _form(request, to_fields(file))
        except PaintjuryError as error:
            messages.error(request, str(error))
    return render(request, "dashboard/choose.html", {"datasets": datasets, "chosen": dataset})


@form_page
def build(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    """A new study, or with `slug`, the draft that it replaces."""
    draft = get_object_or_404(Study, slug=slug) if slug else None
    if request.method == "GET":
        if draft and not draft.draft:
            return redirect("study-design", slug)
        return _form(request, to_fields(study_file(draft) if draft else _start(request)), draft)
    fields = posted_fields(request.POST)
    if is_poll(request):
        return render(request, "dashboard/parts/advice.html", _advice(fields, draft))
    try:
        file = to_file(fields)
        if "download" in request.POST:
            return _as_toml(file)
        return redirect("study", save_draft(_design(file), file, draft).slug)
    except PaintjuryError as error:
        return _form(request, fields, draft, str(error))


@require_GET
def download_file(request: HttpRequest, slug: str) -> HttpResponse:
    return _as_toml(study_file(get_object_or_404(Study, slug=slug)))


def _start(request: HttpRequest) -> dict[str, Any]:
    slug = {"slug": f"study-{secrets.token_hex(2)}"}
    if "copy" in request.GET:
        return study_file(get_object_or_404(Study, slug=request.GET["copy"])) | slug
    dataset = get_object_or_404(Dataset, name=request.GET.get("dataset", ""))
    preset = presets.STUDIES.get(request.GET.get("preset", ""), presets.STUDIES["pairwise"])
    usable = [each.name for each in coverage(dataset).methods if each.ready or each.generated]
    others = [name for name in usable if name != TRUTH][: presets.METHODS[preset["kind"]]]
    truth = [TRUTH] * (TRUTH in usable and (preset["kind"] == "likert" or len(others) < 2))
    return slug | preset | {"dataset": dataset.name, "methods": [*others, *truth]}


def _design(file: dict[str, Any]) -> Design:
    if not file.get("methods"):
        raise PaintjuryError("Tick the methods to show.")
    if file.get("kind") == "likert" and not file.get("criteria"):
        raise PaintjuryError("Tick a criterion, or write one.")
    own = file["criteria"] if isinstance(file.get("criteria"), list) else []
    if any(isinstance(each, dict) and each.get("question") == "" for each in own):
        raise PaintjuryError("Write your own criterion as its name, a colon, and a statement.")
    return validate(Design, file, SOURCE)


def _advice(fields: Fields, draft: Study | None) -> dict[str, Any]:
    try:
        design, dataset = complete_design(_design(to_file(fields)))
        check_slug(design.slug, draft)
    except PaintjuryError as error:
        return {"problems": _problems(str(error))}
    return {"advice": advise(design), "left_out": dataset.paintings.count() - len(design.paintings or [])}


def _form(request: HttpRequest, fields: Fields, draft: Study | None = None, problem: str = "") -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=fields.get("dataset", ""))
    covered, kind = coverage(dataset), "likert" if fields.get("kind") == "likert" else "pairwise"
    have = {
        each.name: "generated on demand" if each.generated else f"{each.ready:,} of {covered.paintings:,} paintings"
        for each in covered.methods
    }
    context = {
        "fields": {name.replace(".", "_"): value for name, value in fields.items()},
        "draft": draft,
        "pairwise": kind == "pairwise",
        "usual": all_texts(kind, "en", {}) | {"question": presets.QUESTION},
        "methods": _ticks(fields, "methods", have),
        "paintings": _ticks(fields, "paintings", dict(dataset.paintings.values_list("name", "medium"))),
        "criteria": _ticks(fields, "criteria", {name: each["question"] for name, each in presets.CRITERIA.items()}),
        "background": _ticks(fields, "background", {name: e["question"] for name, e in presets.BACKGROUND.items()}),
        **({"problems": _problems(problem)} if problem else _advice(fields, draft)),
    }
    return render(request, "dashboard/builder.html", context)


def _ticks(fields: Fields, name: str, choices: dict[str, str]) -> list[tuple[str, str, bool]]:
    """Those that are ticked come first and in their order, which the form then keeps."""
    ticked = dict.fromkeys(fields.get(name, []))
    return [(each, choices.get(each, ""), each in ticked) for each in ticked | choices]


def _problems(message: str) -> list[str]:
    return [line.removeprefix(f"{SOURCE}: ") for line in message.splitlines()]


def _as_toml(file: dict[str, Any]) -> HttpResponse:
    response = HttpResponse(tomli_w.dumps(file, multiline_strings=True), content_type="application/toml; charset=utf-8")
    response["Content-Disposition"] = (
        content_disposition_header(True, file_name(f"{file.get('slug', 'study')}.toml")) or ""
    )
    return response
