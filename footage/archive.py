"""The paper's dataset files: frame_data.h5, with one JPEG a row."""

import io
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from footage.images import read_image
from footage.media import Unreadable, check_length

ARCHIVE_NAME = "frame_data.h5"
PATIENCE_SECONDS, SLOWEST_BYTES_A_SECOND = 30, 2**20
READ_ALL = """
import contextlib, sys, h5py
with h5py.File(sys.argv[1], "r") as file:
    for name in ("art_media", "exclude_video"):
        with contextlib.suppress(Exception):
            file.attrs.get(name)
    if isinstance(file.get("frames", getlink=True), h5py.HardLink):
        if not ((frames := file["frames"]).is_virtual or frames.external):
            for row in frames:
                pass
"""


class ArchiveFrames:
    def __init__(self, path: Path) -> None:
        import h5py

        self.path = path
        with h5py.File(path, "r") as file:
            # A link, or storage outside the file, would have the library open other files.
            inside = isinstance(file.get("frames", getlink=True), h5py.HardLink)
            frames = file["frames"] if inside else None
            if not isinstance(frames, h5py.Dataset) or frames.is_virtual or frames.external or frames.ndim != 1:
                raise Unreadable("holds no dataset named frames with one JPEG a row. Export it again.")
            check_length(len(frames))
            self.durations = [1.0] * len(frames)

    def read(self, indices: Sequence[int]) -> Iterator[Image.Image]:
        import h5py

        with h5py.File(self.path, "r") as file:
            for index in indices:
                yield read_image(io.BytesIO(bytes(file["frames"][index])))


def try_apart(path: Path) -> None:
    """Read it all in another process. On some damage HDF5 loops for ever, which nothing in this one could stop."""
    seconds = PATIENCE_SECONDS + path.stat().st_size / SLOWEST_BYTES_A_SECOND
    try:
        ended = subprocess.run([sys.executable, "-P", "-c", READ_ALL, path], capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        ended = None
    if ended is None or ended.returncode < 0:  # an ordinary error is met again, and named, by the usual reader
        raise Unreadable("is damaged, so that reading it hangs or crashes. Export it again.")


def archive_details(path: Path) -> tuple[str, bool]:
    """Its medium, and whether its curator excluded it."""
    import h5py

    with h5py.File(path, "r") as file:
        media, excluded = file.attrs.get("art_media", ""), file.attrs.get("exclude_video", False)
    text = media.decode() if isinstance(media, bytes) else str(media)
    try:
        names = json.loads(text) if text.startswith("[") else [text]
    except ValueError as error:
        raise Unreadable("has an art_media attribute that is not valid JSON. Export it again.") from error
    return ", ".join(sorted(str(name).casefold() for name in names)), str(excluded).casefold() in ("true", "1")
