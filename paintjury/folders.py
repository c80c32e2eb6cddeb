"""Where Paintjury keeps things, and how a file gets there whole."""

import os
import secrets
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs


def home_folder() -> Path:
    return Path(os.environ.get("PAINTJURY_HOME") or platformdirs.user_data_dir("paintjury")).expanduser().resolve()


def cache_folder() -> Path:
    return Path(os.environ.get("PAINTJURY_CACHE") or platformdirs.user_cache_dir("paintjury")).expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden path to write to. It takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def zip_files(write: Callable[[Path], Iterable[Path]], path: Path) -> None:
    """`write` fills the folder that it is given, and names the files."""
    with TemporaryDirectory() as folder, replacing(path) as partial:
        files = write(Path(folder))
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for file in files:
                archive.write(file, file.name)
