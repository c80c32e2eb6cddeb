"""Unpacking an upload, within limits and within its folder."""

import lzma
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from paintjury.errors import PaintjuryError

MOST_GIGABYTES, MOST_UNPACKED_GIGABYTES = 20, 40
MOST_FILES, DEEPEST = 200_000, 16
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError)


def unpack_upload(upload: IO[bytes], folder: Path) -> None:
    """`upload` is a zip of all that was sent. Each zip that was sent alone becomes a folder of its name."""
    budget = _Budget()
    _unpack(upload, "The upload", folder, budget)
    for inner in sorted(path for path in folder.iterdir() if path.suffix.lower() == ".zip" and path.is_file()):
        budget.bytes -= inner.stat().st_size
        with inner.open("rb") as file:
            _unpack(file, inner.name, inner.with_suffix(""), budget)
        inner.unlink()


class _Budget:
    files = bytes = 0

    def spend(self, entries: list[zipfile.ZipInfo], name: str) -> None:
        """By the sizes that a zip declares, past which zipfile does not read."""
        self.files += len(entries)
        self.bytes += sum(entry.file_size for entry in entries)
        if self.files > MOST_FILES:
            raise PaintjuryError(f"{name}: holds more than the limit of {MOST_FILES:,} files. Send it in parts.")
        if self.bytes > MOST_UNPACKED_GIGABYTES * 2**30:
            raise PaintjuryError(
                f"{name}: unpacks to more than the limit of {MOST_UNPACKED_GIGABYTES} GB. Send it in parts."
            )


def _unpack(file: IO[bytes], name: str, folder: Path, budget: _Budget) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
            budget.spend(entries, name)
            for entry, parts in [(entry, _parts(entry, name)) for entry in entries]:
                if parts and not any(part.startswith((".", "__MACOSX")) for part in parts):
                    (target := folder.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(entry) as packed, target.open("xb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
    except (FileExistsError, NotADirectoryError) as error:
        twice = Path(error.filename).name
        raise PaintjuryError(f"{name}: holds two things named {twice} in one folder. Remove one.") from error
    except OSError as error:
        raise PaintjuryError(f"{name}: can't be unpacked ({error.strerror or error}).") from error
    except _DAMAGE as error:
        raise PaintjuryError(f"{name}: is not a zip that can be read ({error}). Make it again.") from error


def _parts(entry: zipfile.ZipInfo, name: str) -> tuple[str, ...]:
    """A file's path; none for a folder. A link is unpacked as a plain file of its text."""
    text = entry.filename.replace("\\", "/")
    path = PurePosixPath(text)
    if path.is_absolute() or ".." in path.parts:
        raise PaintjuryError(f"{name}: holds {text:.200}, which points outside it. Zip the folder itself.")
    if len(path.parts) > DEEPEST:
        raise PaintjuryError(f"{name}: has folders nested past the limit of {DEEPEST}. Zip the inner folder.")
    if entry.flag_bits & 1:
        raise PaintjuryError(f"{name}: has a password. Make it again without one.")
    return () if text.endswith("/") else path.parts
