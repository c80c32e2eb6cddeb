"""Each dashboard page on a large site, and what a participant waits while a researcher works it hard.

python -m benchmarks.dashboard
"""

import asyncio
import http.cookiejar
import time
import urllib.request
from collections.abc import Callable
from urllib.parse import urlencode, urlsplit

import numpy as np

import benchmarks.scratch_site  # noqa: F401  it starts Django
from benchmarks.http_client import Connection
from benchmarks.large_site import Site, fill_site, pages
from benchmarks.scoring import PAINTJURY
from benchmarks.voting import join, served
from studyweb.dashboard.accounts import login_link
from studyweb.jobs.models import Job, Snapshot

PAINTINGS, METHODS, VOTES = 1000, 20, 100_000
REPEATS, VOTERS, VOTES_EACH = 9, 40, 20


class Researcher:
    def __init__(self, port: int) -> None:
        self.address, self.cookies = f"http://127.0.0.1:{port}", http.cookiejar.CookieJar()
        self.opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(self.cookies))
        self.time(urlsplit(login_link()).path)

    def time(self, path: str, **fields: object) -> float:
        """In milliseconds. With `fields`, it posts them and follows the redirect."""
        token = {"csrfmiddlewaretoken": {each.name: each.value for each in self.cookies}.get("csrftoken")}
        began = time.perf_counter()
        self.opener.open(self.address + path, urlencode(fields | token, True).encode() if fields else None).read()
        return 1000 * (time.perf_counter() - began)


def wait_for_jobs() -> None:
    while Job.objects.filter(state__in=Job.UNFINISHED).exists():
        time.sleep(0.5)


async def waits(port: int, site: Site, meanwhile: Callable[[], object]) -> str:
    """Of participants who vote every 1.5 s."""
    waited = []

    async def take_part(number: int) -> None:
        await asyncio.sleep(1.5 * number / VOTERS)
        vote = await join(connection := Connection(port), site.study)
        for _ in range(VOTES_EACH):
            await asyncio.sleep(1.5)
            began = time.perf_counter()
            await vote(connection)
            waited.append(1000 * (time.perf_counter() - began))

    voting = asyncio.gather(*map(take_part, range(VOTERS)))
    while not voting.done():
        await asyncio.gather(asyncio.to_thread(meanwhile), asyncio.sleep(1))
    await voting
    return "median {:.0f} ms, p95 {:.0f} ms, worst {:.0f} ms".format(*np.percentile(waited, [50, 95, 100]))


def main() -> None:
    site = fill_site(PAINTINGS, METHODS, VOTES)
    with served([*PAINTJURY, "serve", "--port", "{port}"]) as port:
        researcher, paths = Researcher(port), pages(site)
        print(f"{'ms':22} {'first':>6} {'median':>6} {'worst':>6}")
        for name, path in paths.items():
            first = researcher.time(path)
            wait_for_jobs()
            times = [researcher.time(path) for _ in range(REPEATS)]
            print(f"{name:22} {first:6.0f} {np.median(times):6.0f} {max(times):6.0f}", flush=True)
        for each in Snapshot.objects.order_by("pk"):
            print(f"Off the request, {each.key.split()[0]}: {(each.ended - each.started).total_seconds():.1f} s")
        print("Votes, with nobody watching:", asyncio.run(waits(port, site, int)), flush=True)
        watch = lambda: (researcher.time(paths["live"]), researcher.time(paths["report"]))  # noqa: E731
        print("Votes, with the report asked for anew each second:", asyncio.run(waits(port, site, watch)), flush=True)
        wait_for_jobs()
        for count in (4, METHODS):
            methods, name = [f"m{number}" for number in range(count)], site.dataset.name
            study = {"slug": f"of-{count}", "title": "T", "kind": "pairwise", "dataset": name, "methods": methods}
            print(
                f"Saving a draft of {count} methods: {researcher.time('/dashboard/new-study/build/', **study):.0f} ms"
            )
            while not Job.objects.filter(kind="render", state="queued").exists():
                time.sleep(0.5)
            print(f"Deleting it: {researcher.time(f'/dashboard/studies/of-{count}/delete/', slug=''):.0f} ms")


if __name__ == "__main__":
    main()
