"""Opening, pausing, capping and closing a study."""

import re

from django.db.models import Min, QuerySet
from django.utils import timezone

from paintjury.errors import PaintjuryError, counted, listing
from paintjury.progress import Progress, silent
from studyweb.catalogue.work import queue_generation
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import Order, dispatch, enqueue_all
from studyweb.studies.design import Design
from studyweb.studies.drafting import open_draft
from studyweb.studies.enrolment import under_way
from studyweb.studies.freezing import create_study, lay_out
from studyweb.studies.locking import writing
from studyweb.studies.models import Study
from studyweb.studies.texts import TEXTS, all_texts


def open_study(design: Design) -> Study:
    """Freeze the design and queue its clips. The study opens by itself when the last is rendered."""
    study = create_study(design)
    open_draft(study)
    prepare(study.pk, silent)
    return Study.objects.get(pk=study.pk)


def prepare(study: int, progress: Progress) -> None:
    """Queue the jobs that a study's clips need."""
    row = Study.objects.get(pk=study)
    if row.state == Study.State.PREPARING:
        lay_out(row)
        generating, renders = queue_generation(row.dataset, row.design.methods), []
        groups = row.clips.values_list("painting", "practice").annotate(clip=Min("pk")).order_by("clip")
        for painting, practice, clip in groups:
            title = f"Render {'practice' if practice else painting} for {row.slug}"
            renders.append(Order("render", title, {"study": study, "clip": clip}, after=generating[painting]))
        enqueue_all(renders)
        dispatch()


def cautions(design: Design) -> list[str]:
    """What a researcher should know before they give out the link."""
    usual = all_texts(design.kind, design.language, {})
    asked = [f"{each.name} {each.question}" for each in design.criteria if not each.origin]
    own = [text for name, text in design.text.items() if text != usual[name]]
    shown = " ".join([design.slug, design.title, *design.questions, *asked, *own])
    named = [name for name in design.methods if re.search(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", shown)]
    english = [name for name, text in TEXTS.items() if design.text[name] == text]
    found = [f"The slug, the title or your own text shows participants the name {listing(named)}."] if named else []
    if design.language.partition("-")[0] != "en" and len(english) > len(TEXTS) / 10:
        found.append(f"These texts are in English. Set them under [text]: {listing(english)}.")
    return found


def failed_renders(studies: QuerySet[Study]) -> QuerySet[Job]:
    preparing = list(studies.filter(state=Study.State.PREPARING).values_list("pk", flat=True))
    return Job.objects.filter(kind__in=["prepare", "render"], state=Job.State.FAILED, arguments__study__in=preparing)


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = listing(list(Study.objects.values_list("slug", flat=True))) or "none"
    raise PaintjuryError(f"{slug}: is not a study in this site (it has: {known}). Check the slug and PAINTJURY_HOME.")


def limit_arrivals(study: Study, **limits: bool | int | None) -> None:
    """Set `paused` or `cap`. Those who have begun can always finish."""
    with writing(study):
        if not Study.objects.filter(pk=study.pk, closed=None).update(**limits):
            raise PaintjuryError(f"{study.slug}: is closed, which is for good. Create a new study.")


def close_study(study: Study, cut_off: bool = False) -> None:
    with writing(study):
        now = timezone.now()
        if not cut_off and not study.closed and (people := under_way(study, now).count()):
            raise PaintjuryError(
                f"{study.slug}: has {counted(people, 'participant')} under way, who would get no completion code. "
                "Pause it and let them finish, or close it anyway (--now)."
            )
        Study.objects.filter(pk=study.pk, closed=None).update(state=Study.State.CLOSED, closed=now)
