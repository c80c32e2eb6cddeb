"""A draft is a study that only its researchers can take, and that can still be replaced."""

from collections.abc import Mapping
from typing import Any

from paintjury.errors import PaintjuryError, listing
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import Order, cancel, enqueue
from studyweb.jobs.snapshots import discard
from studyweb.studies.design import Design
from studyweb.studies.freezing import create_study
from studyweb.studies.judged import unchanged_clips
from studyweb.studies.locking import writing
from studyweb.studies.models import Study
from studyweb.studies.statements import delete_rows
from studyweb.studies.texts import all_texts
from studyweb.turns import in_turn


def check_slug(slug: str, replaced: Study | None) -> None:
    if Study.objects.filter(slug=slug).exclude(pk=replaced.pk if replaced else 0).exists():
        raise PaintjuryError(f"{slug}: is the link name of another study. Choose a new one.")


def save_draft(design: Design, source: Mapping[str, Any], replaced: Study | None = None) -> Study:
    """`source` is the study file as it was given. If the new draft is refused, the old one stays."""
    with in_turn():
        check_slug(design.slug, replaced)
        if replaced:
            with writing(replaced):
                if not Study.objects.filter(pk=replaced.pk, draft=True).exists():
                    raise PaintjuryError(f"{replaced.slug}: has been opened, and its design is frozen. Copy it.")
                delete_rows(replaced)
        study = create_study(design)
        study.draft, study.source = True, dict(source)
        study.save(update_fields=["draft", "source"])
    if replaced:
        _forget(replaced)
    prepare_again(study)
    return study


def prepare_again(study: Study) -> None:
    """Queue whatever its clips still need."""
    enqueue(Order("prepare", f"Prepare {study.slug}", {"study": study.pk}))


def open_draft(study: Study) -> None:
    """Participants can begin as soon as its clips are ready."""
    if study.draft and (changed := outdated(study)):
        raise PaintjuryError(f"{listing(changed)}: changed after this draft was made. Edit and save it first.")
    with writing(study):
        Study.objects.filter(pk=study.pk).update(draft=False)


def outdated(study: Study) -> list[str]:
    """The clips whose process or painting has since been replaced or deleted."""
    return ["/".join(place) for place, same in unchanged_clips(study).items() if not same]


def delete_study(study: Study) -> None:
    """With every response."""
    with writing(study):
        delete_rows(study)
    _forget(study)


def study_file(study: Study) -> dict[str, Any]:
    """What would make this study again."""
    if study.source:
        return dict(study.source)
    design = study.design
    usual = all_texts(design.kind, design.language, {})
    own = {name: text for name, text in design.text.items() if text != usual.get(name)}
    values = design.model_dump(mode="json", exclude_none=True, exclude_defaults=True) | {"text": own}
    return {name: value for name, value in values.items() if value != {}} | {"background": values.get("background", [])}


def _forget(study: Study) -> None:
    jobs = Job.objects.filter(kind__in=["prepare", "render", "report"], arguments__study=study.pk)
    cancel(jobs)
    jobs.exclude(state=Job.State.RUNNING).delete()
    discard(study.report_key)
