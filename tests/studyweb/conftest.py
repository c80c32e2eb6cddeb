import io
import os
import re
import signal
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from studyweb.catalogue.importing import import_dataset
from studyweb.dashboard.accounts import login_link
from studyweb.jobs import running
from studyweb.jobs.celery import app
from studyweb.jobs.running import run_job
from studyweb.studies.design import Design
from studyweb.studies.opening import open_study
from tests.conftest import lacking
from tests.makers import METHODS
from tests.studyweb.people import Person


@pytest.fixture(autouse=True)
def empty_storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


@pytest.fixture
def messages(db, monkeypatch):
    """The job ids that were sent to the broker. Real brokers and workers are in test_serving.py."""
    sent = []
    monkeypatch.setattr(running, "HEARTBEAT_SECONDS", 3600)  # its thread would wait for the test's transaction
    monkeypatch.setattr(app, "send_task", lambda name, arguments, **_: sent.append(arguments[0]))
    return sent


@pytest.fixture
def run_jobs(messages):
    def run():
        while messages:
            run_job(messages.pop(0))

    return run


@pytest.fixture
def designed():
    usual = {"slug": "first", "title": "A <b>study</b>", "kind": "pairwise", "dataset": "pictures"}
    usual |= {"methods": [*METHODS, "truth"], "trials": 3, "seconds": 1}
    return lambda **settings: Design(**usual | ({} if "practice_paintings" in settings else {"practice": 0}) | settings)


@pytest.fixture
def design(designed):
    return designed()


@pytest.fixture
def opened(dataset, designed, run_jobs):
    def open_with(**settings):
        import_dataset(dataset)
        row = open_study(designed(**settings))
        run_jobs()
        row.refresh_from_db()
        return row

    return open_with


@pytest.fixture
def study(opened):
    return opened()


class Clock:
    def __init__(self):
        self.now = timezone.now()

    def advance(self, seconds):
        self.now += timedelta(seconds=seconds)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def person(clock):
    return lambda study, query="", link=None: Person(study, clock, query, link)


class Researcher(Client):
    """Logged in, and as patient as a page is: it runs the jobs that a page waits for."""

    def see(self, path, **query):
        response = self.get(path, query or None, follow=True)
        if self.messages:
            self.run_jobs()
            response = self.get(path, query or None, follow=True)
        assert response.status_code == 200, path
        return response

    def read(self, path, **query):
        return self.see(path, **query).text

    def do(self, path, **fields):
        response = self.post(path, fields)
        self.run_jobs()
        return self.read(response.url) if response.status_code == 302 else response.text

    def unzip(self, path):
        return zipfile.ZipFile(io.BytesIO(self.see(path).getvalue()))


@pytest.fixture
def researcher(messages, run_jobs):
    client = Researcher()
    client.messages, client.run_jobs = messages, run_jobs
    client.get(login_link())
    return client


class Terminal:
    """Runs the command as a user does, in a home and a working folder of its own."""

    def __init__(self, folder):
        self.folder, self.started = folder, []
        self.environment = {"PAINTJURY_HOME": str(folder / "home")}
        self.program = [sys.executable, "-c", "from studyweb.commands.main import main; main()"]

    def start(self, *arguments):
        log = self.folder / f"command-{len(self.started)}.log"
        command = [*self.program, *map(str, arguments)]
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.output = log.read_text
        process.expect = lambda pattern, seconds=60: wait_for(
            lambda: re.search(pattern, log.read_text()), seconds, log.read_text
        )
        self.started.append(process)
        return process

    def run(self, *arguments, code=0):
        process = self.start(*arguments)
        assert process.wait(1200) == code and "Traceback" not in process.output(), process.output()
        return process.output()

    def stop(self):
        for process in self.started:
            if process.poll() is None:
                process.send_signal(signal.SIGTERM)
                process.wait(30)


def is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def wait_for(condition, seconds=60, explain=str):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.1)
    return result


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    terminal.stop()


@pytest.fixture
def machine(tmp_path):
    """Makes terminals that share no folder."""
    made = []

    def make(name, *servers, **settings):
        (tmp_path / name).mkdir()
        made.append(terminal := Terminal(tmp_path / name))
        terminal.environment |= {"PAINTJURY_CACHE": str(tmp_path / name / "cache"), **settings}
        for server in servers:
            terminal.environment |= server.settings
        return terminal

    yield make
    for terminal in made:
        terminal.stop()


@pytest.fixture
def started():
    """Starts servers from benchmarks.servers."""
    with ExitStack() as stack:

        def start(kind, *arguments):
            if not kind.find():
                lacking(f"needs {kind.program}: install {kind.package}")
            return stack.enter_context(kind(*arguments))

        yield start
