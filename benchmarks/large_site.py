"""A site of any size, with simulated scores and votes. Django must have been started."""

import random
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import numpy as np
import pandas as pd
from django.db import transaction
from django.utils import timezone

from footage.clips import write_still
from footage.lossless import write_lossless
from generation.scenes import paint_scene
from metrics import Scores, load_protocol
from metrics.catalogue import METRICS
from metrics.context import extreme_paintings
from metrics.summary import SUMMARY_COLUMNS, mean_with_interval
from studyweb.catalogue.models import Dataset, Method, Painting, Process
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import job_key
from studyweb.storage import store_written
from studyweb.studies.design import Design
from studyweb.studies.freezing import freeze_study
from studyweb.studies.models import Participant, Study, Trial

MEDIA = ("acrylic", "oil", "pencil", "synthetic")
TRIALS = 24


@dataclass(frozen=True)
class Site:
    dataset: Dataset
    study: Study


@transaction.atomic
def fill_site(paintings: int, methods: int, votes: int) -> Site:
    """Every process has the record of a job. Every other method is generated, and the first job failed."""
    name, frames = f"simulated-{Dataset.objects.count()}", [frame.reduce(4) for frame in paint_scene("poppy-field", 5)]
    still = store_written(".jpg", partial(write_still, frames[-1]))
    file = store_written(".mkv", partial(write_lossless, frames))
    dataset = Dataset.objects.create(name=name, protocol=load_protocol("hub").model_dump())
    rows = Painting.objects.bulk_create(
        Painting(dataset=dataset, name=f"p{n}", image=still, still=still, medium=MEDIA[-1 - n % len(MEDIA)])
        for n in range(paintings)
    )
    names = [f"m{number}" for number in range(methods)]
    columns = Method.objects.bulk_create(
        Method(dataset=dataset, name=each, settings={} if number % 2 or each == "truth" else {"generator": "deblur"})
        for number, each in enumerate([*names, "truth"])
    )
    places = [{"method": method.pk, "painting": row.pk} for method in columns for row in rows]
    Process.objects.bulk_create(Process(method_id=at["method"], painting_id=at["painting"], file=file) for at in places)
    about = {"kind": "generate", "title": "Generate", "queue": "cpu", "heard": timezone.now(), "seconds": 1}
    Job.objects.bulk_create(
        Job(arguments=at, key=job_key("generate", **at), state="done" if number else "failed", **about)
        for number, at in enumerate(places)
    )
    dataset.scores = store_written(".json", lambda path: path.write_text(_scores(name, names, rows).to_json()))
    dataset.save()
    design = Design(slug=name, title="Simulated", kind="pairwise", dataset=name, methods=names, practice=0, seconds=1)
    study = freeze_study(design, simulated=True)
    study.clips.update(video=file, still=still)
    study.state = Study.State.OPEN
    study.save()
    _vote(study, votes)
    return Site(dataset, study)


def pages(site: Site) -> dict[str, str]:
    dataset, study = f"/dashboard/datasets/{site.dataset.pk}/", f"/dashboard/studies/{site.study.slug}/"
    return {
        "overview": "/dashboard/",
        "upload": f"{dataset}upload/",
        "paintings": dataset,
        "processes": f"{dataset}processes/",
        "processes with gaps": f"{dataset}processes/?gaps",
        "scores": f"{dataset}scores/",
        "behind a score": f"{dataset}scores/paintings/?metric=lpips&method=m1",
        "viewer": f"{dataset}viewer/?painting=p1",
        "filmstrips": f"{dataset}figure/",
        "delete a dataset": f"{dataset}delete/",
        "method": f"/dashboard/methods/{site.dataset.methods.first().pk}/",
        "delete a method": f"/dashboard/methods/{site.dataset.methods.first().pk}/delete/",
        "jobs": "/dashboard/jobs/",
        "jobs done": "/dashboard/jobs/?list=done",
        "job": f"/dashboard/jobs/{Job.objects.filter(state='failed').last().pk}/",
        "new study": "/dashboard/new-study/",
        "builder": f"/dashboard/new-study/build/?dataset={site.dataset.name}",
        "builder, all methods": f"/dashboard/new-study/build/?copy={site.study.slug}",
        "live": study,
        "report": f"{study}report/",
        "participants": f"{study}participants/",
        "flagged": f"{study}participants/?list=flagged",
        "participant": f"{study}participants/{site.study.participants.first().code}/",
        "recruiting": f"{study}recruiting/",
        "design": f"{study}design/",
        "close": f"{study}close/",
        "download": f"{study}export.zip",
        "lab": "/dashboard/lab/",
    }


def _vote(study: Study, votes: int) -> None:
    chance, then, each = random.Random(0), timezone.now() - timedelta(days=1), study.design.trials
    cells = list(study.cells.values_list("pk", "first", "second"))
    done = {"source": "link", "stage": "done", "consented": then, "finished": then, "done": each, "answered": each}
    people = Participant.objects.bulk_create(
        Participant(
            study=study, token=f"{study.slug}-{n}", code=f"{study.slug}-{n}", comment="Fine." * (n % 9 == 0), **done
        )
        for n in range(-(-votes // each))
    )
    Trial.objects.bulk_create(
        Trial(
            participant=person,
            position=position,
            cell_id=cell,
            left_id=sides[0],
            right_id=sides[1],
            shown=then,
            answered=then + timedelta(seconds=chance.uniform(1, 2 if number % 10 == 0 else 20)),
            answers=chance.choices(["left", "tie", "right"], [sides[0] > sides[1], 0.3, 0.5]),
        )
        for number, person in enumerate(people)
        for position, (cell, *clips) in enumerate(chance.sample(cells, each), 1)
        for sides in [chance.sample(clips, 2)]
    )


def _scores(name: str, methods: list[str], paintings: list[Painting]) -> Scores:
    rng, media = np.random.default_rng(0), {row.name: row.medium for row in paintings}
    places = pd.MultiIndex.from_product([methods, list(media), list(METRICS)], names=["method", "painting", "metric"])
    values = places.to_frame(index=False).assign(value=rng.uniform(0.2, 0.8, len(places)))

    def summary(rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            [
                {"method": method, "metric": key, "paintings": len(own), "label": metric.title, "decimals": 3}
                | {"better": "higher" if metric.higher_is_better else "lower"}
                | mean_with_interval(own.to_numpy(), metric)
                for (method, key), own in rows.groupby(["method", "metric"], sort=False)["value"]
                for metric in [METRICS[key]]
            ],
            columns=SUMMARY_COLUMNS,
        )

    parts = {medium: summary(rows) for medium, rows in values.groupby(values["painting"].map(media))}
    by_medium = pd.concat(parts, names=["medium"]).reset_index(level=0).reset_index(drop=True)
    curves = pd.DataFrame(
        [(method, x, (1 - x) ** (1 + n / 9)) for n, method in enumerate(methods) for x in np.linspace(0, 1, 81)],
        columns=["method", "progress", "distance"],
    )
    tags = {
        method: {"tags": {"direction": ("forward", "reverse")[n % 2], "epoch": n // 2}}
        for n, method in enumerate(methods)
    }
    whole = summary(values)
    extremes = extreme_paintings(whole, values)
    return Scores(name, True, "simulated", whole, by_medium, values, curves, extremes, tags, {}, {}, ["Simulated."])
