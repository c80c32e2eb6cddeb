"""Votes a second beside oTree's, and the wait of 1,000 participants. Both sites commit each vote to SQLite.

python -m benchmarks.voting [--otree PATH/TO/bin/otree]

oTree needs an environment of its own: python -m venv DIR && DIR/bin/pip install otree
"""

import argparse
import asyncio
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
from django.db import transaction
from django.utils import timezone

from benchmarks.http_client import Connection
from benchmarks.scoring import PAINTJURY
from benchmarks.scratch_site import Study, bare_study
from benchmarks.servers import free_port
from footage import as_process
from footage.clips import write_clip, write_still
from generation.scenes import paint_scene
from studyweb.storage import read_stored, store_written
from studyweb.studies.enrolment import begin_trials, enrol, new_token
from studyweb.studies.models import Participant, Trial

CLIENTS, TRIALS, STORED = 50, 24, 100_000
HURRIED, ROUNDS, LOADED_ROUNDS = 1400, 15, 5
CROWD, ARRIVING_SECONDS, SECONDS_APART, VOTES_EACH = 1000, 60, 5, 20
FILES = ("painting.jpg", "left.mp4", "right.mp4")
Vote = Callable[[Connection], Awaitable[None]]


@contextmanager
def served(command: list[str], **options: object) -> Iterator[int]:
    port = free_port()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    server = subprocess.Popen([part.format(port=port) for part in command], **quiet, **options)
    try:
        time.sleep(8)
        yield port
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def grown_study() -> Study:
    """With 100,000 votes, and a real clip of 8 s behind every trial. The server waits 1 s for a viewing."""
    study, frames = bare_study(methods=4, paintings=100, seconds=1, trials=TRIALS), paint_scene("poppy-field", 81)
    video = store_written(".mp4", partial(write_clip, as_process(frames), frames[-1], 8))
    study.clips.update(video=video, still=store_written(".jpg", partial(write_still, frames[-1])))
    then = timezone.now() - timedelta(days=30)
    with transaction.atomic():
        for number in range(-(-STORED // TRIALS)):
            participant = enrol(study, new_token(), Participant.Source.LINK, then + timedelta(minutes=number))
            begin_trials(participant, then)
        Trial.objects.update(shown=then, answered=then, answers=["tie"])
        Participant.objects.update(done=TRIALS, answered=TRIALS, holding=False, finished=then, stage="done")
    print(f"{stored():,} votes stored. A clip has {len(read_stored(video)) / 1000:.0f} kB.", flush=True)
    return study


def stored() -> int:
    return Trial.objects.filter(answers__isnull=False).count()


async def join(connection: Connection, study: Study, clips: bool = False) -> Vote:
    door = f"/s/{study.slug}/"
    ticket = re.search(rb'name="ticket" value="([^"]+)"', (await connection.ask(door)).body)[1]
    link = (await connection.ask(door, f"ticket={quote(ticket)}", 302)).location
    await connection.ask(link)
    await connection.ask(link, "stage=instructions", 302)
    await connection.ask(link)
    position, shown = 0, time.perf_counter()

    async def vote(connection: Connection) -> None:
        nonlocal position, shown
        position += 1
        await asyncio.sleep(shown + study.design.seconds - time.perf_counter())
        if not json.loads((await connection.ask(f"{link}{position}/", "answer=left")).body)["saved"]:
            raise ConnectionError("A vote was not saved.")
        shown = time.perf_counter()
        for name in FILES if clips else ():
            await connection.ask(f"{link}{position + 2}/{name}")

    return vote


async def join_otree(connection: Connection, code: str) -> Vote:
    page = (await connection.ask(f"/InitializeParticipant/{code}", expect=307)).location
    await connection.ask(page)

    async def vote(connection: Connection) -> None:
        nonlocal page
        page = (await connection.ask(page, "choice=left", 302)).location
        await connection.ask(page)

    return vote


async def flat_out(port: int, joins: list, rounds: int) -> tuple[float, float]:
    """Arrivals and votes a second. Each client takes its share of the participants in turn, without a pause."""
    connections, waiting = [Connection(port) for _ in range(CLIENTS)], deque()

    async def arrive(connection: Connection) -> None:
        while joins:
            waiting.append(await joins.pop()(connection))

    async def vote(connection: Connection) -> None:
        nonlocal left
        while left > 0:
            left -= 1
            await (participant := waiting.popleft())(connection)
            waiting.append(participant)

    people, rates = len(joins), []
    left = people * rounds
    for work, amount in ((arrive, people), (vote, left)):
        await asyncio.sleep(1)
        began = time.perf_counter()
        await asyncio.gather(*map(work, connections))
        rates.append(amount / (time.perf_counter() - began))
    return rates[0], rates[1]


async def otree_rates(port: int) -> tuple[float, float]:
    connection = Connection(port)
    made = await connection.ask("/api/sessions", json.dumps({"session_config_name": "pairs", "num_participants": 100}))
    session = await connection.ask(f"/api/get_session/{json.loads(made.body)['code']}", "{}")
    codes = [each["code"] for each in json.loads(session.body)["participants"]]
    return await flat_out(port, [partial(join_otree, code=code) for code in codes], TRIALS - 4)


async def crowd(port: int, study: Study) -> str:
    """A wait runs from when the vote was due, so a slow server can't thin its own load."""
    waits = []

    async def take_part() -> None:
        connection = Connection(port)
        await asyncio.sleep(random.uniform(0, ARRIVING_SECONDS))
        vote = await join(connection, study)
        due = time.perf_counter()
        for _ in range(VOTES_EACH):
            due += SECONDS_APART
            await asyncio.sleep(due - time.perf_counter())
            await vote(connection)
            waits.append(time.perf_counter() - due)
        connection.close()

    errors = [*filter(None, await asyncio.gather(*(take_part() for _ in range(CROWD)), return_exceptions=True))]
    median, high, worst = 1000 * np.percentile(waits, [50, 95, 100])
    return f"median {median:.0f} ms, p95 {high:.0f} ms, worst {worst:.0f} ms, {len(errors)} errors {errors[:1] or ''}"


def main(otree: str | None) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    study, theirs = grown_study(), None
    if otree:
        with TemporaryDirectory() as folder:
            project = shutil.copytree(Path(__file__).with_name("otree_project"), Path(folder) / "project")
            (project / "_static").mkdir()
            environment = {"PATH": str(Path(otree).parent), "OTREE_PRODUCTION": "1"}
            with served([otree, "prodserver", "127.0.0.1:{port}"], cwd=project, env=environment) as port:
                _, theirs = asyncio.run(otree_rates(port))
        print(f"oTree      {theirs:6.0f} votes a second", flush=True)
    with served([*PAINTJURY, "serve", "--port", "{port}"]) as port:
        before = stored()
        arrivals, ours = asyncio.run(flat_out(port, [partial(join, study=study)] * HURRIED, ROUNDS))
        ratio = f", {ours / theirs:.1f}x" if theirs else ""
        print(f"Paintjury  {ours:6.0f} votes a second{ratio}; {arrivals:.0f} arrivals a second", flush=True)
        time.sleep(60)  # stay under the limit on arrivals a minute
        _, loaded = asyncio.run(flat_out(port, [partial(join, study=study, clips=True)] * CROWD, LOADED_ROUNDS))
        print(f"Paintjury  {loaded:6.0f} votes a second, each with the next trial's three files", flush=True)
        time.sleep(45)  # all of those have dropped out, and the crowd must fill their gaps
        print(f"{CROWD} participants: {asyncio.run(crowd(port, study))}", flush=True)
        sent = HURRIED * ROUNDS + CROWD * (LOADED_ROUNDS + VOTES_EACH)
        print(f"{stored() - before:,} votes stored of {sent:,} sent")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--otree")
    main(parser.parse_args().otree)
