"""Writing a backup of a live site, and restoring one into an empty site."""

import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError

from paintjury.errors import PaintjuryError, listing
from paintjury.folders import replacing
from paintjury.progress import Progress, silent
from studyweb.backups.rows import copy_rows, opened, write_copy
from studyweb.catalogue.models import Dataset, Painting, Process, Upload
from studyweb.database import migrate, migration_state
from studyweb.home import keep_secret
from studyweb.studies.models import Clip, Study

DATABASE, SECRET, FILES = "site.sqlite3", "secret", "files/"
FILE_FIELDS = {
    Dataset: ["scores"],
    Painting: ["image", "still"],
    Process: ["file"],
    Study: ["scores"],
    Clip: ["video", "still"],
}
FILE_NAME = re.compile(r"([0-9a-f]{2}|measurements|uploads)/[\w-]+(\.\w+)?")


def write_backup(path: Path, progress: Progress = silent) -> list[str]:
    """Files never change, so those that the rows name can be read at leisure. Returns any that the storage lacks."""
    if path.exists():
        raise PaintjuryError(f"{path}: exists. Give the backup a new name, so that no older one is lost.")
    lacking = []
    with replacing(path) as partial, TemporaryDirectory(dir=path.parent) as scratch:
        write_copy(database := Path(scratch) / DATABASE)
        with opened(database) as copy:
            needed = _named_files(copy)
            names = sorted({*needed, *Upload.objects.using(copy).exclude(file="").values_list("file", flat=True)})
        with suppress(FileNotFoundError):
            names += filter(
                FILE_NAME.fullmatch, (f"measurements/{n}" for n in default_storage.listdir("measurements")[1])
            )
        partial.touch(mode=0o600)
        with zipfile.ZipFile(partial, "w") as archive:
            archive.write(database, DATABASE, zipfile.ZIP_DEFLATED, 1)
            archive.writestr(SECRET, settings.SECRET_KEY)
            for done, name in enumerate(names, 1):
                try:
                    with default_storage.open(name) as file, archive.open(FILES + name, "w", force_zip64=True) as entry:
                        shutil.copyfileobj(file, entry)
                except FileNotFoundError:  # an upload or a measurement may have been done with since
                    lacking += [name] * (name in needed)
                progress(done / len(names))
    return lacking


def restore_backup(path: Path, progress: Progress = silent) -> tuple[str, list[str]]:
    """The rows come last and all at once, so a restore that fails can be run again.

    Returns the backup's secret, and any files that it lacks: its responses are worth having even so.
    """
    held = [*Study.objects.values_list("slug", flat=True), *Dataset.objects.values_list("name", flat=True)]
    if held := held + [f"the account {user.username}" for user in User.objects.all() if user.has_usable_password()]:
        raise PaintjuryError(
            f"This site is not empty: it has {listing(held)}. Restore into a new PAINTJURY_HOME or an empty database."
        )
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory(dir=settings.HOME) as scratch:
            secret, database = archive.read(SECRET).decode(), Path(archive.extract(DATABASE, scratch))
            with opened(database) as copy:
                if not _brought_up_to_date(copy, path):
                    raise KeyError("its database is empty")
                names = [name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)]
                for done, name in enumerate(filter(FILE_NAME.fullmatch, names), 1):
                    with archive.open(FILES + name) as entry:
                        default_storage.save(name, File(entry))
                    progress(done / len(names))
                lacking = sorted(_named_files(copy) - {*names})
                keep_secret(secret)
                copy_rows(copy, "default")
    except (zipfile.BadZipFile, zlib.error, KeyError, UnicodeDecodeError) as error:
        raise PaintjuryError(f"{path}: is not a whole backup ({error}). Copy it again. No row was restored.") from error
    return secret, lacking


def _brought_up_to_date(copy: str, path: Path) -> bool:
    try:
        behind, in_use = migration_state(copy, f"{path}:")
    except DatabaseError as error:
        raise zipfile.BadZipFile(error) from error
    if behind and in_use:
        migrate(copy)
    return in_use


def _named_files(alias: str) -> set[str]:
    rows = (model._default_manager.using(alias).values_list(*fields) for model, fields in FILE_FIELDS.items())
    return {name for each in rows for row in each.iterator() for name in row} - {""}
