"""Numbered frames, in a folder or in a zip of one."""

import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO

from PIL import Image, UnidentifiedImageError

from footage.images import read_image
from footage.media import Unreadable, is_image_name
from paintjury.errors import listing

MOST_FRAME_BYTES = 500 * 2**20


class NumberedFrames:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _contents(path) as (names, _):
            self.names = _in_order(name for name in names if is_image_name(PurePosixPath(name).name))
        if path.is_dir() and (empty := [name for name in self.names if not (path / name).stat().st_size]):
            raise Unreadable(f"has empty frames: {listing(empty)}. Copy or export it again.")
        self.durations = [1.0] * len(self.names)

    def read(self, indices: Sequence[int]) -> Iterator[Image.Image]:
        with _contents(self.path) as (_, open_file):
            for index in indices:
                try:
                    with open_file(self.names[index]) as file:
                        image = read_image(file)
                except (OSError, Unreadable) as error:
                    cause = "empty, or not an image" if isinstance(error, UnidentifiedImageError) else error
                    raise Unreadable(f"frame {self.names[index]} can't be read ({cause}). Replace it.") from error
                yield image


def pack_frames(folder: Path, archive: Path) -> None:
    """Put a folder's frames, unchanged, into one file. The same frames always give the same bytes."""
    with zipfile.ZipFile(archive, "w") as packed:
        for name in NumberedFrames(folder).names:
            with (folder / name).open("rb") as frame, packed.open(zipfile.ZipInfo(name), "w") as entry:
                shutil.copyfileobj(frame, entry)


@contextmanager
def _contents(path: Path) -> Iterator[tuple[list[str], Callable[[str], IO[bytes]]]]:
    if path.is_dir():
        yield [file.name for file in path.iterdir()], lambda name: (path / name).open("rb")
    else:
        with zipfile.ZipFile(path) as archive:
            if large := [entry.filename for entry in archive.infolist() if entry.file_size > MOST_FRAME_BYTES]:
                raise Unreadable(f"holds {listing(large)}, past the limit of 500 MB for a frame. Scale it down.")
            if any(entry.flag_bits & 1 for entry in archive.infolist()):
                raise Unreadable("has a password. Make it again without one.")
            yield archive.namelist(), archive.open


def _in_order(names: Iterable[str]) -> list[str]:
    """Order frames by their numbers. Any image that could be a stranger among them is an error."""
    stems = {name: PurePosixPath(name).stem for name in sorted(names)}
    if "sample_0" in stems.values():  # Inverse Painting keeps its input and its masks beside the frames
        stems = {name: stem for name, stem in stems.items() if stem != "ori_img" and not stem.startswith("vis_sample_")}
    if not stems:
        raise Unreadable("holds no frames. Put numbered images directly in it, such as 1.png and 2.png.")
    numbers = {name: tuple(map(int, re.findall(r"\d+", stem))) for name, stem in stems.items()}
    prefixes = {name: re.split(r"\d", stem)[0].casefold() for name, stem in stems.items() if numbers[name]}
    usual = max(Counter(prefixes.values()).items(), key=lambda item: item[1], default=("", 0))[0]
    if strangers := [name for name in stems if prefixes.get(name) != usual]:
        raise Unreadable(f"holds images not numbered like its frames: {listing(strangers)}. Move or rename them.")
    ordered = sorted(stems, key=numbers.__getitem__)
    as_decimals = sorted(ordered, key=lambda name: [float(n) for n in re.findall(r"\d+(?:\.\d+)?", stems[name])])
    if doubtful := [name for name, other in zip(ordered, as_decimals, strict=True) if name != other]:
        raise Unreadable(f"the order of {listing(doubtful)} depends on what the dots mean. Use whole numbers.")
    for earlier, later in pairwise(ordered):
        if numbers[later][: len(numbers[earlier])] == numbers[earlier]:
            raise Unreadable(f"{earlier} and {later} have the same frame number. Remove one.")
    return ordered
