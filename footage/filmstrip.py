"""A process at a glance: a row of its frames."""

import io

from PIL import Image

from footage.canvas import canvas_size
from footage.process import Process
from footage.samples import read_samples
from footage.timeline import spread

FRAMES = 8
LONGER_SIDE = 176
GAP = 4


def spread_frames(process: Process, painting: Image.Image, count: int, longer_side: int) -> list[Image.Image]:
    """A short process repeats frames, so that strips line up by progress."""
    samples = read_samples(process, painting, canvas_size(painting.size, longer_side), most=count)
    return [samples[index] for index in spread(count, len(samples))]


def filmstrip(process: Process, painting: Image.Image) -> bytes:
    """A JPEG."""
    frames = spread_frames(process, painting, FRAMES, LONGER_SIDE)
    width, height = frames[0].size
    strip = Image.new("RGB", (FRAMES * (width + GAP) + GAP, height + 2 * GAP), "#c8c8c8")
    for place, frame in enumerate(frames):
        strip.paste(frame, (GAP + place * (width + GAP), GAP))
    jpeg = io.BytesIO()
    strip.save(jpeg, "JPEG", quality=82)
    return jpeg.getvalue()
