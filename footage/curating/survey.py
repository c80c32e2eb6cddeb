"""A first look at a few hundred small frames: which show the painting's table, and how the camera stood for each."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from footage.timeline import spread
from footage.video import VideoFrames

LOOKS, FEWEST_KEYFRAMES, SIDE = 300, 100, 320
CHANGED, BURNT_OUT = 24, 253  # of 255
CUT_SHARE = 0.5
FEWEST_POINTS, LEAST_MOVE = 12, 0.8


@dataclass(frozen=True)
class Survey:
    """The looks of the main view, all as the first one's camera saw them.

    poses   map the video's pixels at each look to those at the first
    steady  whether the view holds still from each look to the next
    moves   the frames by which the camera had moved
    """

    indices: np.ndarray
    images: np.ndarray
    poses: np.ndarray
    steady: np.ndarray
    moves: list[int]
    scale: float


def survey(video: VideoFrames, first: int, last: int) -> Survey:
    """Keyframes cost one frame's decoding each, so they serve where there are enough."""
    keys = sorted({key for key in video.keyframes if first <= key <= last})
    among = [*keys, last] if len(keys) >= FEWEST_KEYFRAMES else range(first, last + 1)
    indices = sorted({among[place] for place in spread(min(LOOKS, len(among)), len(among))})
    images, scale = [], 1.0
    for image in video.read(indices):
        scale = min(1, SIDE / max(image.size))
        images.append(cv2.resize(np.asarray(image), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    kept = _main_view(images)
    poses, steady = [np.eye(3)], []
    for earlier, later in pairwise(kept):
        step = _camera_step(images[earlier], images[later])
        poses.append(poses[-1] if step is None else poses[-1] @ step)
        steady.append(step is None and later == earlier + 1)
    moves = [indices[look] for look, (was, now) in zip(kept[1:], pairwise(poses), strict=True) if was is not now]
    size, enlarge = images[0].shape[1::-1], np.diag([1 / scale, 1 / scale, 1])
    aligned = [
        cv2.warpAffine(images[look], pose[:2], size, borderMode=cv2.BORDER_REPLICATE)
        for look, pose in zip(kept, poses, strict=True)
    ]
    full = enlarge @ np.array(poses) @ np.linalg.inv(enlarge)
    return Survey(np.array(indices)[kept], np.array(aligned), full, np.array(steady, bool), moves, scale)


def changed(one: np.ndarray, other: np.ndarray, by: int = CHANGED) -> np.ndarray:
    """Where two images differ in any channel."""
    red, green, blue = cv2.split(cv2.absdiff(one, other))
    found: np.ndarray = cv2.max(cv2.max(red, green), blue) > by
    return found


def exposed_like(image: np.ndarray, reference: np.ndarray, where: np.ndarray | None = None) -> np.ndarray:
    """The gain by channel that takes out flicker. A median passes over an arm and new paint; a mean refines it."""
    ours, theirs = (each.reshape(-1, 3) if where is None else each[where] for each in (image, reference))
    ours, theirs = (each[:: max(1, len(each) // 4000)] + 1.0 for each in (ours, theirs))
    same = np.abs(ours * np.median(theirs / ours, axis=0) - theirs).max(axis=1) < CHANGED / 3
    gain: np.ndarray = ((1 + theirs[same].sum(axis=0)) / (1 + ours[same].sum(axis=0))).clip(0.75, 1.33)
    return gain


def gained(image: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """What was burnt out lies somewhere between its dimmed value and white."""
    levels = np.arange(256)[:, None] * gain
    levels[BURNT_OUT:] = np.maximum(levels[BURNT_OUT:], (levels[BURNT_OUT:] + 255) / 2)
    return cv2.LUT(image, levels.round().clip(0, 255).astype(np.uint8)[:, None])


def _main_view(images: list[np.ndarray]) -> list[int]:
    """The shots between cuts are chained where one takes up what an earlier one showed. The longest chain is it."""
    shots = [[0]]
    for look in range(1, len(images)):
        if _alike(images[look - 1], images[look]):
            shots[-1].append(look)
        else:
            shots.append([look])
    chains: list[list[int]] = []
    for shot in shots:
        longest_first = sorted(chains, key=len, reverse=True)[:3]
        if chain := next((each for each in longest_first if _alike(images[each[-1]], images[shot[0]])), None):
            chain += shot
        else:
            chains.append(shot)
    return max(chains, key=len)


def _alike(earlier: np.ndarray, later: np.ndarray) -> bool:
    if changed(earlier, gained(later, exposed_like(later, earlier))).mean() < CUT_SHARE:
        return True
    if (step := _camera_step(earlier, later)) is None:
        return False
    back = cv2.warpAffine(later, step[:2], later.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return bool(changed(earlier, gained(back, exposed_like(back, earlier))).mean() < CUT_SHARE)


def _camera_step(earlier: np.ndarray, later: np.ndarray) -> np.ndarray | None:
    """What maps `later` onto `earlier`, if the camera moved: most points then move as one, and few stay."""
    before, after = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (earlier, later))
    points = cv2.goodFeaturesToTrack(before, 200, 0.005, 8)
    if points is None or len(points) < FEWEST_POINTS:
        return None
    after = cv2.convertScaleAbs(after, alpha=float(np.median((before[::4, ::4] + 1.0) / (after[::4, ::4] + 1.0))))
    moved = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), maxLevel=4)[0]
    step, agreeing = cv2.estimateAffinePartial2D(moved, points, ransacReprojThreshold=1)
    stayed = (np.linalg.norm(moved - points, axis=-1) < LEAST_MOVE / 2).sum()
    if step is None or agreeing.sum() < max(FEWEST_POINTS, len(points) / 3, 3 * stayed):
        return None
    shift = np.linalg.norm(cv2.transform(points, step) - points, axis=-1).mean()
    return np.vstack([step, [0, 0, 1]]) if shift > LEAST_MOVE else None
