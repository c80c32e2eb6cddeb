"""Changing a dataset from the dashboard. Studies keep their own clips, so no change here alters what was judged."""

from django.db.models import ProtectedError

from footage import TRUTH
from generation.methods import GENERATORS
from paintjury.errors import PaintjuryError, listing
from paintjury.toml import validate
from studyweb.catalogue.arranging import check_method_name
from studyweb.catalogue.models import Dataset, Method, Painting, Upload
from studyweb.turns import in_turn

# The built-in methods that need no setting, run no program and read no path.
OFFERED = {
    "loomis-5b": "The Loomis Painter on Wan 2.2 (5B). Needs a GPU.",
    "loomis-14b": "The Loomis Painter on Wan 2.1 (14B). Needs a large GPU.",
    "strokes": "A control: coarse brush strokes, then fine ones.",
    "crossfade": "A control: a fade from white.",
    "deblur": "A control: a blur that sharpens.",
}
FITS = {"": "Kept its shape", "stretch": "Stretched it", "pad": "Padded it", "crop": "Cropped it"}


def add_method(dataset: Dataset, generator: str, name: str = "", frames: int | None = None) -> Method:
    if generator not in OFFERED:
        raise PaintjuryError(f"{generator:.60}: is not one of {listing(list(OFFERED))}.")
    name, settings = check_method_name(name or generator), {"frames": frames} if frames else {}
    validate(GENERATORS[generator], settings, name)
    with in_turn():
        if name.casefold() in {TRUTH, *(each.casefold() for each in dataset.methods.values_list("name", flat=True))}:
            raise PaintjuryError(f"{name}: is taken. Give the new method another name.")
        return dataset.methods.create(name=name, settings={"generator": generator, **settings})


def set_reading(method: Method, reversed: bool, fit: str) -> None:
    """How all its processes are read."""
    if method.generated or fit not in FITS:
        raise PaintjuryError(f"{method.name}: is generated, or can't have that fit.")
    with in_turn():
        method.settings |= {"reversed": reversed, "fit": fit or None}
        method.save(update_fields=["settings"])
        if method.processes.exclude(reversed=reversed, fit=fit).update(reversed=reversed, fit=fit):
            method.dataset.mark_changed()


def remove(row: Method | Painting) -> None:
    """With its processes."""
    with in_turn():
        row.delete()
        row.dataset.mark_changed()


def delete_dataset(dataset: Dataset) -> None:
    try:
        with in_turn():
            Upload.objects.filter(name=dataset.name, file="").delete()
            dataset.delete()
    except ProtectedError:
        studies = listing(list(dataset.studies.values_list("slug", flat=True)))
        raise PaintjuryError(f"{dataset.name}: is used by the studies {studies}. Delete them first.") from None
