"""The site's files. Each is named by its content and never changed, so what a study showed stays as it was."""

import io
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from footage import Media
from footage.media import ZIP_SUFFIX, file_digest
from footage.numbered import pack_frames
from paintjury.folders import replacing

HEAD_BYTES = 2**18


class WholeFileStorage(FileSystemStorage):
    """A reader sees all of a file or none of it, even if the writer is killed."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def local_copy(self, name: str, first_bytes: int | None = None) -> Path:
        return Path(self.path(name))

    def _save(self, name: str, content: File) -> str:
        with replacing(Path(self.path(name))) as partial, partial.open("wb") as target:
            shutil.copyfileobj(content, target)
        return name


def store_file(path: Path) -> str:
    digest = file_digest(path)
    name = f"{digest[:2]}/{digest}{path.suffix.lower()}"
    if not default_storage.exists(name):
        with path.open("rb") as file:
            default_storage.save(name, File(file))
    return name


def store_written(suffix: str, write: Callable[[Path], object]) -> str:
    """Store what `write` puts at the path that it is given."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"file{suffix}"
        write(path)
        return store_file(path)


def store_media(media: Media) -> str:
    if isinstance(media, StoredMedia):
        return media.stored
    with media.reading():
        if media.path.is_dir():
            return store_written(ZIP_SUFFIX, lambda archive: pack_frames(media.path, archive))
    return store_file(media.path)


class StoredMedia(Media):
    """`stored` is its name in the storage, and `called` what messages call it."""

    def __init__(self, stored: str, called: str) -> None:
        self.stored, self.name, self._digest = stored, called, stored.rpartition("/")[2].partition(".")[0]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.stored).suffix

    @property
    def path(self) -> Path:  # type: ignore[override]
        return local_copy(self.stored)

    @property
    def head(self) -> Path:
        return local_copy(self.stored, HEAD_BYTES)


def local_copy(name: str, first_bytes: int | None = None) -> Path:
    """A file that is named by its content, on this machine's disk. With `first_bytes`, it may be only its start."""
    path: Path = default_storage.local_copy(name, first_bytes)  # type: ignore[attr-defined]
    return path


def read_stored(name: str) -> bytes:
    with default_storage.open(name) as file:
        content: bytes = file.read()
    return content


class StoredMeasurements:
    """The `metrics` store that all of a site's workers share."""

    def load(self, key: str) -> np.ndarray | None:
        try:
            array: np.ndarray = np.load(io.BytesIO(read_stored(f"measurements/{key}.npy")))
        except FileNotFoundError:
            return None
        return array

    def save(self, key: str, array: np.ndarray) -> None:
        content = io.BytesIO()
        np.save(content, array)
        content.seek(0)
        default_storage.save(f"measurements/{key}.npy", File(content))

    def delete(self, key: str) -> None:
        default_storage.delete(f"measurements/{key}.npy")
