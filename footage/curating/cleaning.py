"""One segment's samples to one clean frame."""

from collections.abc import Callable, Sequence
from itertools import combinations

import cv2
import numpy as np

from footage.curating.survey import changed

SIDE = 160
SAME, OTHER = 7, 12  # of 255: two looks at the same paint, and at something else
MARGIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
HOLE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))

Segmenter = Callable[[np.ndarray], np.ndarray]


def small(image: np.ndarray) -> np.ndarray:
    scale = min(1, SIDE / max(image.shape))
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def temporal_masks(
    samples: Sequence[np.ndarray], later: Sequence[np.ndarray] = (), before: np.ndarray | None = None
) -> np.ndarray:
    """Paint stays and an arm does not. All images are `small`, and `before` is the last clean frame.

    A pixel shows the canvas if it is as `before`, or if it is as it stays: what most of these and the next samples
    agree on to within noise, which an arm that hovers does not hold still enough for. If any `later` sample is as
    `before` again, nothing in between was paint.
    """
    looks = [*samples, *later]
    near = looks[: 2 * len(samples)]
    support = np.zeros((len(near), *near[0].shape[:2]), np.uint8)
    for one, other in combinations(range(len(near)), 2):
        alike = ~changed(near[one], near[other], SAME)
        support[one] += alike
        support[other] += alike
    lasting = np.take_along_axis(np.array(near), support.argmax(axis=0)[None, ..., None], axis=0)[0]
    masks = np.array([changed(sample, lasting, OTHER) for sample in samples])
    if before is not None:
        seen_again = np.logical_or.accumulate([~changed(look, before, SAME) for look in reversed(looks)])[::-1]
        masks = np.array([changed(sample, before, OTHER) for sample in samples]) & (masks | seen_again[: len(samples)])
    return np.array([_solid(mask) for mask in masks])


def _solid(mask: np.ndarray) -> np.ndarray:
    """Without specks or holes, and with a margin for a shadow's soft edge."""
    whole = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    return cv2.dilate(cv2.morphologyEx(whole, cv2.MORPH_CLOSE, HOLE), MARGIN) > 0


def model_masks(samples: Sequence[np.ndarray], looks: Sequence[np.ndarray], segmenter: Segmenter) -> np.ndarray:
    """What the model finds, apart from what never moves in the small `looks`: that is a painted hand."""
    moves = np.any([changed(look, looks[0], OTHER) for look in looks], axis=0)
    found = (cv2.resize(segmenter(sample).astype(np.uint8), moves.shape[::-1]) for sample in samples)
    masks: np.ndarray = np.array([cv2.dilate(mask, MARGIN) > 0 for mask in found]) & moves
    return masks


def masked_median(
    samples: Sequence[np.ndarray], masks: np.ndarray, before: np.ndarray | None
) -> tuple[np.ndarray, float]:
    """With the share that stayed hidden, which comes from `before`."""
    size = samples[0].shape[1::-1]
    masks = np.array([cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST) for mask in masks]) > 0
    hidden = np.asarray(masks.all(axis=0))
    if before is None:
        masks &= ~hidden
    # Masked values become white, and so sort last. This is a sorting network, which is quick on whole images.
    ordered = [sample | mask[..., None] * np.uint8(255) for sample, mask in zip(samples, masks, strict=True)]
    for last in range(1, len(ordered)):
        for at in range(last, 0, -1):
            ordered[at - 1 : at + 1] = cv2.min(ordered[at - 1], ordered[at]), cv2.max(ordered[at - 1], ordered[at])
    count, stack = np.maximum(1, len(samples) - masks.sum(axis=0))[None, ..., None], np.array(ordered)
    low, high = (np.take_along_axis(stack, middle, axis=0)[0] for middle in ((count - 1) // 2, count // 2))
    median = cv2.addWeighted(low, 0.5, high, 0.5, 0)
    return median if before is None else np.where(hidden[..., None], before, median), float(hidden.mean())
