"""The commands that work on a table of votes or ratings, with no server or database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from paintjury.errors import PaintjuryError
from studyweb.commands.terminal import PATH, check_writable, show_written

LAYOUT = (
    click.option("--column", "columns", multiple=True, metavar="OURS=THEIRS", help="The file's name for a column."),
    click.option("--coding", multiple=True, metavar="VALUE=MEANING,…", help="Such as 1=left,0=right or n/a=skip."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="A column to pass over."),
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook."),
)
FIGURES = {"both": ("pdf", "svg"), "pdf": ("pdf",), "svg": ("svg",), "none": ()}


def layout_options(command: Any) -> Any:
    for option in reversed(LAYOUT):
        command = option(command)
    return command


@click.command()
@click.argument("file", type=PATH)
@layout_options
@click.option(
    "--wide", metavar="WHAT", help='What the columns of ratings are, such as criterion or "{painting}_{method}".'
)
@click.option("--header/--no-header", default=True, help="Whether a wide file has a header.")
@click.option("--scale", type=(float, float), metavar="LOW HIGH", help="The ends of the rating scale.")
@click.option("--scores", type=PATH, metavar="DIR", help="The output of `score`, to see which metric predicts people.")
@click.option("--paintings", type=PATH, metavar="CSV", help="A paintings.csv, to break votes down by medium.")
@click.option("--screening", type=PATH, metavar="TOML", help="Rules for excluding participants.")
@click.option("--method", metavar="NAME", help="Whose best and hardest paintings to show.", show_default="the first")
@click.option("--figures", type=click.Choice(list(FIGURES)), default="both", help="The figures' formats.")
@click.option("--out", type=PATH, metavar="DIR", show_default="FILE-analysis, in the current folder")
def analyze(
    file: Path,
    scores: Path | None,
    paintings: Path | None,
    screening: Path | None,
    method: str | None,
    figures: str,
    out: Path | None,
    **layout: Any,
) -> None:
    """Statistics, tables and figures from a CSV, TSV or xlsx file of votes or ratings, or from a study's export.

    \b
    Votes:   participant, painting, left, right, choice, and optionally question
    Ratings: participant, painting, method, rating, and optionally criterion
    """
    from analysis import read_responses, read_scores
    from analysis.reading.companions import with_media
    from analysis.reports.recipe import RECIPE_FILE, SCORES_FILE, Recipe, recipe_for, responses_in
    from analysis.stats.screening import read_screening

    out = out or Path(f"{file.resolve().stem if file.is_dir() else file.stem}-analysis")
    check_writable(out)
    with responses_in(file) as file:
        if recipe := recipe_for(file):
            click.echo(f"Following the export's {RECIPE_FILE}, with its exclusions.\n")
            scores = scores or (file.with_name(SCORES_FILE) if recipe.scored else None)
            layout["scale"] = layout["scale"] or recipe.scale
        responses, judged = read_responses(file, **_parsed(layout)), read_scores(scores) if scores else None
    recipe = recipe or Recipe(title=f"{'Votes' if 'choice' in responses else 'Ratings'} in {file.name}")
    if screening:
        rules, by_hand = read_screening(screening), recipe.screening.exclude if recipe.screening else {}
        recipe = recipe.model_copy(update={"screening": rules.model_copy(update={"exclude": by_hand | rules.exclude})})
    report = recipe.report(with_media(responses, paintings) if paintings else responses, judged, method)
    written = report.write(out, FIGURES[figures], inputs=[path for path in (file, scores, paintings) if path])
    click.echo(report.to_text(styled=True))
    show_written(written)


@click.command()
@click.option("--preference", type=float, help="The better method's share of votes, ties half.", show_default="0.65")
@click.option("--methods", type=int, help="How many are compared.", show_default="2")
@click.option("--paintings", type=click.IntRange(2, 10**6), multiple=True, show_default="5 to 200")
@click.option(
    "--trials", type=click.IntRange(1, 1000), multiple=True, help="For each participant.", show_default="12, 24, 48"
)
@click.option("--power", type=float, show_default="0.8")
@click.option("--ties", type=float, help="The share of votes that are ties.", show_default="0.1")
@click.option("--participant-sd", type=float, help="How much participants' preferences differ.", show_default="0.15")
@click.option("--painting-sd", type=float, help="How much the preference differs by painting.", show_default="0.15")
@click.option("--pilot", type=PATH, metavar="FILE", help="Votes to take the methods, ties and both SDs from.")
@layout_options
def plan(paintings: Sequence[int], trials: Sequence[int], pilot: Path | None, **options: Any) -> None:
    """How many participants, paintings and trials a pairwise study needs."""
    from analysis import Assumptions, from_pilot, plan_study, read_votes
    from analysis.reports.plan_table import plan_table
    from analysis.stats.planning import PAINTINGS, TRIALS
    from paintjury.toml import validate

    given = {name: value for name in Assumptions.model_fields if (value := options.pop(name)) is not None}
    if pilot:
        votes = read_votes(pilot, **_parsed(options))
        assumed = from_pilot(votes, **given)
        size = f"{votes['participant'].nunique()} participants and {votes['painting'].nunique()} paintings"
        click.echo("\n".join([*votes.attrs["notes"], f"The pilot has {size}; the fewer, the rougher its SDs.", ""]))
    else:
        assumed = validate(Assumptions, given, "plan")
    click.echo(plan_table(assumed, plan_study(assumed, paintings or PAINTINGS, trials or TRIALS)).to_text())


def _parsed(layout: dict[str, Any]) -> dict[str, Any]:
    # A value may hold commas, so a comma parts two codings only after a meaning.
    codings = [each for text in layout["coding"] for each in _split_codings(text)]
    columns = _mapping(layout["columns"], "--column takes OURS=THEIRS, such as participant=worker")
    if len({*columns.values()}) < len(columns):
        raise PaintjuryError("--column names one of the file's columns twice. Use each once.")
    coding = _mapping(codings, "--coding takes VALUE=MEANING, such as 1=left,0=right")
    return layout | {"columns": columns, "coding": coding}


def _split_codings(text: str) -> list[str]:
    codings = [""]
    for part in text.split(","):
        codings[-1:] = [codings[-1], part] if "=" in codings[-1] else [f"{codings[-1]},{part}".removeprefix(",")]
    return codings


def _mapping(pairs: Sequence[str], usage: str) -> dict[str, str]:
    mapping = {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs)}
    if not all(mapping.values()) or len(mapping) < len(pairs):
        raise PaintjuryError(f"{usage}, with each name used once.")
    return mapping
