"""The commands that keep a site running: checking it, backing it up, and fetching weights for it."""

import os
from pathlib import Path

import click

from paintjury.errors import PaintjuryError, Problems, listing
from studyweb.commands.terminal import PATH, check_writable, progress_bar
from studyweb.home import open_site, start_django


@click.command()
def doctor() -> None:
    """Check the database, broker, storage, workers, GPU and weights."""
    start_django()
    from studyweb.doctor import FAULT, examine

    faulty = []
    for name, verdict, details in examine():
        click.echo(f"{name:9} {verdict:6}{details}")
        faulty += [name.lower()] * (verdict == FAULT)
    if faulty:
        raise PaintjuryError(f"Mend: {listing(faulty)}.")


@click.command()
@click.argument("file", type=PATH)
def backup(file: Path) -> None:
    """Write the whole site to a zip, even while it runs. Keep it private."""
    open_site()
    from studyweb.backups.archive import write_backup

    with progress_bar("Backing up") as progress:
        lacking = write_backup(file, progress)
    click.echo(f"Wrote {file}: {_contents()}, {file.stat().st_size / 2**20:,.1f} MB.")
    if lacking:
        raise PaintjuryError(f"It has every response, but the storage lacks the files {listing(lacking)}. See doctor.")


@click.command()
@click.argument("file", type=PATH)
def restore(file: Path) -> None:
    """Fill an empty site from a backup, on any database and storage."""
    open_site()
    from studyweb.backups.archive import restore_backup

    with progress_bar("Restoring") as progress:
        secret, lacking = restore_backup(file, progress)
    click.echo(f"Restored {_contents()}. If the site is running, start it again.")
    if os.environ.get("PAINTJURY_SECRET_KEY", "") not in ("", secret):
        click.echo(
            "PAINTJURY_SECRET_KEY is not the backup's, which is now in the home's file `secret`. Until you set it to "
            "that, preview links differ, and someone who withdrew from a Prolific study could start it again."
        )
    if lacking:
        raise PaintjuryError(f"Every response is restored, but the backup lacks the files {listing(lacking)}.")


@click.command()
@click.argument("protocol", default="standard")
@click.option("--out", type=PATH, metavar="DIR", help="Also copy them here, for a machine with no network.")
def weights(protocol: str, out: Path | None) -> None:
    """Download a protocol's weights: standard, hub or a TOML file."""
    from metrics import load_protocol
    from metrics.protocol import ROLES
    from metrics.weights import WEIGHTS_FOLDER, copy_weights, find_weights
    from paintjury.extras import require_extra

    chosen, problems = load_protocol(protocol), Problems()
    require_extra("metrics", "Fetching weights", ["huggingface_hub"])
    if out:
        check_writable(out)
    for role in ROLES:
        with problems.collect():
            found = find_weights(role, chosen.network(role))
            click.echo(f"{role:10} {copy_weights(found, out) if out else found.file}")
    if out and out.exists():
        click.echo(f"Copy {out} to the other machine, and set {WEIGHTS_FOLDER} there to its path.")
    problems.raise_any()


def _contents() -> str:
    from studyweb.catalogue.models import Dataset
    from studyweb.studies.models import Study

    datasets, studies = Dataset.objects.count(), Study.objects.count()
    return f"{datasets} dataset{'s' * (datasets != 1)} and {studies} stud{'y' if studies == 1 else 'ies'}"
