"""The whole curation. It holds four segments' samples at a time, however long the video is."""

import json
import secrets
import shutil
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from footage.curating import cleaning, locating
from footage.curating.settings import NO_MASKS, Curation
from footage.curating.sheet import clock, write_sheet
from footage.curating.survey import Survey, exposed_like, gained, survey
from footage.media import Media, Unreadable
from footage.timeline import spread
from footage.video import VideoFrames
from paintjury import __version__
from paintjury.errors import PaintjuryError, listing
from paintjury.progress import Progress, silent

# In a folder of their own, since a truth's folder may hold no other image.
SHEET, GRID, RECORD = "review/contact-sheet.jpg", "review/grid.jpg", "review/record.json"
FEWEST_LOOKS, CLEAN_LOOKS, LONGEST_SIDE = 5, 15, 1280
SEGMENTS_AHEAD, RIM, LEAST_SECONDS = 2, 2, 4
MOST_HIDDEN, MOST_ELSEWHERE, LEAST_DESK = 0.1, 0.15, 0.1


@dataclass(frozen=True)
class Curated:
    """`times` are the frames' seconds in the video, and `hidden` their shares that came from the one before."""

    video: str
    digest: str
    masks: str
    samples: int
    corners: list[list[float]]
    size: tuple[int, int]
    times: list[float]
    hidden: list[float]
    warnings: list[str]
    version: str = __version__

    def lines(self) -> list[str]:
        span = f"{clock(self.times[0])} to {clock(self.times[-1])}"
        return [
            f"{len(self.times)} frames of {self.size[0]}x{self.size[1]}, from {span}. Masks: {self.masks}.",
            *self.warnings,
        ]


def curate_video(
    path: Path, out: Path, settings: Curation, segmenter: cleaning.Segmenter | None = None, progress: Progress = silent
) -> Curated:
    """`out` gets the numbered frames only once all are made. `segmenter` is the model that `settings.masks` names."""
    check_places(path, out)
    out = out.resolve()
    media, work = Media(path), out.with_name(f".{secrets.token_hex(8)}")
    with media.reading():
        video = VideoFrames(path)
        curator = _Curator(video, settings, out)
    try:
        work.mkdir(parents=True)
        tiles, hidden = [], []
        for number, (frame, share) in enumerate(curator.frames(media, segmenter), 1):
            Image.fromarray(frame).save(work / f"{number:03}.png", compress_level=3)
            tiles.append(cleaning.small(frame))
            hidden.append(round(share, 4))
            progress(number / settings.frames)
        warnings = curator.warnings
        if covered := [number for number, share in enumerate(hidden, 1) if share > MOST_HIDDEN]:
            warnings.append(f"Over {MOST_HIDDEN:.0%} of the canvas stayed hidden in the frames {listing(covered)}.")
        times = video.seconds[curator.middles].round(2).tolist()
        corners = curator.corners.astype(float).round(1).tolist()
        result = Curated(
            path.name, media.digest, settings.masks, settings.samples, corners, curator.size, times, hidden, warnings
        )
        labelled = [(f"{n} at {clock(at)}", tile) for n, (at, tile) in enumerate(zip(times, tiles, strict=True), 1)]
        write_sheet(curator.views, curator.corners, labelled, result.lines(), work / SHEET)
        (work / RECORD).write_text(json.dumps(asdict(result), indent=1))
        check_places(path, out)
        shutil.rmtree(out, ignore_errors=True)
        work.rename(out)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    return result


def check_places(path: Path, out: Path) -> None:
    """An earlier curation's own files may be replaced, and nothing else."""
    if not path.is_file():
        raise PaintjuryError(
            f"{path}: is not a file on this machine. Download the video first, if you have the right to."
        )
    held = (
        {str(file.relative_to(out)) for file in out.rglob("*") if file.name != ".DS_Store" and not file.is_dir()}
        if out.is_dir()
        else set()
    )
    ours = {SHEET, GRID, RECORD, *(f"{number:03}.png" for number in range(1, 1001) if RECORD in held)}
    if out.is_file() or held - ours or out.resolve() == Path.cwd():
        raise PaintjuryError(
            f"{out}: holds other things than a curation, or is the current folder. Give another --out."
        )


def _outer_corners(width: int, height: int) -> np.ndarray:
    """Of an image, whose pixels' centres are at whole numbers."""
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5


class _Curator:
    def __init__(self, video: VideoFrames, settings: Curation, out: Path) -> None:
        self.video, self.settings, seconds = video, settings, video.seconds
        first, last = np.searchsorted(seconds, [settings.start or 0, settings.end or np.inf]).tolist()
        if last - first < settings.frames:
            raise Unreadable(
                f"has {max(0, last - first)} frames to choose from; it lasts {clock(seconds[-1])}. Lower --frames."
            )
        self.looks = looks = survey(video, first, last - 1)
        if len(looks.indices) < FEWEST_LOOKS:
            raise Unreadable(
                "has no steady view of a canvas: the camera keeps moving or cutting. Give --start and --end."
            )
        self.warnings = self._camera_warnings(looks, last - first)
        few = min(CLEAN_LOOKS, max(FEWEST_LOOKS, len(looks.indices) // 20))
        self.views = [self._clean_view(part) for part in (looks.indices[:few], looks.indices[-few:])]
        self.corners = self._corners(out)
        self.size, self.rectifying = self._rectify()
        outline = cv2.fillConvexPoly(
            np.zeros(looks.images.shape[1:3], np.uint8), (self.corners * looks.scale).astype(np.int32), 1
        )
        self.desk, self.usual = (
            cv2.dilate(outline, np.ones((7, 7), np.uint8)) == 0,
            np.median(looks.images[::5], axis=0),
        )
        self.segments, self.middles = self._segments()

    def frames(self, media: Media, segmenter: cleaning.Segmenter | None) -> Iterator[tuple[np.ndarray, float]]:
        clean, coming = self._rectified(self.views[0], np.eye(3)), self._samples(media)
        window = deque(islice(coming, SEGMENTS_AHEAD + 1))
        while window:
            samples = window.popleft()
            now, then = ([cleaning.small(sample) for sample in each] for each in (samples, chain(*window)))
            window.extend(islice(coming, 1))
            masks = np.zeros((len(now), *now[0].shape[:2]), bool)
            if self.settings.masks != NO_MASKS:  # a model finds no shadow, so this always has its say
                masks |= cleaning.temporal_masks(now, then, cleaning.small(clean))
            if segmenter:
                masks |= cleaning.model_masks(samples, [*now, *then], segmenter)
            clean, hidden = cleaning.masked_median(samples, masks, clean)
            yield clean, hidden

    def _camera_warnings(self, looks: Survey, length: int) -> list[str]:
        seconds, warnings = self.video.seconds, []
        if looks.moves:
            times = listing([clock(seconds[index]) for index in looks.moves])
            warnings.append(f"The camera moved at about {times}. That was made up for; check the frames after it.")
        if (elsewhere := 1 - np.diff(looks.indices)[looks.steady].sum() / length) > MOST_ELSEWHERE:
            used = f"{clock(seconds[looks.indices[0]])} to {clock(seconds[looks.indices[-1]])}"
            warnings.append(
                f"For {elsewhere:.0%} of the video the camera moved or showed another view. Only the main view, "
                f"within {used}, was used: check that the frames run from blank to finished."
            )
        return warnings

    def _pose(self, index: int) -> np.ndarray:
        pose: np.ndarray = self.looks.poses[np.searchsorted(self.looks.indices, index, side="right") - 1]
        return pose

    def _clean_view(self, indices: np.ndarray) -> np.ndarray:
        """The whole view at full size, without the arm."""
        images = [
            cv2.warpAffine(np.asarray(image), self._pose(index)[:2], image.size, borderMode=cv2.BORDER_REPLICATE)
            for index, image in zip(indices, self.video.read(indices.tolist()), strict=True)
        ]
        images = [gained(image, exposed_like(image, images[0])) for image in images]
        return cleaning.masked_median(images, cleaning.temporal_masks([*map(cleaning.small, images)]), None)[0]

    def _corners(self, out: Path) -> np.ndarray:
        height, width = self.views[0].shape[:2]
        if given := self.settings.corners:
            corners = np.array(given, np.float32).reshape(4, 2)
            within = (np.abs(corners / (width, height) - 0.5) < 1).all()
            if not (within and cv2.isContourConvex(corners) and cv2.contourArea(corners, oriented=True) > 400):
                raise Unreadable(f"is {width}x{height}, and --corners must go clockwise round a canvas in it.")
            return corners
        if not self.settings.whole:
            if (found := locating.find_canvas(*self.views)) is not None:
                return found
            if not locating.fills_the_view(*self.looks.images[[0, -1]]):
                write_sheet(
                    self.views, None, [], ["The canvas was not found. Read its corners from the grid."], out / GRID
                )
                raise Unreadable(
                    f"the canvas was not found. Read its corners from {out / GRID} and give --corners, or --whole."
                )
            self.warnings.append("No canvas edge was found, and paint reaches every side, so the whole view was used.")
        return _outer_corners(width, height)

    def _rectify(self) -> tuple[tuple[int, int], np.ndarray]:
        """The frames' size, which keeps the canvas's number of pixels, and what maps the first view to them."""
        corners = self.corners.astype(np.float32)
        aspect = self.settings.aspect or locating.true_aspect(corners, self.views[0].shape[1::-1])
        sides = np.sqrt(cv2.contourArea(corners) * np.array([aspect, 1 / aspect]))
        width, height = (max(16, round(side)) for side in sides * min(1, LONGEST_SIDE / sides.max()))
        return (width, height), cv2.getPerspectiveTransform(corners, _outer_corners(width, height))

    def _gain(self, small_view: np.ndarray) -> np.ndarray:
        """By the desk, which stays as it is. Without one, flicker is left to the median."""
        return exposed_like(small_view, self.usual, self.desk) if self.desk.mean() > LEAST_DESK else np.ones(3)

    def _segments(self) -> tuple[list[list[int]], list[int]]:
        """Each segment's samples, and its middle. The first and last lie about the start and the end of painting."""
        looks, settings = self.looks, self.settings
        shrink = np.diag([*[cleaning.SIDE / max(self.size)] * 2, 1])
        to_canvas = shrink @ self.rectifying @ np.diag([1 / looks.scale, 1 / looks.scale, 1])
        size = tuple(max(1, round(side * shrink[0, 0])) for side in self.size)
        canvases = [cv2.warpPerspective(gained(image, self._gain(image)), to_canvas, size) for image in looks.images]
        if not (span := locating.painted_between(np.array(canvases))):
            raise Unreadable("shows nothing being painted on the canvas. Check the video, or give --corners.")
        steady = [np.arange(a, b) for (a, b), held in zip(pairwise(looks.indices), looks.steady, strict=True) if held]
        usable = np.concatenate([*steady, looks.indices[-1:]])
        ends = [0 if settings.start is not None else span[0], -1 if settings.end else span[1]]
        first, last = np.searchsorted(usable, looks.indices[ends]).clip(0, len(usable) - 1)
        if last - first + 1 < settings.frames:
            raise Unreadable(f"shows painting, with a still camera, in only {last - first + 1} frames. Lower --frames.")
        middles, length = np.linspace(first, last, settings.frames), (last - first) / (settings.frames - 1)
        starts, ends_at = middles - length / 2, middles + length / 2
        # The first frame has no paint and the last has it all, but each needs a few seconds for the arm to move.
        least = min(length / 2, LEAST_SECONDS * len(self.video.seconds) / max(1, self.video.seconds[-1]))
        ends_at[0], starts[-1] = max(first, least), min(last, len(usable) - 1 - least)
        starts, ends_at = starts.clip(0), ends_at.clip(max=len(usable) - 1)
        shares = (np.arange(settings.samples) + 0.5) / settings.samples
        places = np.rint(starts[:, None] + shares * (ends_at - starts)[:, None]).astype(int)
        segments = [sorted({*usable[each].tolist()}) for each in places]
        return segments, usable[[first + step for step in spread(settings.frames, last - first + 1)]].tolist()

    def _rectified(self, view: np.ndarray, pose: np.ndarray) -> np.ndarray:
        """The canvas alone, at the usual exposure."""
        edge = cv2.BORDER_REPLICATE
        look = cv2.warpAffine(view, self.looks.scale * pose[:2], self.desk.shape[::-1], borderMode=edge)
        canvas = cv2.warpPerspective(view, self.rectifying @ pose, self.size, None, cv2.INTER_CUBIC, edge)
        if self.desk.any():  # the outermost pixels are blurred with the desk
            canvas = cv2.copyMakeBorder(canvas[RIM:-RIM, RIM:-RIM], RIM, RIM, RIM, RIM, edge)
        return gained(canvas, self._gain(look))

    def _samples(self, media: Media) -> Iterator[list[np.ndarray]]:
        """Short segments may share a frame."""
        wanted = sorted({index for segment in self.segments for index in segment})
        decoded, kept = zip(wanted, self.video.read(wanted), strict=True), dict[int, np.ndarray]()
        for segment in self.segments:
            kept = {index: kept[index] for index in segment if index in kept}
            with media.reading():
                for index, image in islice(decoded, len(segment) - len(kept)):
                    kept[index] = self._rectified(np.asarray(image), self._pose(index))
            yield [kept[index] for index in segment]
