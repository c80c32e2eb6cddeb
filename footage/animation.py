"""The frames of a GIF, an animated WebP or an APNG."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from footage.images import as_viewed, open_image
from footage.media import check_length

BROWSER_DEFAULT_MS = 100
# Every frame is decoded to learn its duration: 20,000 small ones at most, or 2,400 in full HD.
MOST_PIXELS_IN_ALL, LEAST_PIXELS = 5 * 10**9, 250_000


class AnimationFrames:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.durations: list[float] = []
        with open_image(path) as image:
            # An APNG may begin with a poster that is no part of the animation.
            self.first = 1 if image.info.get("default_image") else 0
            count = getattr(image, "n_frames", 1)
            check_length(count, most_frames=MOST_PIXELS_IN_ALL // max(image.width * image.height, LEAST_PIXELS))
            for index in range(self.first, count):
                image.seek(index)
                image.load()  # WebP tells a frame's duration only once it is decoded
                self.durations.append(image.info.get("duration") or BROWSER_DEFAULT_MS)

    def read(self, indices: Sequence[int]) -> Iterator[Image.Image]:
        with open_image(self.path) as image:
            for index in indices:
                image.seek(self.first + index)
                yield as_viewed(image)
