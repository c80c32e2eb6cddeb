"""The commands that run, watch, cancel and retry the site's jobs."""

from typing import TYPE_CHECKING

import click

from paintjury.errors import PaintjuryError, counted, listing
from studyweb.home import open_site

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from studyweb.jobs.models import Job

MOST_LISTED = 200
IDS = click.argument("ids", metavar="[ID]...", nargs=-1, type=click.IntRange(1, 2**31))
ALL = click.option("--all", "everything", is_flag=True, help="Every job that can be.")


@click.command()
@click.option("--queue", "queues", multiple=True, type=click.Choice(["cpu", "gpu"]), show_default="both")
def worker(queues: tuple[str, ...]) -> None:
    """Run jobs: a worker for the cpu queue, and one for each GPU.

    Models and scoring are on the gpu queue. Without a GPU, one worker serves it on the CPU.
    """
    open_site()
    from studyweb.commands.serving import serve_queues

    serve_queues(list(dict.fromkeys(queues)) or ["cpu", "gpu"])


@click.group(invoke_without_command=True)
@click.pass_context
def jobs(context: click.Context) -> None:
    """List the jobs that are not done, or cancel or retry them."""
    open_site()
    from studyweb.jobs.models import Job
    from studyweb.jobs.status import job_status, listed_jobs

    if context.invoked_subcommand is None:
        for job in listed_jobs().exclude(state=Job.State.DONE).order_by("pk")[:MOST_LISTED]:
            state = f"{job.state} {job.progress:.0%}" if job.state == Job.State.RUNNING else job.state
            click.echo(f"{job.pk:6}  {job.queue}  {state:13} {job.title}")
            for line in job.error.splitlines():
                click.echo(f"{'':13}{line}")
        click.echo(job_status().line())


@jobs.command()
@IDS
@ALL
def cancel(ids: tuple[int, ...], everything: bool) -> None:
    """Stop jobs. One that is running stops at its next step, and stores nothing."""
    from studyweb.jobs import queueing

    click.echo(f"Cancelled {counted(queueing.cancel(_chosen(ids, everything)), 'job')}.")


@jobs.command()
@IDS
@ALL
def retry(ids: tuple[int, ...], everything: bool) -> None:
    """Run failed or cancelled jobs again."""
    from studyweb.jobs import queueing

    count = queueing.retry(_chosen(ids, everything), [queueing.State.FAILED, queueing.State.CANCELLED])
    click.echo(f"Queued {counted(count, 'job')} again.")


def _chosen(ids: tuple[int, ...], everything: bool) -> "QuerySet[Job]":
    from studyweb.jobs.models import Job

    if bool(ids) == everything:
        raise PaintjuryError("Give the jobs' numbers, which `paintjury jobs` lists, or --all.")
    chosen = Job.objects.all() if everything else Job.objects.filter(pk__in=ids)
    if unknown := sorted({*ids} - {*chosen.values_list("pk", flat=True)}):
        raise PaintjuryError(f"There is no job {listing(unknown)}. `paintjury jobs` lists them.")
    return chosen
