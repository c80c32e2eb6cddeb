"""Running the web server and the workers together, and stopping them together."""

import contextlib
import ipaddress
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from paintjury.errors import PaintjuryError
from studyweb.home import public_url, remember_url
from studyweb.jobs.gpus import VISIBLE, visible_gpus

STATUS_SECONDS = 10
Children = dict[str, subprocess.Popen[bytes]]


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything else starts, so that a taken port fails at once and early visitors wait in line."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise PaintjuryError(f"Can't listen on {host}:{port} ({cause}). Choose another with --port.") from error
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback and not public_url():
        listener.close()
        raise PaintjuryError(
            f"--host {host} lets other machines in. Set PAINTJURY_URL to the address that they will use, "
            f"such as http://192.168.1.20:{port}."
        )
    return listener


def announce(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    remember_url(public_url() or f"http://{f'[{host}]' if ':' in host else host}:{port}")


def serve_site(listener: socket.socket, workers: bool, lines: Mapping[str, str] | None = None) -> None:
    """Print the login link and `lines`, then serve until told to stop. With `lines`, the link skips the set-up."""
    from studyweb.dashboard.accounts import login_link
    from studyweb.jobs.models import Job

    with _supervising() as (children, stopping):
        children["web server"] = _start("web", str(listener.fileno()), listener)
        children |= _start_workers("worker", Job.Queue.values if workers else [])
        announce(listener)
        shown = {
            "Dashboard": f"{login_link()}{'?look' * bool(lines)}  (logs in once; `paintjury login` prints another)",
            **(lines or {}),
        }
        click.echo("\n" + "".join(f"  {name + ':':<11}{text}\n" for name, text in shown.items()) + "\nCtrl+C stops.")
        _watch(children, stopping)


def serve_queues(queues: Sequence[str]) -> None:
    """Until told to stop, or until no worker is left."""
    with _supervising() as (children, stopping):
        children |= _start_workers("talkative worker", queues)
        click.echo(f"Waiting for jobs: {', '.join(children)}. Ctrl+C stops.")
        while not stopping.wait(0.5):
            if all(child.poll() is not None for child in children.values()):
                raise PaintjuryError("Every worker has stopped; their last words are above.")


@contextlib.contextmanager
def _supervising() -> Iterator[tuple[Children, threading.Event]]:
    children: Children = {}
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    try:
        yield children, stopping
    finally:
        for child in children.values():
            assert child.stdin is not None
            child.stdin.close()
        for child in children.values():
            child.wait()


def _start_workers(role: str, queues: Sequence[str]) -> Children:
    """One for each queue, so that long work never holds up short, and on the gpu queue one for each GPU."""
    children: Children = {}
    for queue in queues:
        gpus = visible_gpus() if queue == "gpu" else []
        children |= {f"gpu worker {gpu}": _start(role, queue, **{VISIBLE: gpu}) for gpu in gpus} or {
            f"{queue} worker": _start(role, queue)
        }
    return children


def _start(
    role: str, argument: str, listener: socket.socket | None = None, /, **environment: str
) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "studyweb.commands.child", role, argument]
    # manage.py runs without an install, and so must its children.
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[2])]))
    descriptors = [listener.fileno()] if listener else []
    return subprocess.Popen(
        command,
        env=os.environ | {"PYTHONPATH": path} | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=descriptors,
        start_new_session=True,
    )


def _watch(children: Mapping[str, subprocess.Popen[bytes]], stopping: threading.Event) -> None:
    """Show the jobs' progress. Participants can vote without a worker, so only the web server's end is fatal."""
    from django.db import Error, close_old_connections

    from studyweb.jobs.status import job_status

    alive, busy, told = dict(children), False, 0.0
    while not stopping.wait(1):
        for name in [name for name, child in alive.items() if child.poll() is not None]:
            if name == "web server":
                raise PaintjuryError("The web server stopped; its last words are above. Start it again.")
            click.echo(
                f"The {name} stopped. Start another with: paintjury worker --queue {name.split()[0]}",
                err=True,
            )
            del alive[name]
        with contextlib.suppress(Error):
            close_old_connections()
            status = job_status()
            if status.unfinished and time.monotonic() - told >= STATUS_SECONDS:
                click.echo(status.line())
                told = time.monotonic()
            elif busy and not status.unfinished:
                click.echo(f"{status.line()}. All have ended.")
            busy = bool(status.unfinished)
