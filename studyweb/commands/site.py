"""The commands that work on the site in PAINTJURY_HOME."""

from pathlib import Path

import click

from paintjury.errors import counted, listing
from studyweb.commands.terminal import NEEDS_WORKER, PATH, progress_bar
from studyweb.home import DEFAULT_PORT, open_site


@click.command("import")
@click.argument("dataset", type=PATH)
@click.option("--generate", multiple=True, metavar="METHOD", help="A built-in method, or one that runs a program.")
@click.option("--protocol", help="standard, hub or a TOML file.", show_default="as before, else standard")
@click.option("--score/--no-score", default=True, help="Queue scoring.")
@click.option("--prune", is_flag=True, help="Remove from the site what the folder no longer has.")
def import_(dataset: Path, generate: tuple[str, ...], protocol: str | None, score: bool, prune: bool) -> None:
    """Copy a dataset folder into the site, and queue its jobs."""
    open_site()
    from metrics import load_protocol
    from studyweb.catalogue.importing import import_dataset
    from studyweb.catalogue.work import queue_work
    from studyweb.jobs.queueing import retry
    from studyweb.jobs.status import job_status
    from studyweb.studies.opening import failed_renders

    methods = dict.fromkeys(generate)
    with progress_bar("Importing") as progress:
        imported = import_dataset(dataset, load_protocol(protocol) if protocol else None, methods, prune, progress)
    row = imported.dataset
    queue_work(row, score)
    retry(failed_renders(row.studies.all()))
    sizes = f"{counted(row.paintings.count(), 'painting')}, {counted(row.methods.count() - 1, 'method')}"
    click.echo(f"{row.name}: {sizes}{'' if imported.changes else ', unchanged'}")
    for note in row.notes:
        click.echo(note)
    if imported.unasked:
        click.echo(f"Not generated, since they run a program: {listing(imported.unasked)}. Name them with --generate.")
    if imported.extra:
        action = "Removed" if prune else "Kept, though not in the folder (--prune removes them)"
        click.echo(f"{action}: {listing(imported.extra)}")
    if waiting := job_status().unfinished:
        click.echo(f"{counted(waiting, 'job')} queued. {NEEDS_WORKER}")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", help="Any other than loopback needs PAINTJURY_URL.")
@click.option("--worker/--no-worker", default=True, help="Run jobs on this machine too.")
def serve(port: int, host: str, worker: bool) -> None:
    """Run the web server and a worker for each queue."""
    from studyweb.commands.serving import listen, serve_site

    listener = listen(host, port)
    open_site()
    serve_site(listener, worker)


@click.command()
@click.argument("name", required=False)
def login(name: str | None) -> None:
    """Print a link that logs in to the dashboard once, as NAME or else as the first account."""
    open_site()
    from studyweb.dashboard.accounts import login_link

    click.echo(login_link(name))
