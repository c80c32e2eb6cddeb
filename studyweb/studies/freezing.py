"""From a design to a study's own rows: its settings, its clips and its cells."""

from itertools import combinations
from math import comb

from generation.scenes import SCENES
from paintjury.errors import PaintjuryError, listing
from studyweb.catalogue.coverage import lacking_methods
from studyweb.catalogue.models import Dataset
from studyweb.studies.design import Design
from studyweb.studies.locking import writing
from studyweb.studies.models import Clip, Study
from studyweb.studies.statements import insert_cells
from studyweb.turns import in_turn

MOST_CELLS = 500_000
EXAMPLES = ("layers", "blur")  # the processes of a built-in practice scene


def complete_design(design: Design) -> tuple[Design, Dataset]:
    """With the defaults that depend on its dataset, against which it is checked."""
    dataset = Dataset.objects.filter(name=design.dataset).first()
    if dataset is None:
        known = listing(list(Dataset.objects.values_list("name", flat=True))) or "none"
        raise PaintjuryError(
            f"{design.dataset}: is not a dataset in the site (it has: {known}). Run: paintjury import FOLDER"
        )
    paintings = _paintings(design, dataset)
    if _cells(design, paintings) > MOST_CELLS:
        raise PaintjuryError(f"{design.slug}: has over {MOST_CELLS:,} pairs to judge. List fewer methods or paintings.")
    return _completed(design, paintings), dataset


def freeze_study(design: Design, simulated: bool = False) -> Study:
    lay_out(study := create_study(design, simulated))
    return study


@in_turn()
def create_study(design: Design, simulated: bool = False) -> Study:
    """The study with this design: a new one, or the one that the same design made before."""
    if study := Study.objects.filter(slug=design.slug).first():
        _check_unchanged(study, design, simulated)
        return study
    design, dataset = complete_design(design)
    return Study.objects.create(
        slug=design.slug, dataset=dataset, settings=design.model_dump(mode="json"), simulated=simulated, cap=design.cap
    )


def lay_out(study: Study) -> None:
    """Make the clips and cells that it lacks, a painting a turn."""
    design, media = study.design, dict(study.dataset.paintings.values_list("name", "medium"))
    for number, painting in enumerate(design.paintings or []):
        with writing(study):
            if study.clips.filter(practice=False, painting=painting).exists():
                continue
            clips = [
                Clip(study=study, painting=painting, medium=media.get(painting, ""), method=m) for m in design.methods
            ]
            ids = [clip.pk for clip in Clip.objects.bulk_create(clips)]
            shown = enumerate(combinations(ids, 2) if design.pairwise else [(id, None) for id in ids])
            # Opening sides alternate over a pair's paintings, so that the pair's own sides are even too.
            insert_cells(study, [(a, b, number, pair, (-1) ** (number + pair) if b else 0) for pair, (a, b) in shown])
    practice = [
        Clip(study=study, practice=True, painting=painting, method=name)
        for painting in (design.practice_paintings or list(SCENES))[: design.practice]
        for name in (design.methods if design.practice_paintings else EXAMPLES[: 1 + design.pairwise])
    ]
    Clip.objects.bulk_create(practice, ignore_conflicts=True)


def _check_unchanged(study: Study, design: Design, simulated: bool) -> None:
    frozen = study.design
    given = _completed(design, design.paintings or frozen.paintings or [])
    changed = [name for name, value in given if value != getattr(frozen, name)]
    if changed == ["cap"]:
        raise PaintjuryError(f"{design.slug}: exists. To change its cap, run: paintjury study cap {design.slug} N")
    if changed or study.simulated != simulated:
        raise PaintjuryError(
            f"{design.slug}: is a study with another design ({listing(changed) or 'simulated'}), "
            "and designs are frozen. Use a new slug."
        )


def _cells(design: Design, paintings: list[str]) -> int:
    return len(paintings) * comb(len(design.methods), 1 + design.pairwise)


def _completed(design: Design, paintings: list[str]) -> Design:
    trials = min(design.trials, _cells(design, paintings))
    if design.checks > trials:
        raise PaintjuryError(f"{design.slug}: has {design.checks} checks but only {trials} trials. Lower checks.")
    return Design(**design.model_dump() | {"paintings": paintings, "trials": trials})


def _paintings(design: Design, dataset: Dataset) -> list[str]:
    """The design's paintings, each of which every method has or can generate."""
    known = list(dataset.methods.values_list("name", flat=True))
    if strangers := [name for name in design.methods if name not in known]:
        raise PaintjuryError(f"{dataset.name}: has no method named {listing(strangers)}. It has: {listing(known)}.")
    lacking = lacking_methods(dataset, design.methods)
    if unknown := [id for id in [*(design.paintings or []), *design.practice_paintings] if id not in lacking]:
        raise PaintjuryError(f"{dataset.name}: has no painting {listing(unknown)}. It has: {listing(list(lacking))}.")
    others = [id for id in lacking if id not in design.practice_paintings]
    if not (paintings := design.paintings or [id for id in others if not lacking[id]] or others):
        raise PaintjuryError(f"{dataset.name}: has no painting left beside practice_paintings. List fewer.")
    if gaps := [f"{name}/{id}" for id in [*paintings, *design.practice_paintings] for name in lacking[id]]:
        raise PaintjuryError(
            f"{dataset.name}: lacks the processes {listing(gaps)}. Import them, or list other methods."
        )
    return paintings
