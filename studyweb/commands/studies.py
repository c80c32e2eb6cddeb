"""The commands that run a study."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from paintjury.errors import counted, listing
from studyweb.commands.terminal import NEEDS_WORKER, PATH, check_writable, show_written
from studyweb.home import open_site

if TYPE_CHECKING:
    from studyweb.studies.models import Study


def _find(slug: str) -> "Study":
    open_site()
    from studyweb.studies.opening import find_study

    return find_study(slug)


@click.group()
def study() -> None:
    """Create, run and export studies."""


@study.command()
@click.argument("file", type=PATH)
def create(file: Path) -> None:
    """Open the study that a TOML file describes, and print its link."""
    open_site()
    from studyweb.studies.design import read_design
    from studyweb.studies.links import preview_link, study_link
    from studyweb.studies.models import Study
    from studyweb.studies.opening import cautions, failed_renders, open_study

    given = read_design(file)
    failures = list(failed_renders(Study.objects.filter(slug=given.slug)))
    row = open_study(given)
    for job in failures:
        click.echo(f"Failed, and queued again: {job.title}. {job.error}")
    design, chosen = row.design, row.design.paintings or []
    click.echo(
        f"{row.slug}: {counted(len(design.methods), 'method')} on {counted(len(chosen), 'painting')}, "
        f"{counted(design.trials, 'trial')} for each participant, about {counted(design.minutes, 'minute')}"
    )
    if left_out := sorted({*row.dataset.paintings.values_list("name", flat=True)} - {*chosen}):
        click.echo(f"Not in the study: {listing(left_out)}")
    for caution in cautions(design):
        click.echo(caution)
    preparing = row.state == row.State.PREPARING
    click.echo(f"It opens when its clips' jobs end. {NEEDS_WORKER}" if preparing else f"It is {row.status}.")
    click.echo(f"Try it, uncounted: {preview_link(row)}")
    if design.open_link or design.prolific:
        click.echo(f"The link for {'Prolific' if design.prolific else 'participants'}:\n{study_link(row)}")
    else:
        click.echo(f"Make personal links with: paintjury study invite {row.slug} NAME...")


@study.command()
@click.argument("slug")
@click.argument("names", nargs=-1, required=True)
def invite(slug: str, names: tuple[str, ...]) -> None:
    """Print a personal link for each name. The same name gets the same link."""
    row = _find(slug)
    from studyweb.studies import enrolment
    from studyweb.studies.links import personal_link

    for name, participant in enrolment.invite(row, names).items():
        click.echo(f"{name}\t{personal_link(participant)}")


@study.command()
@click.argument("slug")
def pause(slug: str) -> None:
    """Let nobody new begin. Those under way can finish."""
    _limit(slug, paused=True)


@study.command()
@click.argument("slug")
def resume(slug: str) -> None:
    """Let people begin again."""
    _limit(slug, paused=False)


@study.command()
@click.argument("slug")
@click.argument("participants", type=click.IntRange(0, 10**6))
def cap(slug: str, participants: int) -> None:
    """Let nobody begin while this many have finished or are under way. 0 lifts the cap."""
    _limit(slug, cap=participants or None)


def _limit(slug: str, **limits: bool | int | None) -> None:
    row = _find(slug)
    from studyweb.studies.opening import limit_arrivals

    limit_arrivals(row, **limits)
    row.refresh_from_db()
    capped = f"a cap of {counted(row.cap, 'participant')}" if row.cap else "no cap"
    click.echo(
        f"{slug} is {row.status}{', and will be paused' * (row.paused and row.status != 'paused')}, with {capped}."
    )


@study.command()
@click.argument("slug")
@click.option("--now", is_flag=True, help="Even if participants are under way.")
def close(slug: str, now: bool) -> None:
    """Stop giving out trials, for good. The answers stay."""
    row = _find(slug)
    from studyweb.studies.opening import close_study

    close_study(row, cut_off=now)
    click.echo(f"{slug} is closed.")


@study.command()
@click.argument("slug")
@click.argument("file", type=PATH)
def prolific(slug: str, file: Path) -> None:
    """Read Prolific's export, and leave out the returned and rejected submissions."""
    row = _find(slug)
    from studyweb.studies.prolific import import_submissions

    click.echo("\n".join(import_submissions(row, file).lines()))


@study.command()
@click.argument("slug")
@click.option("--out", type=PATH, metavar="DIR", required=True)
def export(slug: str, out: Path) -> None:
    """Write a study's responses, under pseudonyms, and its report."""
    row = _find(slug)
    from studyweb.studies.results import export_study

    check_writable(out)
    written = export_study(row, out)
    show_written(written)
    if not any(file.suffix == ".html" for file in written):
        click.echo("There are no responses yet, and so no report.")


@study.command()
@click.argument("slug")
@click.option("--out", type=PATH, metavar="FILE", required=True)
def identities(slug: str, out: Path) -> None:
    """Write which name or Prolific ID is behind each pseudonym. Keep it private."""
    row = _find(slug)
    from studyweb.studies.results import export_identities

    click.echo(f"Wrote {counted(export_identities(row, out), 'participant')} to {out}")
