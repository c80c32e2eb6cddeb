"""Curation's error on simulated tutorials of known processes, and its speed and memory on a long one.

python -m benchmarks.curating error [--paintings FOLDER] [--truth VIDEO] [--seed N]
python -m benchmarks.curating speed
"""

import argparse
import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks.scoring import PAINTJURY
from benchmarks.tutorials import Tutorial
from footage import Media, Process, open_dataset
from footage.curating.curate import Curated, curate_video
from footage.curating.settings import Curation
from footage.video import VideoFrames
from generation.scenes import SCENES, paint_scene
from generation.strokes import Strokes
from paintjury.progress import silent


def rectified(video: Path, result: Curated, corners: object) -> list[np.ndarray]:
    """The video's own frames at the result's times."""
    frames, (width, height) = VideoFrames(video), result.size
    edges = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5
    flat = cv2.getPerspectiveTransform(np.array(corners, np.float32), edges)
    images = frames.read(np.searchsorted(frames.seconds, np.array(result.times) - 0.01).tolist())
    return [cv2.warpPerspective(np.asarray(image), flat, result.size, flags=cv2.INTER_CUBIC) for image in images]


def curated(video: Path, **settings: object) -> tuple[list[np.ndarray], Curated]:
    result = curate_video(video, out := video.with_suffix(""), Curation(**settings))
    return [np.asarray(Image.open(file)) for file in sorted(out.glob("*.png"))], result


def errors(tutorial: Tutorial, folder: Path, **settings: object) -> tuple[dict[str, np.ndarray], Curated]:
    """Each way's mean difference, of 255: from a clean take of the same process, and from the process itself.

    The second includes what the camera and the codec lose. The baselines get our corners and times, and the median
    our exposure too.
    """
    video = tutorial.write(folder / "tutorial.mp4")
    ours, result = curated(video, **settings)
    ways = {"plain": rectified(video, result, result.corners), "median": curated(video, masks="none", **settings)[0]}
    take = rectified(replace(tutorial, clean=True).write(folder / "clean.mp4"), result, tutorial.corners)
    known = [
        cv2.resize(tutorial.frames[tutorial.stage(at)], result.size, interpolation=cv2.INTER_AREA)
        for at in result.times
    ]
    found = {
        way: np.array(
            [
                np.mean([cv2.absdiff(*pair).mean() for pair in zip(frames, truth, strict=True)])
                for truth in (take, known)
            ]
        )
        for way, frames in (ways | {"ours": ours, "clean take": take}).items()
    }
    return found, result


def error(folder: Path, given: argparse.Namespace) -> None:
    processes = {name: paint_scene(name, 300) for name in SCENES}
    for id, painting in open_dataset(given.paintings).paintings.items() if given.paintings else ():
        processes[id] = Strokes(frames=300).paint(painting.read(), silent)
    if given.truth:
        processes[given.truth.stem] = [frame for _, frame in Process(Media(given.truth)).sample(300)]
    for seed, (name, process) in enumerate(processes.items(), given.seed):
        tutorial = Tutorial(process, 300, rate=5, drawn=5, seed=seed)
        found, result = errors(tutorial, folder)
        corners = np.linalg.norm(result.corners - tutorial.corners, axis=1).max()
        early, late = (result.times[0] - tutorial.span[0], result.times[-1] - tutorial.span[1])
        print(
            f"{name[:22]:22}",
            *(f"{way} {a:.2f} ({b:.2f})" for way, (a, b) in found.items()),
            "of plain {:.2f} ({:.2f});".format(*found["ours"] / found["plain"]),
            f"corners {corners:.1f} px, shape {result.size[0] / result.size[1] / tutorial.aspect - 1:+.1%},",
            f"start {early:+.0f} s, end {late:+.0f} s",
            flush=True,
        )


def speed(folder: Path, given: argparse.Namespace) -> None:
    for minutes in (4, 40):
        video = Tutorial(paint_scene(next(iter(SCENES)), 300), 60 * minutes, rate=30, drawn=5).write(
            folder / "long.mp4"
        )
        began = time.perf_counter()
        process = subprocess.Popen([*PAINTJURY, "curate", video, "--out", folder / "out"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        print(
            f"{minutes} min of 480p at 30 a second: {time.perf_counter() - began:.0f} s, "
            f"{usage.ru_maxrss / 1024:.0f} MB, exit {status}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["error", "speed"])
    parser.add_argument("--paintings", type=Path, help="each is painted by the strokes control")
    parser.add_argument("--truth", type=Path, help="a real process")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        {"error": error, "speed": speed}[arguments.what](Path(scratch), arguments)
