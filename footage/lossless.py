"""Generated processes on disk: FFV1 in Matroska, so that no codec enters a score."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import av
from PIL import Image

from footage.media import Media
from footage.video import open_video
from paintjury.folders import replacing

SUFFIX = ".mkv"
FRAME_RATE = 10
RECORD_TAG = "PAINTJURY_RECORD"


def write_lossless(frames: Sequence[Image.Image], path: Path, record: Mapping[str, Any] | None = None) -> None:
    """`record` says how the frames were made. It travels inside the file, so the two can't part."""
    with (
        replacing(path) as partial,
        av.open(partial, "w", "matroska", options={"fflags": "+bitexact"}) as container,
    ):
        if record:
            container.metadata[RECORD_TAG] = json.dumps(record)
        stream = container.add_stream("ffv1", rate=FRAME_RATE, options={"level": "3"})
        stream.width, stream.height = frames[0].size
        stream.pix_fmt = "bgr0"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())


def read_record(media: Media) -> dict[str, Any] | None:
    """How a process was generated; None if it came from elsewhere."""
    if media.suffix != SUFFIX:
        return None
    with media.reading():
        if media.head.is_dir():
            return None
        with open_video(media.head) as (container, _):
            text = container.metadata.get(RECORD_TAG)
        record = json.loads(text) if text else None
    return record if isinstance(record, dict) else None
