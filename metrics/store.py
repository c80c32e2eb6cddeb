"""Where measurements are kept, so that none is made twice. Keys are digests of content and signature."""

import contextlib
import os
import time
from pathlib import Path
from typing import Protocol

import numpy as np

from paintjury.folders import cache_folder, replacing

MOST_CACHE_BYTES = 4 * 2**30
TRIM_SECONDS = 60
DISK_BLOCK = 4096


class Store(Protocol):
    def load(self, key: str) -> np.ndarray | None: ...

    def save(self, key: str, array: np.ndarray) -> None: ...

    def delete(self, key: str) -> None: ...


class Cache:
    """The store of commands and notebooks: a folder that any number of processes share."""

    def __init__(self, folder: Path | None = None, most_bytes: int = MOST_CACHE_BYTES) -> None:
        self.folder, self.most_bytes = folder or cache_folder() / "measurements", most_bytes

    def load(self, key: str) -> np.ndarray | None:
        try:
            array: np.ndarray = np.load(self._path(key))
        except (OSError, ValueError, EOFError):  # absent or damaged: it is measured again
            return None
        with contextlib.suppress(OSError):
            os.utime(self._path(key))
        return array

    def save(self, key: str, array: np.ndarray) -> None:
        with replacing(self._path(key)) as partial:
            np.save(partial, array)

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def trim_now_and_then(self) -> None:
        """Trimming looks at every file, which a training loop should not wait for at each step."""
        stamp = self.folder / "trimmed"
        if self.folder.exists() and (not stamp.exists() or time.time() - stamp.stat().st_mtime > TRIM_SECONDS):
            stamp.touch()
            self.trim(self.most_bytes)

    def trim(self, most_bytes: int) -> None:
        """Drop what was used longest ago, down to `most_bytes`."""
        files = []
        for path in self.folder.glob("*/*"):
            with contextlib.suppress(FileNotFoundError):
                files.append((path.stat(), path))
        kept = 0
        for stat, path in sorted(files, key=lambda file: -file[0].st_mtime):
            kept += max(DISK_BLOCK, stat.st_size)
            if kept > most_bytes:
                path.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npy"
