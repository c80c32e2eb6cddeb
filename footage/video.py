"""The frames of a video file."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from footage.images import as_viewed, check_pixels
from footage.media import Unreadable, check_length

# Playlist formats would make the decoder open other files and URLs.
DEMUXERS = "mov,matroska,avi"
SEEK_PAST_FRAMES = 32


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with (
        path.open("rb") as file,
        av.open(file, "r", container_options={"format_whitelist": DEMUXERS}, metadata_errors="replace") as container,
    ):
        if not container.streams.video:
            raise Unreadable("has no video track. Export it again.")
        stream = container.streams.video[0]
        if stream.codec_context is None:
            raise Unreadable("uses a codec that can't be decoded here. Export it as H.264.")
        check_pixels(stream.width, stream.height)
        yield container, stream


class VideoFrames:
    """Frames are counted from the packets, because headers often lie."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_video(path) as (container, stream):
            packets = []
            for packet in container.demux(stream):
                if packet.is_corrupt:
                    raise Unreadable("is cut short or damaged. Copy or export it again.")
                if packet.size and not packet.is_discard:
                    # AVI stores only the order of decoding, so its packets' times can't be sought by.
                    stamp = packet.dts if container.format.name == "avi" else packet.pts
                    packets.append((stamp or 0, packet.duration or 0, packet.is_keyframe))
                    check_length(len(packets))
            if not packets:
                raise Unreadable("has no frames. Export it again.")
            packets.sort()
            self.stamps = [stamp for stamp, _, _ in packets]
            check_length(0, float((self.stamps[-1] - self.stamps[0]) * (stream.time_base or 0)))
            gaps = [later - earlier for earlier, later in pairwise(self.stamps)]
            timed = all(gaps)
            # Muxers often give the last frame no length, or a token one.
            last = max(packets[-1][1], min(gaps, default=1))
            self.durations: list[float] = [*gaps, last] if timed else [1] * len(packets)
            tick = float(stream.time_base or 0) if timed else 1 / float(stream.average_rate or 25)
            self.seconds = np.cumsum([0, *self.durations[:-1]]) * tick  # when each frame appears
            seekable = timed and container.format.name != "avi"
            self.keyframes = [0, *(i for i, (_, _, key) in enumerate(packets) if key and seekable)]
            _check_complete(container, stream, self.stamps[-1] + last, last)

    def read(self, indices: Sequence[int]) -> Iterator[Image.Image]:
        reformatter = VideoReformatter()
        with open_video(self.path) as (container, stream):
            stream.thread_type = "AUTO"
            frames, position = _decode(container, stream), -1
            for index in indices:
                keyframe = self.keyframes[bisect_right(self.keyframes, index) - 1]
                sought = keyframe - position > SEEK_PAST_FRAMES
                if sought:
                    container.seek(self.stamps[keyframe], stream=stream)
                    frames = _decode(container, stream)
                for frame in frames:
                    # A seek lands near its target, so the first frame after it says where that is.
                    position = bisect_right(self.stamps, frame.pts or 0) - 1 if sought else position + 1
                    sought = False
                    if position >= index:
                        break
                if position != index or frame.is_corrupt:
                    raise Unreadable(f"is cut short or damaged near frame {index + 1}. Copy or export it again.")
                yield _as_viewed(frame, stream, reformatter)


def _decode(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """FFmpeg's own VP8 and VP9 decoders drop WebM's transparency; libvpx's keep it."""
    if {name.lower(): value for name, value in stream.metadata.items()}.get("alpha_mode") != "1":
        return container.decode(stream)
    decoder = av.VideoCodecContext.create("libvpx-vp9" if stream.codec_context.name == "vp9" else "libvpx", "r")
    return (frame for packet in container.demux(stream) for frame in decoder.decode(packet))


def _check_complete(container: InputContainer, stream: av.VideoStream, end: int, last: int) -> None:
    """A download that stopped early still plays, and would pass for a painting left unfinished."""
    assert stream.time_base is not None
    if container.format.name.startswith("mov"):
        entries = stream.index_entries
        cut = len(entries) > 0 and entries[-1].pos + entries[-1].size > (container.size or math.inf)
    elif tag := stream.metadata.get("DURATION"):
        promised = sum(float(part) * 60**i for i, part in enumerate(reversed(tag.split(":"))))
        cut = (end + 1.5 * last) * stream.time_base < promised * 0.98
    else:
        cut = False
    if cut:
        raise Unreadable("is cut short: it ends before its header says. Copy or export it again.")


def _as_viewed(frame: av.VideoFrame, stream: av.VideoStream, reformatter: VideoReformatter) -> Image.Image:
    check_pixels(frame.width, frame.height)  # a stream may change its size
    if any(component.is_alpha for component in frame.format.components):
        image = as_viewed(Image.fromarray(reformatter.reformat(frame, format="rgba").to_ndarray()))
    else:
        image = Image.fromarray(reformatter.reformat(frame, format="rgb24").to_ndarray())
    # Scalers leave ratios like 605:606 behind; resampling twice for those would only blur.
    if (ratio := stream.sample_aspect_ratio) and abs(ratio - 1) > 0.02:
        size = (max(1, round(image.width * ratio)), image.height)
        check_pixels(*size)
        image = image.resize(size, Image.Resampling.BICUBIC)
    return image.rotate(frame.rotation, expand=True) if frame.rotation else image
