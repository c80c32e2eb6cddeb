"""A file or frame folder, known by its content."""

import hashlib
import struct
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

import av
from PIL import Image

from paintjury.errors import PaintjuryError
from paintjury.remembered import digest_of, remembered

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif"}
ANIMATION_SUFFIXES = {".gif", ".webp", ".png", ".apng"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi"}
ZIP_SUFFIX = ".zip"
ARCHIVE_SUFFIX = ".h5"
SETTLED_SECONDS = 2
MOST_HOURS, MOST_FRAMES = 8, 1_000_000
# What the decoders raise for a file that is cut short or has wrong bytes.
DAMAGE = (
    *(av.FFmpegError, BadZipFile, zlib.error, struct.error, Image.DecompressionBombError),
    *(OSError, EOFError, SyntaxError, ValueError, LookupError, RuntimeError),
)


class Unreadable(Exception):
    """What a reader found wrong. `Media.reading` adds the file's name."""


class Media:
    """`name` is what messages call it. A caller that already knows the digest passes it in."""

    def __init__(self, path: Path | str, name: str | None = None, digest: str | None = None) -> None:
        self.path = Path(path)
        self.name = name or str(path)
        self._digest = digest

    def __repr__(self) -> str:
        return f"Media({self.name!r})"

    @property
    def suffix(self) -> str:
        return self.path.suffix

    @property
    def head(self) -> Path:
        """A file that starts as this one does. For a file that is kept elsewhere, that is less to fetch."""
        return self.path

    @property
    def digest(self) -> str:
        if self._digest is None:
            with self.reading():
                if self.path.is_dir():
                    self._digest = files_digest(
                        sorted(f for f in self.path.iterdir() if is_image_name(f.name)), named=True
                    )
                else:
                    self._digest = files_digest([self.path])
        return self._digest

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn whatever a decoder raises into a message that names this file."""
        try:
            yield
        except Unreadable as error:
            raise PaintjuryError(f"{self.name}: {error}") from error
        except DAMAGE as error:
            cause = getattr(error, "strerror", None) or error
            if isinstance(error, Image.UnidentifiedImageError):
                cause = "empty, or not an image"
            raise PaintjuryError(f"{self.name}: can't be read ({cause}). Copy or export it again.") from error


def check_length(frames: int, seconds: float = 0, most_frames: int = MOST_FRAMES) -> None:
    if frames > most_frames or seconds > 3600 * MOST_HOURS:
        raise Unreadable(f"is longer than the limit of {most_frames:,} frames or {MOST_HOURS} hours. Speed it up.")


def is_image_name(name: str) -> bool:
    return not name.startswith(".") and Path(name).suffix.lower() in IMAGE_SUFFIXES


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(files: Sequence[Path], named: bool = False) -> str:
    """One file's own digest, or that of several, with their names if `named`. It is read again only after a change."""

    def read() -> str:
        digests = [(file.name if named else "", file_digest(file)) for file in files]
        return digest_of(digests) if named or len(files) != 1 else digests[0][1]

    stats = [file.stat() for file in files]
    # A file that changed within the clock's resolution could change again without a new time.
    if any(time.time() - stat.st_ctime < SETTLED_SECONDS for stat in stats):
        return read()
    marks = [(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
    return remembered(["digest", named, [str(file.absolute()) for file in files], marks], read)
