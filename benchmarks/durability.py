"""Simulated participants vote while the site is killed. Every vote that it acknowledged must be there, once.

python -m benchmarks.durability [--postgresql] [--votes 100000] [--kills 50]

At every fifth kill, Redis and PostgreSQL get `kill -9` too. The last tenth of the votes have no broker and no worker.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from urllib.parse import quote

from benchmarks.http_client import Connection, Reply
from benchmarks.scoring import PAINTJURY
from benchmarks.servers import PostgreSQL, Redis, Server, free_port, kill_tree

TRIALS, MOST_AT_ONCE, KILLS_A_RESTART = 100, 250, 5
CHOICES = ("left", "tie", "right")


class Crowd:
    """Like the page's script, it sends a thing again until the site replies. `told` is what was acknowledged."""

    def __init__(self, port: int, slug: str) -> None:
        self.port, self.door = port, f"/s/{slug}/"
        self.told: dict[tuple[str, int], str] = {}
        self.counts = Counter[str]()

    async def take_part(self, trials: int) -> None:
        connection = Connection(self.port)
        ticket = re.search(rb'name="ticket" value="([^"]+)"', (await self.insist(connection, self.door)).body)[1]
        link = (await self.insist(connection, self.door, f"ticket={quote(ticket)}", 302)).location
        await self.insist(connection, link, "stage=instructions", 302)
        for position in range(1, trials + 1):
            await asyncio.sleep(1)
            choice = random.choice(CHOICES)
            if json.loads((await self.insist(connection, f"{link}{position}/", f"answer={choice}")).body)["saved"]:
                self.told[link.split("/")[2], position] = choice
        connection.close()

    async def insist(self, connection: Connection, path: str, body: str | None = None, expect: int = 200) -> Reply:
        while True:
            try:
                return await asyncio.wait_for(connection.ask(path, body, expect), 15)
            except (OSError, asyncio.IncompleteReadError, TimeoutError):
                connection.close()
                self.counts["requests sent again"] += 1
                await asyncio.sleep(random.uniform(0.5, 1.5))


async def storm(crowd: Crowd, votes: int, kills: int, redis: Redis, servers: list[Server], trials: int) -> None:
    def serve(*options: str) -> subprocess.Popen:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([*PAINTJURY, "serve", "--port", str(crowd.port), *options], **quiet)

    async def one_of_many() -> None:
        async with room:
            await crowd.take_part(trials)

    room, site = asyncio.Semaphore(MOST_AT_ONCE), serve()
    voting = asyncio.gather(*(one_of_many() for _ in range(votes // trials)))
    try:
        for kill in range(1, kills + 1):
            due = max(len(crowd.told) + 1, 0.9 * votes * kill / kills)
            while len(crowd.told) < due and not voting.done():
                await asyncio.sleep(0.01)
            if kill % KILLS_A_RESTART == 0:  # first, so that the site meets their absence
                for server in servers:
                    server.kill()
                    await asyncio.to_thread(server.start)
                crowd.counts["restarts of the other servers"] += 1
                due = len(crowd.told) + 1
                while len(crowd.told) < due and not voting.done():
                    await asyncio.sleep(0.01)
            kill_tree(site)
            crowd.counts["kills"] += not voting.done()
            if kill == kills:
                redis.kill()
            site = serve(*["--no-worker"] * (kill == kills))
        before = len(crowd.told)
        await voting
        crowd.counts["with no broker or worker"] = len(crowd.told) - before
    finally:
        kill_tree(site)


def run(votes: int, kills: int, trials: int, redis: Redis, servers: list[Server]) -> Counter[str]:
    from django.db import connection
    from django.db.models import Count, Sum

    from benchmarks.scratch_site import bare_study
    from studyweb.studies.models import Trial

    study = bare_study(methods=4, paintings=100, seconds=1, trials=trials)
    crowd, began = Crowd(free_port(), study.slug), time.monotonic()
    asyncio.run(storm(crowd, votes, kills, redis, servers, trials))
    connection.close()
    rows = list(Trial.objects.exclude(answered=None).values_list("participant__token", "position", "answers"))
    stored = Counter((token, position, *answers) for token, position, answers in rows)
    counted = dict(Trial.objects.filter(counted=True).values_list("cell").annotate(Count("pk")))
    return Counter(
        {
            **crowd.counts,
            "acknowledged": len(crowd.told),
            "stored exactly once": sum(stored[*place, choice] == 1 for place, choice in crowd.told.items()),
            "stored": len(rows),
            "tallied": study.participants.aggregate(all=Sum("answered"))["all"],
            "extra participants": study.participants.count() - votes // trials,
            "miscounted cells": sum(held != counted.get(pk, 0) for pk, held in study.cells.values_list("pk", "held")),
            "seconds": round(time.monotonic() - began),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--votes", type=int, default=100_000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--trials", type=int, default=TRIALS, help="for each participant")
    given = parser.parse_args()
    with ExitStack() as stack:
        started = [stack.enter_context(kind()) for kind in [Redis, PostgreSQL][: 1 + given.postgresql]]
        os.environ |= {f"SCRATCH_{name}": value for server in started for name, value in server.settings.items()}
        outcome = run(given.votes, given.kills, given.trials, started[0], started)
    print(", ".join(f"{name}: {count:,}" for name, count in outcome.items()))
    whole = {outcome[name] for name in ("acknowledged", "stored exactly once", "stored", "tallied")} == {given.votes}
    raise SystemExit(not whole or bool(outcome["extra participants"] or outcome["miscounted cells"]))
