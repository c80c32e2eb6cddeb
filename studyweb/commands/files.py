"""The commands that work on a dataset folder, with no server or database."""

from pathlib import Path

import click

from paintjury.errors import PaintjuryError, counted, listing
from studyweb.commands.terminal import PATH, check_writable, progress_bar, show_written

WITH_TRAINED = click.option("--with-trained", is_flag=True, help="Include the paintings that a method was trained on.")


@click.command()
@click.argument("dataset", type=PATH)
@click.argument("methods", metavar="METHOD...", nargs=-1, required=True)
@WITH_TRAINED
def generate(dataset: Path, methods: tuple[str, ...], with_trained: bool) -> None:
    """Generate each method's processes into a dataset folder.

    A METHOD is set up by methods/METHOD/method.toml, or is built in: loomis-5b, loomis-14b, vace,
    crossfade, deblur, strokes.
    """
    from generation import generate_dataset

    with progress_bar("Generating") as progress:
        outcomes = generate_dataset(dataset, methods, progress, with_trained)
    for outcome in outcomes:
        click.echo(f"{outcome.folder}: {len(outcome.generated)} generated, {len(outcome.current)} up to date")
        if outcome.foreign:
            click.echo(f"  Kept as they are, since Paintjury did not generate them: {listing(outcome.foreign)}")


@click.command()
@click.argument("dataset", type=PATH)
def check(dataset: Path) -> None:
    """List every problem with a dataset's files, without scoring."""
    from footage import check_dataset
    from footage.records import stale_notes

    with progress_bar("Checking") as progress:
        contents = check_dataset(dataset, progress)
    paintings = contents.paintings
    click.echo(f"{contents.name}: {counted(len(paintings), 'painting')}, and every file can be read.")
    having = {"truth": [id for id in paintings if paintings[id].truth]}
    for name, ids in (having | {name: list(method.processes) for name, method in contents.methods.items()}).items():
        lacking = sorted({*paintings} - {*ids})
        click.echo(f"  {name}: has {len(ids)}" + (f", lacks {listing(lacking)}" if lacking else ""))
    if not contents.methods:
        click.echo("There is no method yet. Put each one's processes in methods/NAME/.")
    for note in [*contents.notes, *stale_notes(contents)]:
        click.echo(note)


@click.command()
@click.argument("dataset", type=PATH)
@click.option("--protocol", default="standard", help="standard, hub or a TOML file.")
@click.option(
    "--metrics",
    metavar="A,B",
    help="Of fid, kid, lpips, clip, dinov2, ddc, pace, iou, final_lpips, final_clip, final_dinov2.",
    show_default="all",
)
@click.option("--methods", metavar="A,B", help="The methods to compare, in the table's order.", show_default="all")
@click.option("--fast", is_flag=True, help="Use reduced precision where the hardware has it.")
@click.option("--device", help="cpu, cuda or cuda:N.", show_default="cuda if there is one")
@click.option("--pivot", metavar="TAG", help="The tag across the top of the table by tag.")
@click.option("--out", type=PATH, metavar="DIR", show_default="DATASET-scores, in the current folder")
@WITH_TRAINED
def score(
    dataset: Path,
    protocol: str,
    metrics: str | None,
    methods: str | None,
    fast: bool,
    device: str | None,
    pivot: str | None,
    with_trained: bool,
    out: Path | None,
) -> None:
    """Score a dataset's methods against the truth."""
    from analysis.reports.score_report import score_report, unavailable_notes
    from analysis.reports.score_tables import choose_pivot
    from footage import open_dataset
    from metrics import Scorer

    scorer = Scorer(protocol, metrics, fast=fast, device=device)
    contents = open_dataset(dataset)
    if methods:
        contents = contents.with_methods([name.strip() for name in methods.split(",")])
    out = out or Path(f"{contents.name}-scores")
    check_writable(out)
    choose_pivot({name: method.settings.tags for name, method in contents.methods.items()}, pivot)  # fails early
    with progress_bar("Scoring") as progress:
        scores = scorer.score(contents, progress, with_trained)
    if not scores.summary.empty:  # an earlier result is worth more than an empty one
        report = score_report(scores, pivot)
        written = report.write(out)
        click.echo(report.to_text(styled=True))
        show_written(written)
    if scores.unavailable:
        raise PaintjuryError("\n".join(unavailable_notes(scores.unavailable)))


@click.command()
@click.argument("dataset", type=PATH)
@click.argument("method")
@click.option("--paintings", type=click.IntRange(1), default=3, help="How many to try it on.")
@click.option("--protocol", default="standard", help="standard, hub or a TOML file.")
@click.option("--metrics", metavar="A,B", default="lpips,dinov2,ddc,pace")
@click.option("--out", type=PATH, metavar="DIR", show_default="METHOD-drift, in the current folder")
def drift(dataset: Path, method: str, paintings: int, protocol: str, metrics: str, out: Path | None) -> None:
    """Measure how far `approximate = true` takes a Wan method from its exact frames, and what it saves."""
    from metrics import Scorer
    from studyweb.drift import drift_report

    out = out or Path(f"{method}-drift")
    check_writable(out)
    with progress_bar("Generating and scoring") as progress:
        report = drift_report(dataset, method, Scorer(protocol, metrics), paintings, out, progress)
    written = report.write(out)
    click.echo(f"{report.sections[0].finding}\n\n{report.to_text(styled=True)}")
    show_written(written)
