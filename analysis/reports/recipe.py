"""A study's export holds a recipe: all that its report depends on besides the responses and the scores."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.output.report import Report
from analysis.reports.study_report import study_report
from analysis.stats.screening import Screening
from paintjury.errors import PaintjuryError
from paintjury.toml import Settings, read_toml, validate

RECIPE_FILE, SCORES_FILE = "analysis.toml", "judged_scores.csv"
RESPONSE_FILES = {"pairwise": "votes.csv", "likert": "responses.csv"}  # a report has a ratings.csv of its own
MOST_UNPACKED_MEGABYTES = 1000


class Recipe(Settings):
    """`colours` lists the methods in the order in which they get their colours. The rest are `study_report`'s."""

    title: str
    design: str = ""
    live: bool = False
    scored: bool = False
    scale: tuple[float, float] | None = None
    colours: list[str] = []
    screening: Screening | None = None

    def report(self, responses: pd.DataFrame, scores: pd.DataFrame | None, method: str | None = None) -> Report:
        given = {"screening": self.screening, "design": self.design, "live": self.live, "method": method}
        return study_report(responses, self.title, scores=scores, **given).recoloured(self.colours)  # type: ignore[arg-type]


def recipe_for(file: Path) -> Recipe | None:
    """That of the export whose responses are `file`."""
    recipe = file.with_name(RECIPE_FILE)
    if file.name in RESPONSE_FILES.values() and recipe.is_file():
        return validate(Recipe, read_toml(recipe), recipe)
    return None


@contextmanager
def responses_in(path: Path) -> Iterator[Path]:
    """The file of responses in an export's folder or zip. Any other file is itself."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield _responses(path, path) if path.is_dir() else path
        return
    with TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                wanted = [RECIPE_FILE, SCORES_FILE, *RESPONSE_FILES.values()]
                entries = [entry for entry in archive.infolist() if Path(entry.filename).name in wanted]
                if sum(entry.file_size for entry in entries) > MOST_UNPACKED_MEGABYTES * 2**20:
                    raise PaintjuryError(f"{path}: unpacks to more than the limit of {MOST_UNPACKED_MEGABYTES:,} MB.")
                archive.extractall(folder, entries)
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise PaintjuryError(f"{path}: is not a zip that can be read ({error}). Download it again.") from error
        yield _responses(Path(folder), path, "**/")


def _responses(folder: Path, named: Path, depth: str = "") -> Path:
    recipes = folder.glob(f"{depth}{RECIPE_FILE}")
    found = [
        file for recipe in recipes for name in RESPONSE_FILES.values() if (file := recipe.with_name(name)).exists()
    ]
    if len(found) != 1:
        raise PaintjuryError(f"{named}: is not one study's export. Give the file that holds the votes or ratings.")
    return found[0]
