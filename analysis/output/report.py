"""A report is a list of sections, each a finding, then its figure, then its table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from analysis.output.figures import Figure, method_colours
from analysis.output.latex import latex_text, one_line
from analysis.output.screen import plotly_json
from analysis.output.tables import Table
from paintjury.errors import PaintjuryError
from paintjury.folders import replacing
from paintjury.sheets import write_sheet

ASSETS = Path(__file__).parent / "assets"
MANIFEST = ".written.json"
FIGURE_FORMATS = ("pdf", "svg")


@dataclass(frozen=True)
class Filmstrips:
    """One painting's processes: base64 JPEGs by method."""

    title: str
    strips: Mapping[str, str]


@dataclass(frozen=True)
class Section:
    """`name` is the stem of its files. Only a `printed` section goes to the terminal. `prose` is for a paper."""

    name: str
    title: str
    finding: str
    figure: Figure | None = None
    table: Table | None = None
    filmstrips: Sequence[Filmstrips] = ()
    printed: bool = True
    prose: str = ""


@dataclass(frozen=True)
class Report:
    """`sheets` are the numbers behind it, by file stem. `warning` stands above everything, then `notes`.

    `stamp` holds columns that every CSV file gets, so that a label can't be parted from its numbers.
    """

    title: str
    sections: Sequence[Section]
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    warning: str = ""
    stamp: Mapping[str, str | bool] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def to_text(self, styled: bool = False) -> str:
        tables = [section.table.to_text(styled) for section in self.sections if section.table and section.printed]
        return "\n\n".join(filter(None, [self.warning, "\n".join(map(one_line, self.notes)), *tables, self.signature]))

    @property
    def signature(self) -> str:
        return f"Signature: {self.stamp['signature']}" if "signature" in self.stamp else ""

    def recoloured(self, methods: Sequence[str]) -> Self:
        """With colours given out over all these methods in turn, so that they agree with another report's."""
        colours = method_colours(methods, sort=False)
        sections = [replace(each, figure=each.figure and each.figure.recoloured(colours)) for each in self.sections]
        return replace(self, sections=sections)

    def body_html(self, link: str = "") -> str:
        """For a page that loads report.css, plotly.js, figures.js and tables.js itself.

        With `link`, a cell leads to that address, with what it is about as the query.
        """
        return _templates().get_template("sections.html").render(report=self, link=link)

    def write(
        self, folder: Path | str, figures: Sequence[str] = FIGURE_FORMATS, inputs: Sequence[Path] = ()
    ) -> list[Path]:
        """The sheets, each table as CSV, Markdown and LaTeX, the figures, and report.html, which needs no network.

        Nothing is written if that would replace one of `inputs`.
        """
        folder = Path(folder)
        tables = {section.name: section.table for section in self.sections if section.table}
        sheets = {**self.sheets} | {name: table.to_frame() for name, table in tables.items() if name not in self.sheets}
        texts = {
            "report.html": _templates().get_template("report.html").render(report=self, link="", plotly=get_plotlyjs())
        }
        for name, table in tables.items():
            texts |= {f"{name}.tex": table.to_latex(), f"{name}.md": table.to_markdown()}
        for section in (section for section in self.sections if section.prose):
            texts |= {
                f"{section.name}.txt": f"{section.prose}\n",
                f"{section.name}.tex": f"{latex_text(section.prose)}\n",
            }
        names = [*(f"{name}.csv" for name in sheets), *texts]
        for file in {file.resolve() for file in inputs} & {(folder / name).resolve() for name in names}:
            raise PaintjuryError(f"{file}: would be replaced by a result of the same name. Give another --out.")
        for name, sheet in sheets.items():
            write_sheet(sheet.assign(**self.stamp) if self.stamp else sheet, folder / f"{name}.csv")
        for name, text in texts.items():
            with replacing(folder / name) as partial:
                partial.write_text(text, encoding="utf-8")
        for section in self.sections:
            if section.figure and figures:
                from analysis.output.paper import save_figure  # matplotlib is slow to import

                names += (drawn := [f"{section.name}.{suffix}" for suffix in figures])
                save_figure(section.figure, [folder / name for name in drawn])
        _remove_outdated(folder, next(iter(self.sheets), ""), names)
        return [folder / name for name in names]


def _remove_outdated(folder: Path, kind: str, names: list[str]) -> None:
    """A table that an earlier report of this kind wrote, and this one lacks, would pass for current.

    One that the user has since edited is theirs, and stays.
    """
    file = folder / MANIFEST
    try:
        manifest = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        manifest = {}
    for old in folder.iterdir():
        if (
            old.name not in names
            and old.name in manifest.get(kind, {})
            and manifest[kind][old.name] == old.stat().st_mtime_ns
        ):
            old.unlink()
    with replacing(file) as partial:
        partial.write_text(json.dumps(manifest | {kind: {name: (folder / name).stat().st_mtime_ns for name in names}}))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["plotly"] = plotly_json
    templates.filters["latex"] = latex_text
    return templates
