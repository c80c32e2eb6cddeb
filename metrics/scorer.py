"""Scoring, for commands, jobs, notebooks and training loops alike."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from footage import Dataset, Painting, as_process, assemble_dataset, open_dataset
from footage.records import stale_notes
from metrics.catalogue import METRICS, Metric, choose_metrics
from metrics.comparable import comparable_part
from metrics.context import describe_methods, extreme_paintings, filmstrips
from metrics.measuring import Measurer
from metrics.needs import needs_of
from metrics.protocol import ROLES, Protocol, load_protocol
from metrics.scores import Scores
from metrics.store import Cache, Store
from metrics.summary import SUMMARY_COLUMNS, NotMeasured, Summarizer
from paintjury.errors import PaintjuryError, listing
from paintjury.extras import require_extra
from paintjury.progress import Progress, silent

NO_MEDIUM = "(none)"
LIBRARIES = ("torch", "torchvision", "lpips", "torchmetrics", "torch_fidelity", "transformers")


class Scorer:
    """Scores under one protocol. With `metrics` unset, it gives all that a dataset allows."""

    def __init__(
        self,
        protocol: str | Path | Protocol = "standard",
        metrics: Iterable[str] | str | None = None,
        *,
        fast: bool = False,
        device: str | None = None,
        store: Store | None = None,
    ) -> None:
        self.protocol = load_protocol(protocol, fast)
        self.chosen = None if metrics is None else choose_metrics(metrics)
        if device is not None and not re.fullmatch(r"cpu|cuda(:\d+)?", device := str(device)):
            raise PaintjuryError(f"{device}: is not a device. Give cpu, cuda or cuda:N.")
        require_extra("metrics", "Scoring", LIBRARIES)
        self._measurer = Measurer(self.protocol, device, store or Cache())

    def score(self, dataset: Dataset | Path | str, progress: Progress = silent, with_trained: bool = False) -> Scores:
        """Compare the methods on the paintings that they all have, and that none was trained on."""
        dataset = comparable_part(dataset if isinstance(dataset, Dataset) else open_dataset(dataset), with_trained)
        wanted = self._wanted(dataset)
        if needing := [metric.name for metric in self.chosen or [] if metric not in wanted]:
            raise PaintjuryError(
                f"{dataset.name}: {listing(needing)} can't be scored without the artist's process. "
                "Put it in truth/, or choose from the final_ metrics."
            )
        try:
            return self._summarize(dataset, wanted, measured=False)
        except NotMeasured:
            self.measure(dataset, progress)
        scores = self._summarize(dataset, wanted, measured=True)
        if isinstance(store := self._measurer.store, Cache):
            store.trim_now_and_then()
        return scores

    def score_process(self, process: Any, truth: Any = None, painting: Any = None) -> dict[str, float]:
        """One process's scores by metric. Each argument is a path or a uint8 array, as for `footage.as_process`."""
        if truth is None and (needing := [metric.name for metric in self.chosen or [] if metric.needs_truth]):
            raise PaintjuryError(f"{listing(needing)} can't be scored without the artist's process. Pass it as truth.")
        truths = {} if truth is None else {"painting": as_process(truth, "truth")}
        paintings = {} if painting is None else {"painting": painting}
        scores = self.score(assemble_dataset({"process": {"painting": as_process(process)}}, truths, paintings))
        if scores.unavailable:
            raise PaintjuryError(f"{' '.join(dict.fromkeys(scores.unavailable.values()))} Or choose other metrics.")
        return dict(zip(scores.summary["metric"], scores.summary["value"], strict=True))

    def measure(self, dataset: Dataset, progress: Progress = silent) -> None:
        """Run the networks for whatever the store lacks. Workers share a dataset by taking a painting each."""
        self._measurer.measure(dataset, self._wanted(dataset), progress)

    def distances(self, dataset: Dataset, painting: Painting) -> dict[str, np.ndarray]:
        """By method, each sample's LPIPS to the painting: the curves behind DDC, where they have been measured."""
        found = {}
        for metric in self._measurer.available([METRICS["ddc"]]):
            for name, process in dataset.processes_of(painting).items():
                for need in needs_of(metric, painting, process)[:1]:
                    if (array := self._measurer.store.load(self._measurer.key(need))) is not None:
                        found[name] = array
        return found

    def _wanted(self, dataset: Dataset) -> list[Metric]:
        has_truth = any(painting.truth for painting in dataset.paintings.values())
        return [metric for metric in self.chosen or METRICS.values() if has_truth or not metric.needs_truth]

    def _summarize(self, dataset: Dataset, wanted: list[Metric], measured: bool) -> Scores:
        measurer, paintings = self._measurer, list(dataset.paintings.values())
        metrics, summarizer = measurer.available(wanted), Summarizer(dataset, measurer, measured)
        summary, contributions = summarizer.summary(metrics, paintings)
        by_medium = pd.DataFrame(columns=["medium", *SUMMARY_COLUMNS])
        if len(media := sorted({painting.medium for painting in paintings})) > 1:
            parts = {
                m or NO_MEDIUM: summarizer.summary(metrics, [p for p in paintings if p.medium == m])[0] for m in media
            }
            by_medium = pd.concat(parts, names=["medium"]).reset_index(level=0).reset_index(drop=True)
        extremes, notes = extreme_paintings(summary, contributions), [*dataset.notes, *stale_notes(dataset)]
        if self.protocol.fast and measurer.precision == "float32":
            notes.append("This processor has no fast reduced precision, so the scores are in float32.")
        return Scores(
            dataset=dataset.name,
            synthetic=dataset.synthetic,
            signature=measurer.signature([role for role in ROLES if any(m.role == role for m in metrics)]),
            summary=summary,
            by_medium=by_medium,
            contributions=contributions,
            curves=summarizer.curves(metrics),
            extremes=extremes,
            methods=describe_methods(dataset),
            filmstrips=filmstrips(dataset, extremes),
            unavailable={m.label(self.protocol): measurer.unavailable[m.role] for m in wanted if m not in metrics},
            notes=notes,
        )
