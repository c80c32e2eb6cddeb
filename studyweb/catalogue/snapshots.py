"""What a dataset's pages show and no request has time for: its scores, a painting's clips, and a filmstrip figure."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.urls import reverse

from analysis import score_report
from analysis.output.figures import Strips, method_colours
from analysis.reports.score_report import SYNTHETIC, painting_report
from footage.clips import FRAME_RATE
from footage.filmstrip import spread_frames
from footage.samples import MOST_SAMPLES
from paintjury.errors import PaintjuryError
from paintjury.folders import zip_files
from paintjury.progress import Progress, part
from studyweb.catalogue.clips import stored_clips
from studyweb.catalogue.models import Dataset, Painting, Process
from studyweb.catalogue.reading import as_footage, method_order, stored_scores
from studyweb.catalogue.work import distances_key
from studyweb.jobs.queueing import Order
from studyweb.jobs.snapshots import Look, Subject, take
from studyweb.storage import StoredMeasurements, read_stored

ARCHIVE, VALUES, FIGURE = "archive.zip", "values.npy", "filmstrips"
PRINTED_PIXELS = 4000  # across a figure: 600 an inch


def scores_subject(dataset: Dataset) -> Subject:
    order = Order("scores", f"Lay out the scores of {dataset.name}", {"dataset": dataset.pk})
    return Subject(order, [dataset.scores, dataset.out_of_date, method_order(dataset)])


def take_scores(dataset: int, progress: Progress) -> None:
    def write(folder: Path) -> dict[str, Any]:
        row = Dataset.objects.get(pk=dataset)
        scores = stored_scores(row)
        assert scores is not None
        report = score_report(scores).recoloured(method_order(row))
        zip_files(report.write, folder / ARCHIVE)
        values = scores.contributions.set_index(["metric", "method", "painting"])["value"]
        axes = [list(values.index.unique(name)) for name in values.index.names]
        np.save(
            folder / VALUES, values.reindex(pd.MultiIndex.from_product(axes)).to_numpy(float).reshape(*map(len, axes))
        )
        shown = replace(report, sections=[section for section in report.sections if not section.filmstrips])
        about = scores.summary.drop_duplicates("metric").set_index("metric")[["label", "better", "decimals"]]
        return {
            "html": shown.body_html(reverse("behind", args=[dataset])),
            "axes": axes,
            "metrics": about.to_dict("index"),
        }

    take(lambda: scores_subject(Dataset.objects.get(pk=dataset)), write)


def painting_values(look: Look, metric: str, method: str) -> dict[str, float]:
    """By painting, what a score is the mean of. Empty if there is no such score."""
    assert look.snapshot is not None
    metrics, methods, paintings = look.page["axes"]
    if metric not in metrics or method not in methods:
        return {}
    values = np.load(io.BytesIO(read_stored(look.snapshot.files[VALUES])))[metrics.index(metric), methods.index(method)]
    return {name: value for name, value in zip(paintings, values.tolist(), strict=True) if not np.isnan(value)}


def viewer_subject(painting: Painting) -> Subject:
    order, dataset = (
        Order("viewer", f"Render {painting.name} for the viewer", {"painting": painting.pk}),
        painting.dataset,
    )
    return Subject(order, [_contents([painting]), method_order(dataset), dataset.scores, dataset.out_of_date])


def take_viewer(painting: int, progress: Progress) -> None:
    def write(folder: Path) -> dict[str, Any]:
        row = Painting.objects.get(pk=painting)
        contents, colours = as_footage(row.dataset, only=row), method_colours(method_order(row.dataset), sort=False)
        target = contents.paintings[row.name]
        image, processes, clips = target.read(), contents.processes_of(target), []
        for done, (name, process) in enumerate(processes.items()):
            (video,) = stored_clips([process], image, MOST_SAMPLES / FRAME_RATE, part(progress, done, len(processes)))
            distances = StoredMeasurements().load(distances_key(row.dataset, target, process))
            curve = [] if distances is None else distances.astype(float).round(4).tolist()
            clips.append({"method": name, "video": video, "colour": colours[name], "distances": curve})
        return {"clips": clips, "scores": _own_scores(row)}

    take(lambda: viewer_subject(Painting.objects.get(pk=painting)), write)


def _own_scores(painting: Painting) -> str:
    """One painting's scores, as HTML."""
    scores = None if painting.dataset.out_of_date else stored_scores(painting.dataset)
    return painting_report(scores, painting.name).body_html() if scores else ""


def figure_subject(paintings: Sequence[int], methods: Sequence[str], frames: int, marked: str) -> Subject:
    arguments = {"paintings": list(paintings), "methods": list(methods), "frames": frames, "marked": marked}
    return Subject(Order("figure", "Draw a filmstrip figure", arguments), _contents(paintings))


def take_figure(paintings: list[int], methods: list[str], frames: int, marked: str, progress: Progress) -> None:
    def write(folder: Path) -> dict[str, Any]:
        from analysis.output.paper import save_figure

        panels, synthetic = [], False
        for done, row in enumerate(Painting.objects.get(pk=pk) for pk in paintings):
            contents = as_footage(row.dataset, only=row)
            target, synthetic = contents.paintings[row.name], synthetic or contents.synthetic
            image, processes = target.read(), contents.processes_of(target)
            side = min(max(image.size), round(PRINTED_PIXELS / frames * max(image.size) / image.width), 1200)
            panels.append(
                {name: spread_frames(processes[name], image, frames, side) for name in methods if name in processes}
            )
            progress((done + 1) / (len(paintings) + 1))
        if not all(panels):
            raise PaintjuryError("None of these methods has a process for one of the paintings. Choose others.")
        figure = Strips(panels, marked, watermark=SYNTHETIC * synthetic)
        save_figure(figure, [folder / f"{FIGURE}.{suffix}" for suffix in ("pdf", "png")])
        return {}

    take(lambda: figure_subject(paintings, methods, frames, marked), write)


def _contents(paintings: Sequence[Painting | int]) -> list[Any]:
    fields = ["painting__still", "painting__medium", "method__name", "file", "reversed", "fit"]
    return list(Process.objects.filter(painting__in=paintings).order_by("painting", "method").values_list(*fields))
