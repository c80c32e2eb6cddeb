"""The entry point. A name that is not one of ours goes to Django: changepassword, shell and so on."""

import io
import sys

import click

from paintjury import __version__
from paintjury.errors import PaintjuryError
from studyweb.commands import demo, files, jobs, paper, site, statistics, studies, upkeep


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name) or _django_command(cmd_name)


def _django_command(name: str) -> click.Command | None:
    from django.core.management import execute_from_command_line, get_commands

    from studyweb.home import start_django

    if name not in {*get_commands(), "changepassword", "createsuperuser", "clearsessions"}:
        return None

    @click.command(name, context_settings={"ignore_unknown_options": True}, add_help_option=False)
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        start_django()
        execute_from_command_line(["paintjury", name, *arguments])

    return command


@click.group(
    cls=Commands,
    commands=[
        demo.demo,
        files.generate,
        files.check,
        files.score,
        files.drift,
        paper.curate,
        paper.train,
        paper.attention,
        statistics.analyze,
        statistics.plan,
        site.import_,
        studies.study,
        site.serve,
        jobs.worker,
        jobs.jobs,
        site.login,
        upkeep.doctor,
        upkeep.backup,
        upkeep.restore,
        upkeep.weights,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="paintjury")
def paintjury() -> None:
    """Score generated painting processes, and ask people what they think of them."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # an ASCII terminal has no arrows
    try:
        paintjury()
    except PaintjuryError as error:
        sys.exit(str(error))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"{cause}. Check the path, its permissions and the free disk space.")
    except Exception as error:
        from studyweb.outages import explain

        if advice := explain(error):
            sys.exit(advice)
        raise
