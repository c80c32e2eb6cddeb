"""Making a dataset folder of files as a researcher happens to keep them."""

import shutil
from collections.abc import Collection
from pathlib import Path

from footage import TRUTH
from footage.archive import ARCHIVE_NAME
from footage.folder import SETTINGS_FILE
from footage.layouts import find_raw
from footage.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from paintjury.errors import PaintjuryError, Problems, listing
from paintjury.sheets import heading

PAINTINGS, METHODS, DETAILS = "paintings", "methods", "paintings.csv"
ROLES = {
    **dict.fromkeys([TRUTH, "gt", "ground_truth", "groundtruth", "artist", "artists", "real"], TRUTH),
    **dict.fromkeys([PAINTINGS, "images", "input", "inputs", "reference", "references", "targets"], PAINTINGS),
    METHODS: METHODS,
}
MEANINGS = {TRUTH: "the artist's processes", PAINTINGS: "the finished paintings"}
HOMELESS = "nothing says which method made them"
MOVING = VIDEO_SUFFIXES | {".gif", ".apng"}


def arrange(source: Path, target: Path, loose: str, known: Collection[str], problems: Problems) -> list[str]:
    """Move what is in `source` to its place in `target`, and say what was assumed.

    `loose` is the method of any videos that have no folder of their own. `known` are the ids of earlier paintings.
    """
    _lift_videos(source, {*known, *(file.stem for file in source.rglob("*") if file.suffix.lower() in IMAGE_SUFFIXES)})
    arranger = _Arranger(source, target, loose, problems)
    target.mkdir()
    arranger.spread(source)
    if arranger.homeless:
        problems.add(
            f"{listing(arranger.homeless)}: {HOMELESS}. Name it below, or put each method's videos in a folder."
        )
    return list(dict.fromkeys(arranger.notes))


def check_method_name(name: str) -> str:
    if not name or name.startswith(".") or len(name.encode()) > 200 or not name.isprintable() or {*name} & {*"/\\"}:
        raise PaintjuryError(f"{name:.60}: can't name a method. Use a short name with no slash and no dot first.")
    return name


class _Arranger:
    def __init__(self, source: Path, target: Path, loose: str, problems: Problems) -> None:
        self.source, self.target, self.loose, self.problems = source, target, loose, problems
        self.notes: list[str] = []
        self.homeless: list[str] = []

    def spread(self, folder: Path) -> None:
        entries = sorted(folder.iterdir())
        laid_out = any(entry.name.casefold() == METHODS for entry in entries)
        for entry in entries:
            if entry.is_dir():
                self.place_folder(entry, laid_out, alone=len(entries) == 1)
            else:
                self.place_file(entry, laid_out)

    def place_folder(self, folder: Path, laid_out: bool, alone: bool) -> None:
        role = ROLES.get(heading(folder.name))
        if role and (named := folder.with_name(role)).is_dir() and named != folder:
            role = None  # a method that happens to be called so
        if role is None and not laid_out and _only_stills(folder) and not (self.target / PAINTINGS).exists():
            role = (
                PAINTINGS if not any(ROLES.get(heading(e.name)) == PAINTINGS for e in folder.parent.iterdir()) else None
            )
        if role is None and not _has_roles(folder) and next(folder.rglob(ARCHIVE_NAME), None):
            self.move(folder, self.target / folder.name)  # the paper's dataset, which is read as it was exported
        elif role:
            if role in MEANINGS and folder.name.casefold() != role:
                self.notes.append(f"Took {self.shown(folder)} for {MEANINGS[role]}.")
            for entry in sorted(folder.iterdir()):
                self.move(entry, self.target / role / entry.name)
        elif _has_roles(folder) or (not laid_out and _wraps(folder) and (alone or find_raw(folder) is None)):
            self.spread(folder)
        elif laid_out:
            self.notes.append(f"Passed over {self.shown(folder)}, which is outside {METHODS}/.")
        else:
            self.notes.append(f"Took {self.shown(folder)} for the method {folder.name}.")
            self.move(folder, self.target / METHODS / folder.name)

    def place_file(self, file: Path, laid_out: bool) -> None:
        suffix, home = (
            file.suffix.lower(),
            TRUTH if ROLES.get(heading(self.loose)) == TRUTH else f"{METHODS}/{self.loose}",
        )
        if file.name.casefold() == DETAILS:
            self.move(file, self.target / DETAILS)
        elif self.loose and (suffix in MOVING or file.name.casefold() == SETTINGS_FILE):
            self.move(file, self.target / home / file.name)
        elif suffix in MOVING and not laid_out:
            self.homeless.append(self.shown(file))
        elif suffix in IMAGE_SUFFIXES and not laid_out and not _has_paintings(file.parent):
            self.move(file, self.target / PAINTINGS / file.name)
        else:
            self.notes.append(f"Passed over {self.shown(file)}.")

    def move(self, entry: Path, place: Path) -> None:
        if place.exists():
            self.problems.add(f"{self.shown(entry)}: is a second {place.relative_to(self.target)}. Rename one.")
        else:
            place.parent.mkdir(parents=True, exist_ok=True)
            entry.rename(place)

    def shown(self, entry: Path) -> str:
        return f"{entry.relative_to(self.source)}{'/' * entry.is_dir()}"


def _lift_videos(source: Path, ids: Collection[str]) -> None:
    """ours/lake/output.mp4 becomes ours/lake.mp4, where lake is a painting and that is its only video."""
    for folder in [path for path in source.glob("*/**/*/") if path.name in ids and not _folders(path)]:
        videos = [file for file in folder.iterdir() if file.suffix.lower() in MOVING]
        if (
            len(videos) == 1
            and find_raw(folder) is None
            and not (place := Path(f"{folder}{videos[0].suffix}")).exists()
        ):
            videos[0].rename(place)
            shutil.rmtree(folder)


def _suffixes(folder: Path) -> set[str]:
    return {entry.suffix.lower() for entry in folder.iterdir() if entry.is_file()}


def _folders(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if entry.is_dir()]


def _only_stills(folder: Path) -> bool:
    suffixes = _suffixes(folder)
    return bool(suffixes & IMAGE_SUFFIXES) and not suffixes & {*MOVING, ".zip", ".toml"} and not _folders(folder)


def _has_paintings(folder: Path) -> bool:
    return any(ROLES.get(heading(each.name)) == PAINTINGS for each in _folders(folder))


def _has_roles(folder: Path) -> bool:
    inner = _folders(folder)
    return any(heading(each.name) in ROLES for each in inner) or (len(inner) == 1 and _has_roles(inner[0]))


def _wraps(folder: Path) -> bool:
    """Whether it holds methods, and is not one: a method's own subfolders hold only frames."""
    return any(_suffixes(each) & MOVING or _folders(each) for each in _folders(folder))
