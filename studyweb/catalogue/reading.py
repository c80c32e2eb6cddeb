"""The site's datasets and scores, in the form that the libraries take."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import footage
from footage.process import Fit
from metrics import Scores
from studyweb.catalogue.models import Dataset, Painting, Process
from studyweb.storage import StoredMedia, read_stored

OUT_OF_DATE = "Out of date: the dataset has changed since these scores were computed."


def as_footage(dataset: Dataset, only: Painting | None = None) -> footage.Dataset:
    """The whole dataset, or its part that concerns one painting."""
    rows = [only] if only else list(dataset.paintings.all())
    stored = only.processes.all() if only else Process.objects.filter(method__dataset=dataset)
    methods = {
        method.name: footage.Method(
            method.name,
            footage.MethodSettings(**method.settings),
            folder=Path(method.folder) if method.folder else None,
        )
        for method in dataset.methods.all()
    }
    for method, painting, file, backwards, fit in stored.values_list(
        "method__name", "painting__name", "file", "reversed", "fit"
    ):
        media = StoredMedia(file, f"{dataset.name}/{method}/{painting}")
        methods[method].processes[painting] = footage.Process(media, backwards, cast(Fit | None, fit or None))
    truths = methods.pop(footage.TRUTH, footage.Method(footage.TRUTH)).processes
    paintings = {
        row.name: footage.Painting(
            row.name,
            StoredMedia(row.image, f"{dataset.name}/paintings/{row.name}") if row.image else None,
            truths.get(row.name),
            row.medium,
            row.title,
            row.credit,
        )
        for row in rows
    }
    return footage.Dataset(dataset.name, paintings, methods, tuple(dataset.notes))


def method_order(dataset: Dataset) -> list[str]:
    """Oldest first. Colours are given out in this order, so that a new method changes no other's."""
    return list(dataset.methods.order_by("pk").values_list("name", flat=True))


def stored_scores(dataset: Dataset) -> Scores | None:
    """Scores that are out of date say so in their notes, which go wherever their table goes."""
    if not dataset.scores:
        return None
    scores = Scores.from_json(read_stored(dataset.scores))
    return replace(scores, notes=[OUT_OF_DATE, *scores.notes]) if dataset.out_of_date else scores
