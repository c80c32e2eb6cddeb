"""Uploading files, and seeing what became of them."""

import zipfile
from itertools import count
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import unquote

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from metrics.protocol import PROTOCOLS
from paintjury.errors import PaintjuryError
from studyweb.catalogue import uploads
from studyweb.catalogue.arranging import HOMELESS, check_method_name
from studyweb.catalogue.editing import FITS
from studyweb.catalogue.models import Dataset, Upload
from studyweb.catalogue.unpacking import MOST_GIGABYTES
from studyweb.dashboard.pages import action, form_page, is_poll
from studyweb.guards import takes_bytes
from studyweb.jobs.status import live_workers

PATH_FIELD = "path:"
LONGEST_NAME = 100


class _Packer(FileUploadHandler):
    """Streams every file into one zip. A browser drops a file's folders, so our script names the field after them."""

    chunk_size = 2**20

    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__()
        self.archive, self.entry = archive, None

    def new_file(self, field_name: str, file_name: str, *_: Any, **__: Any) -> None:
        self.close()
        name = unquote(field_name.removeprefix(PATH_FIELD)) if field_name.startswith(PATH_FIELD) else file_name
        self.entry = self.archive.open(name.replace("\0", "_") or "_", "w", force_zip64=True)  # type: ignore[assignment]

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.entry.write(raw_data)  # type: ignore[attr-defined]

    def file_complete(self, file_size: int) -> None:
        self.close()

    def upload_interrupted(self) -> None:
        raise PaintjuryError("The upload was cut off before its end. Send it again.")

    def close(self) -> None:
        if self.entry:
            self.entry.close()


@takes_bytes(MOST_GIGABYTES * 2**30)
@csrf_exempt  # until the body can be read our way
@form_page
def upload(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk) if pk else None
    if request.method == "GET":
        context = {"dataset": dataset, "gigabytes": MOST_GIGABYTES, "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
        return csrf_protect(render)(request, "dashboard/upload.html", context)
    with TemporaryFile(dir=settings.HOME) as packed:
        try:
            with zipfile.ZipFile(packed, "w") as archive:
                request.upload_handlers = [packer := _Packer(archive)]
                try:
                    request.POST  # noqa: B018  reading it runs the handler
                finally:
                    packer.close()
            return _receive(request, packed, archive.namelist(), dataset)
        except PaintjuryError as error:
            return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")


@csrf_protect
def _receive(request: HttpRequest, packed: IO[bytes], names: list[str], dataset: Dataset | None) -> HttpResponse:
    if not names:
        raise PaintjuryError("Choose a zip, a folder or some files first.")
    protocol, loose = request.POST.get("protocol", ""), request.POST.get("loose", "").strip()
    if not dataset and protocol not in PROTOCOLS:
        raise PaintjuryError(f"Choose a protocol: {', '.join(PROTOCOLS)}.")
    name = dataset.name if dataset else _free_name(request.POST.get("name", ""), names)
    packed.seek(0)
    return redirect(
        "upload-result", uploads.receive(packed, name, protocol * (not dataset), loose.replace("\0", "")).pk
    )


def _free_name(given: str, files: list[str]) -> str:
    """A name that is taken gets a number, since refusing it would waste the upload."""
    tops = {PurePosixPath(name.partition("/")[0]).stem for name in files}
    name = given if given.strip() else tops.pop() if len(tops) == 1 else ""
    name = " ".join("".join(filter(str.isprintable, name)).split())[:LONGEST_NAME] or "dataset"
    taken = {*Dataset.objects.values_list("name", flat=True)}
    taken |= {*Upload.objects.exclude(file="").filter(problems=[]).values_list("name", flat=True)}
    return next(each for number in count(1) if (each := f"{name}-{number}" if number > 1 else name) not in taken)


@require_GET
def result(request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(Upload, pk=pk)
    job = uploads.job_of(row)
    working = bool(row.file and job and job.state in job.UNFINISHED)
    if "X-Upload" in request.headers:  # the script that sent the files only wants this address
        return HttpResponse()
    if is_poll(request) and not working:
        return HttpResponseClientRefresh()
    if not row.file and (dataset := Dataset.objects.filter(name=row.name).first()):
        messages.success(request, "\n".join([f"{row.name} is imported.", *row.notes]))
        return redirect("processes", dataset.pk)
    context = {
        "upload": row,
        "job": job,
        "working": working,
        "unserved": not live_workers().filter(queue="cpu").exists(),
        "fits": FITS,
        "faulty": uploads.faulty_files(row),
        "homeless": any(HOMELESS in line for line in row.problems),
        "methods": sorted(row.reading.items()),
        "dataset": None if row.protocol else Dataset.objects.filter(name=row.name).first(),
    }
    return render(request, f"dashboard/{'parts/importing' if is_poll(request) else 'upload_result'}.html", context)


@action("upload-result", "pk")
def check_again(request: HttpRequest, pk: int) -> None:
    row = get_object_or_404(Upload.objects.exclude(file=""), pk=pk)
    if loose := request.POST.get("loose", "").strip():
        check_method_name(loose)
    row.loose = loose or row.loose
    if "skip" in request.POST:
        row.skipped += uploads.faulty_files(row)
    for number, method in enumerate(sorted(row.reading)):
        fit = request.POST.get(f"fit{number}", "")
        row.reading[method] = {"reversed": f"reversed{number}" in request.POST, "fit": fit if fit in FITS else ""}
    uploads.check_again(row)


@action("overview")
def discard(request: HttpRequest, pk: int) -> str:
    uploads.discard_upload(get_object_or_404(Upload, pk=pk))
    return "The upload is discarded."
