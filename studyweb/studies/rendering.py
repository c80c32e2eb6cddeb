"""The job that renders one painting's clips. The last to end opens the study."""

from functools import partial

from PIL import Image, ImageOps

import footage
from footage.clips import write_still
from generation.fades import Deblur
from generation.scenes import paint_scene
from paintjury.errors import PaintjuryError
from paintjury.progress import Progress, silent
from studyweb.catalogue.clips import stored_clips
from studyweb.catalogue.reading import as_footage
from studyweb.storage import store_written
from studyweb.studies.freezing import EXAMPLES
from studyweb.studies.locking import writing
from studyweb.studies.models import Clip, Study

Footage = tuple[Image.Image, dict[str, footage.Process]]


def render(study: int, clip: int, progress: Progress) -> None:
    """Render `clip` and the others of its painting."""
    row, first = Study.objects.get(pk=study), Clip.objects.get(pk=clip)
    if not (clips := list(row.clips.filter(painting=first.painting, practice=first.practice, video=""))):
        return
    built_in = first.practice and not row.design.practice_paintings
    image, processes = _example(first.painting) if built_in else _from_dataset(row, first.painting)
    if lacking := [each.method for each in clips if each.method not in processes]:
        raise PaintjuryError(f"{lacking[0]}: has no process for {first.painting}. Generate or import it, then retry.")
    still = store_written(".jpg", partial(write_still, image))
    shown = [processes[each.method] for each in clips]
    for each, process, video in zip(
        clips, shown, stored_clips(shown, image, row.design.seconds, progress), strict=True
    ):
        each.source, each.still, each.video = process.digest, still, video
    with writing(row):
        preparing = Study.objects.filter(pk=study, state=Study.State.PREPARING)
        if preparing.exists():
            Clip.objects.bulk_update(clips, ["source", "still", "video"])
            if not row.clips.filter(video="").exists():
                preparing.update(state=Study.State.OPEN)


def _from_dataset(study: Study, name: str) -> Footage:
    stored = study.dataset.paintings.filter(name=name).first()
    if stored is None:
        raise PaintjuryError(f"{study.dataset.name}: no longer has the painting {name}. Import it, then retry.")
    contents = as_footage(study.dataset, only=stored)
    return contents.paintings[name].read(), contents.processes_of(contents.paintings[name])


def _example(scene: str) -> Footage:
    layers = [ImageOps.mirror(frame) for frame in paint_scene(scene)]  # the demo's study shows the scene itself
    blur = Deblur(frames=len(layers)).paint(layers[-1], silent)
    return layers[-1], dict(zip(EXAMPLES, map(footage.as_process, (layers, blur)), strict=True))
