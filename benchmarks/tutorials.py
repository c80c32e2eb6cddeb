"""Simulated tutorial videos, composited from a known process."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

INTRO, IDLE, OUTRO = 0.06, 0.04, 0.04  # shares of the video
CUTAWAY = (0.5, 0.53)


@dataclass
class Tutorial:
    """An intro that shows the finished painting, a desk with a palette, a tilted canvas, flicker, and a cutaway.

    An arm with a brush and a shadow works where the paint changes, and is away a fifth of the time. The camera is
    knocked at `knock`, a share of the video. A picture is drawn `drawn` times a second, and held between.
    A `clean` take has no arm and no flicker.
    """

    process: Sequence[Image.Image]
    seconds: float = 120
    size: tuple[int, int] = (854, 480)
    rate: int = 10
    drawn: int = 10
    seed: int = 0
    knock: float | None = None
    clean: bool = False

    def __post_init__(self) -> None:
        self.chance, (width, height) = random.Random(self.seed), self.size
        rng, uniform = np.random.default_rng(self.seed), self.chance.uniform
        self.aspect = self.process[0].width / self.process[0].height
        flat = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (self.aspect, 1, 0)
        turned = flat @ cv2.Rodrigues(np.array([uniform(-0.45, -0.2), uniform(-0.25, 0.25), uniform(-0.06, 0.06)]))[0].T
        lens = uniform(0.8, 1.4) * width
        distance = lens / min(0.37 * height, 0.31 * width / self.aspect)
        self.corners = (lens * turned[:, :2] / (turned[:, 2:] + distance) + np.array(self.size) / 2).astype(np.float32)
        self.inner = (round(0.75 * height * self.aspect), round(0.75 * height))
        self.frames = [np.asarray(frame.resize(self.inner, Image.Resampling.BICUBIC)) for frame in self.process]
        edges = np.array([(0, 0), (self.inner[0], 0), self.inner, (0, self.inner[1])], np.float32) - 0.5
        self.onto_desk = cv2.getPerspectiveTransform(edges, self.corners)
        grain = cv2.resize(rng.normal(0, 9, (height // 5, 14)), self.size, interpolation=cv2.INTER_CUBIC)[..., None]
        self.desk = (
            (np.array([uniform(90, 160), uniform(70, 110), uniform(50, 90)]) + grain).clip(0, 255).astype(np.uint8)
        )
        for _ in range(16):
            at = (int(width * (self.chance.choice([0.02, 0.9]) + uniform(0, 0.08))), int(uniform(0, height)))
            cv2.circle(self.desk, at, height // 30, [int(value) for value in rng.integers(0, 255, 3)], -1)
        self.cloth = cv2.resize(
            rng.normal(1, 0.09, (24, 32)).astype(np.float32), self.size, interpolation=cv2.INTER_CUBIC
        )
        self.skin, self.sleeve = (
            (uniform(150, 225), uniform(110, 165), uniform(85, 135)),
            rng.uniform(30, 170, 3).tolist(),
        )
        self.face = cv2.resize(rng.integers(0, 255, (5, 8, 3), np.uint8), self.size, interpolation=cv2.INTER_CUBIC)
        self.span = ((INTRO + IDLE) * self.seconds, (1 - OUTRO - IDLE) * self.seconds)

    def stage(self, time: float) -> int:
        return round(float(np.interp(time, self.span, (0, len(self.frames) - 1))))

    def write(self, path: Path) -> Path:
        with av.open(path, "w") as container:
            options = {"crf": "23", "preset": "veryfast", "g": str(5 * self.rate)}
            stream = container.add_stream("libx264", rate=self.rate, options=options)
            (stream.width, stream.height), stream.pix_fmt = self.size, "yuv420p"
            self.shown, self.target, self.until = None, None, 0
            for tick in range(round(self.seconds * self.rate)):
                if tick % (self.rate // self.drawn) == 0:
                    frame = av.VideoFrame.from_ndarray(self.picture(tick / self.rate), "rgb24").reformat(
                        format="yuv420p"
                    )
                frame.pts = tick
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    def picture(self, time: float) -> np.ndarray:
        share, (width, height) = time / self.seconds, self.size
        if share < INTRO / 2:
            return cv2.resize(self.frames[-1], self.size)
        if share < INTRO or share > 1 - OUTRO or CUTAWAY[0] < share < CUTAWAY[1]:
            return np.roll(self.face, round(20 * np.sin(time)), axis=1)
        if (stage := self.stage(time)) != self.shown:
            self.shown, self.table = stage, self.desk.copy()
            cv2.warpPerspective(
                self.frames[stage], self.onto_desk, self.size, self.table, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT
            )
        if time >= self.until:
            self.until, self.target = time + self.chance.uniform(0.5, 1.5) * self.seconds / 150, self._next_place(stage)
        if self.clean:
            return self.table
        view = self.table
        if self.target is not None and self.span[0] < time < self.span[1]:
            view = self._with_arm(self.target + np.array([self.chance.gauss(0, 0.012 * height) for _ in "xy"]))
        if self.knock and share > self.knock:
            shift = np.array([(1, 0, 0.03 * width), (0, 1, -0.02 * height)], np.float32)
            view = cv2.warpAffine(view, shift, self.size, borderMode=cv2.BORDER_REFLECT)
        return cv2.convertScaleAbs(view, alpha=1 + 0.03 * np.sin(time * 1.7) + self.chance.gauss(0, 0.015))

    def _next_place(self, stage: int) -> np.ndarray | None:
        if self.chance.random() < 0.2:
            return None
        ahead = self.frames[min(stage + 2, len(self.frames) - 1)]
        rows, columns = np.nonzero(cv2.absdiff(self.frames[stage], ahead).max(axis=2) > 12)
        pick = self.chance.randrange(len(rows)) if len(rows) else None
        point = (columns[pick], rows[pick]) if pick is not None else np.array(self.inner) / 2
        return cv2.perspectiveTransform(np.array([[point]], np.float32), self.onto_desk)[0, 0]

    def _with_arm(self, tip: np.ndarray) -> np.ndarray:
        unit, shoulder = self.size[1], np.array(self.size) * (0.8, 1.3)
        along = (shoulder - tip) / np.linalg.norm(shoulder - tip)
        hand, wrist = tip + 0.14 * unit * along + (0.04 * unit, 0), tip + 0.3 * unit * along + (0.04 * unit, 0)
        layer = np.zeros_like(self.desk)
        strokes = [(tip, hand + unit * np.array((0.1, -0.1)), 0.012, (90, 50, 20)), (hand, wrist, 0.15, self.skin)]
        for start, end, thickness, colour in [*strokes, (wrist, shoulder, 0.19, self.sleeve)]:
            cv2.line(layer, np.int32(start), np.int32(end), colour, max(1, round(thickness * unit)))
        covered = cv2.cvtColor(layer, cv2.COLOR_RGB2GRAY) > 0
        shadow = np.roll(covered, (round(0.04 * unit), -round(0.07 * unit)), (0, 1)).astype(np.float32)
        light = np.where(
            covered, np.roll(self.cloth, np.int32(tip[::-1]), (0, 1)), 1 - 0.35 * cv2.blur(shadow, (unit // 20,) * 2)
        )
        view = cv2.copyTo(layer, covered.astype(np.uint8), self.table.copy())
        return cv2.multiply(view, cv2.merge([light] * 3), dtype=cv2.CV_8U)
