"""From uploaded files to a dataset. They may be anyone's, so nothing in them is ever run or followed."""

import re
import secrets
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import tomli_w
from django.core.files import File
from django.core.files.storage import default_storage

import footage
from footage.archive import try_apart
from footage.folder import SETTINGS_FILE, child
from footage.media import ARCHIVE_SUFFIX
from metrics import load_protocol
from paintjury.errors import PaintjuryError, Problems, listing
from paintjury.progress import Progress, part
from paintjury.toml import read_toml
from studyweb.catalogue.arranging import METHODS, arrange, check_method_name
from studyweb.catalogue.importing import PLAIN, import_contents
from studyweb.catalogue.models import Dataset, Upload
from studyweb.catalogue.reading import as_footage
from studyweb.catalogue.unpacking import unpack_upload
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import Order, cancel, enqueue, job_key

IN_SETTINGS_FILE = re.compile(r"(Put|Remove|Say what)[^.\n]* method\.toml in the same folder\.")


def receive(packed: IO[bytes], name: str, protocol: str, loose: str) -> Upload:
    """A second try at a new dataset takes the place of the first."""
    for earlier in Upload.objects.filter(name=name) if protocol else ():
        discard_upload(earlier)
    file = default_storage.save(f"uploads/{secrets.token_hex(16)}.zip", File(packed))
    upload = Upload.objects.create(name=name, protocol=protocol, loose=loose, file=file)
    check_again(upload)
    return upload


def check_again(upload: Upload) -> None:
    upload.problems = []
    upload.save()
    enqueue(Order("import", f"Import {upload.name}", {"upload": upload.pk}))


def faulty_files(upload: Upload) -> list[str]:
    """The processes that its problems name."""
    named = (line.partition(": ")[0] for line in upload.problems)
    return [name for name in dict.fromkeys(named) if re.fullmatch(rf"({METHODS}/[^/]+|{footage.TRUTH})/[^/]+", name)]


def job_of(upload: Upload) -> Job | None:
    return Job.objects.filter(key=job_key("import", upload=upload.pk)).order_by("-created").first()


def discard_upload(upload: Upload) -> None:
    cancel(Job.objects.filter(key=job_key("import", upload=upload.pk)))
    if upload.file:
        default_storage.delete(upload.file)
    upload.delete()


def import_upload(upload: int, progress: Progress) -> None:
    """What is wrong with the files is the upload's problem, and no failure of the job."""
    row = Upload.objects.get(pk=upload)
    if not row.file:
        return
    with TemporaryDirectory() as scratch:
        sent, folder = Path(scratch) / "sent", Path(scratch) / "dataset"
        sent.mkdir()
        try:
            _import(row, sent, folder, progress)
        except PaintjuryError as error:
            text = str(error).replace(f"{folder}/", "").replace(str(folder), "The upload")
            lines = IN_SETTINGS_FILE.sub("Set this below.", text).splitlines()
            Upload.objects.filter(pk=upload).update(problems=lines, reading=row.reading, notes=row.notes)
            return
    Upload.objects.filter(pk=upload).update(file="", notes=row.notes)
    default_storage.delete(row.file)


def _import(row: Upload, sent: Path, folder: Path, progress: Progress) -> None:
    existing = Dataset.objects.filter(name=row.name).first()
    if existing is None and not row.protocol:
        raise PaintjuryError(f"{row.name}: has been deleted. Upload the files as a new dataset.")
    with default_storage.open(row.file) as file:
        unpack_upload(file, sent)
    for archive in [path for path in sent.rglob("*") if path.suffix.lower() == ARCHIVE_SUFFIX and path.is_file()]:
        with footage.Media(archive, str(archive.relative_to(sent))).reading():
            try_apart(archive)
    problems, known = Problems(), as_footage(existing) if existing else footage.Dataset(row.name, {}, {})
    row.notes = arrange(sent, folder, row.loose and check_method_name(row.loose), known.paintings, problems)
    for path in [path for path in folder.glob("*/**/*") if str(path.relative_to(folder)) in row.skipped]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        row.notes.append(f"Left out, as you asked: {path.relative_to(folder)}.")
    for method in [*sorted(folder.glob(f"{METHODS}/*/")), *folder.glob(f"{footage.TRUTH}/")]:
        with problems.collect():
            _settle(method, row, known.methods.get(method.name))
    with problems.collect():
        contents = footage.check_dataset(folder, part(progress, 0, 1.25), known.paintings)
        row.notes += contents.notes
        if empty := [name for name, method in contents.methods.items() if not method.processes]:
            problems.add(
                f"{listing(empty)}: no video is named after a painting, as lake.mp4 is after lake.jpg. "
                f"The paintings are: {listing(list(known.paintings | contents.paintings))}."
            )
        elif not contents.paintings:
            problems.add("The upload holds no painting and no video.")
    problems.raise_any()
    protocol = None if existing else load_protocol(row.protocol)
    contents = replace(contents, name=row.name, notes=known.notes)
    if replaced := import_contents(contents, protocol, progress=part(progress, 4, 5)).replaced:
        row.notes.insert(0, f"Replaced {listing(replaced)}. Studies that are open or closed keep the old videos.")


def _settle(method: Path, row: Upload, known: footage.Method | None) -> None:
    """Rewrite a method.toml with the researcher's choices, and with no generator, whose settings name paths."""
    if known and known.settings.generator:
        raise PaintjuryError(f"{method.name}: is a method that the site generates. Give your videos another name.")
    file = child(method, SETTINGS_FILE)
    given: dict[str, Any] = known.settings.model_dump(include={*PLAIN}) if known else {}
    if file.exists():
        given = read_toml(file)
    if "generator" in given:
        given = {name: given[name] for name in PLAIN if name in given}
        row.notes.append(f"Took the videos of {method.name} as they are. An upload's generator is never run.")
    given |= row.reading.setdefault(method.name, {name: given.get(name) for name in ("reversed", "fit")})
    if settings := {name: value for name, value in given.items() if value}:
        file.write_text(tomli_w.dumps(settings), encoding="utf-8")
    else:
        file.unlink(missing_ok=True)
