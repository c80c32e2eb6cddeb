"""Reading the dataset folder."""

import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from footage.archive import ARCHIVE_NAME, archive_details
from footage.dataset import TRUTH, Dataset, Method, MethodSettings, Painting
from footage.details import read_details
from footage.layouts import Found, find_raw, recognize, unrecognized
from footage.media import IMAGE_SUFFIXES, Media
from footage.process import PROCESS_SUFFIXES, Process
from footage.samples import MOST_SAMPLES, check_processes
from footage.sweeps import swept
from paintjury.errors import PaintjuryError, Problems, listing
from paintjury.progress import Progress, silent
from paintjury.toml import read_toml, validate

SETTINGS_FILE = "method.toml"
TOP_LEVEL = ("paintings", TRUTH, "methods", "paintings.csv")
ALIKE = 0.8
CLUTTER_SUFFIXES = {".json", ".txt", ".md", ".csv", ".log", ".yaml", ".yml", ".db", ".ini"}


def open_dataset(folder: Path | str) -> Dataset:
    """List a dataset, decoding as little as it can. A plain folder of images is a dataset of paintings alone."""
    reader = _Reader(Path(folder), {})
    if reader.problems.messages:  # it can't be used, so it may as well say all that is wrong
        reader.check(most=2)
    return reader.dataset


def check_dataset(
    folder: Path | str, progress: Progress = silent, known: Mapping[str, Painting] | None = None
) -> Dataset:
    """As `open_dataset`, but decoding every frame that scoring would use.

    The folder may add to paintings that are `known` from elsewhere. The result has those that it adds to.
    """
    reader = _Reader(Path(folder), known or {})
    reader.check(MOST_SAMPLES, progress)
    return reader.dataset


def child(folder: Path, name: str) -> Path:
    """`folder / name`, in whatever letter case it exists."""
    alike = [entry for entry in _entries(folder) if _normal(entry.name).casefold() == name.casefold()]
    return alike[0] if alike and not (folder / name).exists() else folder / name


class _Reader:
    def __init__(self, root: Path, known: Mapping[str, Painting]) -> None:
        if not root.is_dir():
            raise PaintjuryError(
                f"{root}: is not a folder. Give the folder that holds paintings/, truth/ and methods/."
            )
        self.problems = Problems()
        self.notes: list[str] = []
        paintings, methods = self.paintings(root, known), {}
        for entry in _entries(child(root, "methods")):
            if not entry.is_dir():
                self.pass_over(entry, "each method's processes go in a folder of their own")
            elif entry.name.casefold() == TRUTH:
                self.problems.add(f"{entry}: the name is kept for the artist's process. Move it to {root / TRUTH}.")
            else:
                methods[_normal(entry.name)] = self.method(entry, paintings)
        for sweep in [method for method in methods.values() if method.settings.sweep]:
            with self.problems.collect():
                methods = _with_sweep(methods, sweep)
        for entry in _entries(root):
            for meant in get_close_matches(entry.name.casefold(), TOP_LEVEL, 1, ALIKE):
                if not child(root, meant).exists() and entry.is_dir() != meant.endswith(".csv"):
                    self.notes.append(f"Passed over {entry.name}. If it is meant to be read, name it {meant}.")
        name = _normal(Path(os.path.normpath(root.absolute())).name)
        added_to = {id for method in methods.values() for id in method.processes}
        paintings = {id: each for id, each in paintings.items() if each != known.get(id) or id in added_to}
        self.dataset = Dataset(name, paintings, methods, tuple(self.notes))

    def check(self, most: int, progress: Progress = silent) -> None:
        cases = [
            (painting, self.dataset.processes_of(painting).values()) for painting in self.dataset.paintings.values()
        ]
        with self.problems.collect():
            check_processes(cases, most, progress)
        self.problems.raise_any()

    def paintings(self, root: Path, known: Mapping[str, Painting]) -> dict[str, Painting]:
        folder, settings = child(root, TRUTH), self.settings(child(root, TRUTH))
        found = self.find(folder)
        if not folder.exists():  # the paper's dataset, as it is exported
            raw = (find_raw(entry) for entry in _entries(root) if entry.name.casefold() != "methods")
            found = [each for group in raw for each in group or [] if each.path.name == ARCHIVE_NAME]
        media, excluded = {}, []
        for each in [each for each in found if each.path.name == ARCHIVE_NAME]:
            with self.problems.collect(), Media(each.path).reading():
                media[_normal(each.id or "")], exclude = archive_details(each.path)
                excluded += [each] if exclude else []
        if excluded:
            self.notes.append(f"Left out, being marked exclude_video: {listing([each.id for each in excluded])}.")
        files = self.by_id([(each.id or each.path.stem, each.path) for each in found if each not in excluded])
        truths = {id: settings.process(Media(path)) for id, path in files.items()}

        if (folder := child(root, "paintings")).is_dir():
            entries = _entries(folder)
            for entry in entries:
                if entry.suffix.lower() not in IMAGE_SUFFIXES:
                    self.pass_over(entry, f"the formats are {', '.join(sorted(IMAGE_SUFFIXES))}")
        else:
            entries = [] if truths else _entries(root)
        images = self.by_id([(entry.stem, entry) for entry in entries if entry.suffix.lower() in IMAGE_SUFFIXES])
        ids = sorted({*images, *truths, *known})
        if not ids:
            self.problems.add(f"{root}: holds no paintings. Put images in {folder}, such as lake.jpg.")
        paintings = {
            id: Painting(id, Media(images[id]) if id in images else None, truths.get(id), media.get(id, ""))
            for id in ids
        }
        paintings |= {id: _added_to(old, paintings[id]) for id, old in known.items()}
        if (file := child(root, "paintings.csv")).exists():
            with self.problems.collect():
                paintings = read_details(file, paintings, self.notes)
        return paintings

    def method(self, folder: Path, paintings: Mapping[str, Painting]) -> Method:
        name, settings = _normal(folder.name), self.settings(folder)
        # A generator's folder may also hold its weights, inputs and code, which are no processes.
        found = [
            each
            for each in self.find(folder, bool(settings.generator))
            if not settings.generator or _normal(each.id or "") in paintings
        ]
        processes = {
            each.path: replace(settings.process(Media(each.path)), fit=settings.fit or each.fit) for each in found
        }
        named = [(_whole_id(each, paintings), each.path) for each in found if each.id is not None]
        unnamed: list[Process] = [processes[each.path] for each in found if each.id is None]
        with self.problems.collect():
            for process, id in zip(unnamed, recognize(unnamed, paintings), strict=True):
                if id is None:
                    self.problems.add(str(unrecognized(process.media.path)))
                else:
                    named.append((id, process.media.path))
        if unnamed:
            self.notes.append(f"The files of {name} were matched to paintings by their last frames.")
        files = self.by_id(named)
        if orphans := [id for id in files if id not in paintings]:
            self.notes.append(f"Left out of {name}, as no painting has that id: {listing(orphans)}.")
        return Method(name, settings, {id: processes[files[id]] for id in paintings if id in files}, folder.absolute())

    def settings(self, folder: Path) -> MethodSettings:
        if (file := child(folder, SETTINGS_FILE)).exists():
            with self.problems.collect():
                return validate(MethodSettings, read_toml(file), file)
        else:  # scoring without the settings could be wrong unseen
            for entry in _entries(folder):
                if re.fullmatch(r"methods?\.toml(\.txt)?", entry.name, re.IGNORECASE):
                    self.problems.add(f"{entry}: would not be read. Name it {SETTINGS_FILE}.")
        return MethodSettings()

    def find(self, folder: Path, generated: bool = False) -> list[Found]:
        found = []
        for entry in _entries(folder):
            if not generated and (raw := find_raw(entry)) is not None:
                found += raw
            elif entry.is_dir() or entry.suffix.lower() in PROCESS_SUFFIXES:
                found.append(Found(entry, entry.name if entry.is_dir() else entry.stem))
            elif not generated:
                self.pass_over(entry, f"the formats are {', '.join(sorted(PROCESS_SUFFIXES))}")
        return found

    def by_id(self, files: list[tuple[str, Path]]) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for id, path in files:
            if (first := found.setdefault(_normal(id), path)) != path:
                folder = os.path.commonpath([first, path])
                both = f"{first.relative_to(folder)} and {path.relative_to(folder)}"
                self.problems.add(f"{folder}: {both} are both for {id}. Remove one.")
        return found

    def pass_over(self, entry: Path, reason: str) -> None:
        if entry.suffix.lower() not in CLUTTER_SUFFIXES and entry.name.casefold() != SETTINGS_FILE:
            self.notes.append(f"Passed over {entry.parent.name}/{entry.name}: {reason}.")


def _added_to(old: Painting, new: Painting) -> Painting:
    """A new image does not inherit the truth of the old."""
    same = not (new.image and old.image) or new.image.digest == old.image.digest
    return replace(old, image=new.image or old.image, truth=new.truth or (old.truth if same else None))


def _with_sweep(methods: dict[str, Method], sweep: Method) -> dict[str, Method]:
    """The sweep's methods in its place. Each has its processes in a folder of its own name."""
    assert sweep.folder is not None
    if sweep.processes:
        raise PaintjuryError(f"{sweep.folder}: has a sweep, and processes of its own. Move them to another method.")
    methods = {name: method for name, method in methods.items() if method is not sweep}
    for name, settings in swept(sweep.name, sweep.settings).items():
        own = methods.get(name, Method(name))
        if own.settings != MethodSettings():
            raise PaintjuryError(f"{own.folder}: is one of {sweep.name}'s sweep, and has its own settings. Rename it.")
        processes = {id: settings.process(process.media) for id, process in own.processes.items()}
        methods[name] = Method(name, settings, processes, sweep.folder)
    return methods


def _whole_id(found: Found, ids: Collection[str]) -> str:
    """Inverse Painting cuts a name at its first dot."""
    id = _normal(found.id or "")
    longer = [whole for whole in ids if whole.partition(".")[0] == id] if found.path.name.startswith("seed_") else []
    return longer[0] if len(longer) == 1 else id


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX")))


def _normal(name: str) -> str:
    """macOS stores é as two characters, other systems as one."""
    return unicodedata.normalize("NFC", name)
