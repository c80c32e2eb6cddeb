"""A study's report, export and monitor, worked out together so that the pages and the download agree."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import Count, Q, Sum
from django.urls import reverse

from paintjury.folders import zip_files
from paintjury.progress import Progress
from studyweb.catalogue.reading import method_order
from studyweb.catalogue.snapshots import ARCHIVE
from studyweb.jobs.queueing import Order
from studyweb.jobs.snapshots import Subject, take
from studyweb.studies import monitor
from studyweb.studies.models import Study
from studyweb.studies.results import gather_results


def report_subject(study: Study) -> Subject:
    """New responses leave a snapshot behind. An exclusion, a withdrawal or the study's closing makes it wrong."""
    steps = study.participants.exclude(left_out="preview").aggregate(
        people=Count("consented"), steps=Sum("done"), comments=Count("pk", filter=~Q(comment=""))
    )
    dataset, order = study.dataset, Order("report", f"Analyze {study.slug}", {"study": study.pk})
    return Subject(
        order, [study.revision, study.state], [steps, dataset.scores, dataset.out_of_date, method_order(dataset)]
    )


def take_report(study: int, progress: Progress) -> None:
    take(
        lambda: report_subject(Study.objects.get(pk=study)), lambda folder: _write(Study.objects.get(pk=study), folder)
    )


def _write(study: Study, folder: Path) -> dict[str, Any]:
    results = gather_results(study)
    zip_files(results.write, folder / ARCHIVE)
    report, people = results.report, results.participants.set_index("participant")
    screened = report.sheets.get("screening") if report else None
    out = {} if screened is None else dict(screened[screened["excluded"]][["participant", "reasons"]].to_numpy())
    trials = results.responses[:: len(study.design.asked)]
    page = {
        "responses": len(results.responses),
        "coverage": monitor.coverage(study.design, trials[~trials["participant"].isin(list(out))]),
        "timing": monitor.timing(study.design, trials),
        "flags": people["flags"][people["flags"] != ""].to_dict(),
        "seconds": people["seconds"].dropna().to_dict() if "seconds" in people else {},
        "screened": out,
        "scored": results.scores is not None,
    }
    if report:
        live = study.state == Study.State.OPEN and study.design.pairwise
        first = [
            each for each in report.sections if each.name.startswith("sequential" if live else ("pairs", "ratings"))
        ]
        first = [replace(each, figure=None) for each in first if "medium" not in each.name]
        page |= {
            "html": report.body_html(reverse("viewer", args=[study.dataset_id])),
            "shared": report.body_html(),
            "headline": replace(report, sections=first, notes=(), warning=report.warning * (not live)).body_html(),
        }
    return page
