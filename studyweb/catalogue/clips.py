"""Clips in the site's storage."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import default_storage
from PIL import Image

import footage
from footage.clips import clip_size, pad_alike, write_clip
from paintjury.progress import Progress, silent
from paintjury.remembered import remembered
from studyweb.storage import store_file


def stored_clips(
    processes: Sequence[footage.Process], painting: Image.Image, seconds: float, progress: Progress = silent
) -> list[str]:
    """Files of one length. Those that this machine has rendered before are not rendered again."""

    def render() -> list[str]:
        with TemporaryDirectory() as folder:
            files = [Path(folder) / f"{number}.mp4" for number in range(len(processes))]
            for done, (process, file) in enumerate(zip(processes, files, strict=True), 1):
                write_clip(process, painting, seconds, file)
                progress(done / len(files))
            pad_alike(files)
            return [store_file(file) for file in files]

    names = remembered(["clips", [each.digest for each in processes], clip_size(painting), seconds], render)
    return names if all(map(default_storage.exists, names)) else render()
