"""Where the canvas is, what shape it really has, and when it is painted on."""

from collections.abc import Iterator
from itertools import chain

import cv2
import numpy as np

from footage.curating.survey import changed, exposed_like, gained

LEAST_AREA, MOST_AREA, LEAST_PAINT_WITHIN = 0.04, 0.92, 0.6
LEAST_CHANGE, SMOOTHED = 0.002, 5


def find_canvas(blank: np.ndarray, finished: np.ndarray) -> np.ndarray | None:
    """The smallest four-sided outline, in either clean view, that holds about as much of the new paint as any."""
    paint = changed(blank, gained(finished, exposed_like(finished, blank)))
    found = []
    for corners, image in ((each, view) for view in (blank, finished) for each in _quadrilaterals(view)):
        inside = cv2.fillConvexPoly(np.zeros(paint.shape, np.uint8), corners.astype(np.int32), 1) > 0
        found.append(((paint & inside).sum() / max(1, paint.sum()), cv2.contourArea(corners), corners, image))
    most = max((each[0] for each in found), default=0)
    if most < LEAST_PAINT_WITHIN:
        return None
    best = [each for each in found if each[0] >= most - 0.02]
    alike = [each for each in best if each[1] <= 1.03 * min(area for _, area, *_ in best)]
    sharp: np.ndarray = np.median([_sharpened(_clockwise(corners), image) for *_, corners, image in alike], axis=0)
    return sharp


def fills_the_view(blank: np.ndarray, finished: np.ndarray) -> bool:
    """Whether paint reaches all four edges, as in a recording of a screen."""
    paint = changed(blank, finished)
    rim = max(2, min(paint.shape) // 40)
    return all(edge.mean() > 0.2 for edge in (paint[:rim], paint[-rim:], paint[:, :rim], paint[:, -rim:]))


def true_aspect(corners: np.ndarray, size: tuple[int, int]) -> float:
    """Width over height, through the lens that best makes it a rectangle. A usual lens settles a tie."""
    unit = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    centred = (corners - np.array(size) / 2) / max(size)
    sides = cv2.getPerspectiveTransform(unit, centred.astype(np.float32))[:, :2]
    lenses = np.geomspace(0.5, 4, 200)
    across, down = np.moveaxis(sides / np.column_stack([lenses, lenses, np.ones_like(lenses)])[..., None], -1, 0)
    widths, heights = np.linalg.norm(across, axis=1), np.linalg.norm(down, axis=1)
    best = np.argmin(((across * down).sum(axis=1) / (widths * heights)) ** 2 + 1e-4 * np.log(lenses) ** 2)
    return float(widths[best] / heights[best])


def painted_between(canvases: np.ndarray) -> tuple[int, int] | None:
    """The last look before any lasting paint, and the first after all of it. An arm only ever adds differences."""
    count = min(SMOOTHED, max(1, len(canvases) // 20))
    blank, finished = (np.median(part, axis=0).astype(np.uint8) for part in (canvases[:count], canvases[-count:]))
    if changed(blank, finished).mean() < 2 * LEAST_CHANGE:
        return None
    as_blank, as_finished = (
        np.flatnonzero([changed(canvas, end).mean() < LEAST_CHANGE for canvas in canvases]) for end in (blank, finished)
    )
    first, last = max(as_blank, default=0), min(as_finished, default=len(canvases) - 1)
    return (int(first), int(last)) if first < last else None


def _quadrilaterals(image: np.ndarray) -> Iterator[np.ndarray]:
    """A canvas may be lighter or darker than its ground in any colour, or only edged."""
    smooth = cv2.GaussianBlur(image, (3, 3), 0)
    edges = cv2.morphologyEx(cv2.Canny(smooth, 15, 45), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    levels = ((channel > level).astype(np.uint8) for channel in cv2.split(smooth) for level in range(30, 250, 12))
    for mask in chain([edges], levels):
        for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            if not LEAST_AREA < (area := cv2.contourArea(contour) / edges.size) < MOST_AREA:
                continue
            hull = cv2.convexHull(contour)
            corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True)
            inside = (np.minimum(corners, np.array(edges.shape[::-1]) - 1 - corners).min(axis=-1) > 2).any()
            if inside and len(corners) == 4 and abs(area * edges.size / cv2.contourArea(corners) - 1) < 0.06:
                yield corners[:, 0].astype(np.float32)


def _clockwise(corners: np.ndarray) -> np.ndarray:
    offsets = corners - corners.mean(axis=0)
    ordered: np.ndarray = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    return np.roll(ordered, -ordered.sum(axis=1).argmin(), axis=0)


def _sharpened(corners: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Where lines through the four sides' sharpest edges meet, to a fraction of a pixel."""
    lines, offsets = [], np.arange(-6, 7) * max(1, max(image.shape) // 900)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        normal = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
        points = start + np.linspace(0.1, 0.9, 40)[:, None] * (end - start)
        across = (points[:, None] + offsets[:, None] * normal).astype(np.float32)
        profiles = cv2.remap(image, across[..., 0], across[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        steps = (np.diff(profiles.astype(float), axis=1) ** 2).sum(axis=2) ** 2 + 1e-9
        edge = points + (steps @ (offsets[1:] + offsets[:-1]) / 2 / steps.sum(axis=1))[:, None] * normal
        dx, dy, x, y = cv2.fitLine(edge.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01).ravel()
        lines.append(np.cross(np.array((x, y, 1)), np.array((x + dx, y + dy, 1))))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    sharp: np.ndarray = meetings[:, :2] / meetings[:, 2:]
    return sharp
