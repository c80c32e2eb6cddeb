"""Whatever is too slow for a request: a job works it out, and the page reads the result."""

import json
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from paintjury import __version__
from paintjury.remembered import digest_of
from studyweb.jobs.models import Job, Snapshot
from studyweb.jobs.queueing import Order, enqueue
from studyweb.storage import read_stored

PAGE = "page.json"
# A watched study is worked out again only after resting this many times as long as it took.
RESTING = 4
RETRY_AFTER, KEPT_FOR = timedelta(minutes=1), timedelta(days=30)


@dataclass(frozen=True)
class Subject:
    """A snapshot with another `basis` is wrong, and is never shown. One with another `extent` is only behind."""

    order: Order
    basis: object
    extent: object = None

    @property
    def marks(self) -> dict[str, str]:
        return {"basis": digest_of([__version__, self.basis]), "extent": digest_of(self.extent)}


@dataclass(frozen=True)
class Look:
    """It is `settled` if there is nothing to wait for. Otherwise `job` is at work on it, or has failed."""

    snapshot: Snapshot | None
    current: bool
    settled: bool
    job: Job | None = None

    @property
    def page(self) -> Any:
        return self.snapshot and _read_page(self.snapshot.files[PAGE])


def look(subject: Subject, since: datetime | None = None) -> Look:
    """The latest snapshot. Another is ordered unless this one is current, or was begun after `since`.

    With no `since`, nobody is waiting, and the order is put off while the last one rests.
    """
    marks, key, now = subject.marks, subject.order.key, timezone.now()
    snapshot = Snapshot.objects.filter(key=key, basis=marks["basis"]).first()
    if snapshot and snapshot.extent == marks["extent"]:
        return Look(snapshot, current=True, settled=True)
    if snapshot and (snapshot.started >= since if since else now < _rested(snapshot)):
        return Look(snapshot, current=False, settled=True)
    jobs = Job.objects.filter(key=key).order_by("-heard")
    job = jobs.filter(state__in=Job.UNFINISHED).first() or jobs.first()
    if job is None or job.state == Job.State.DONE or (job.state not in Job.UNFINISHED and _cooled(job, now)):
        job = enqueue(subject.order)
    return Look(snapshot, current=False, settled=False, job=job)


def take(describe: Callable[[], Subject], write: Callable[[Path], Mapping[str, Any]]) -> None:
    """`write` puts any files in the folder that it is given, and returns what the page shows."""
    started, subject = timezone.now(), describe()
    key, prefix = subject.order.key, secrets.token_hex(8)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / PAGE).write_text(json.dumps(write(folder)))
        files = {}
        for path in folder.iterdir():
            with path.open("rb") as file:
                files[path.name] = default_storage.save(f"{_folder(key)}/{prefix}-{path.name}", File(file))
    earlier = Snapshot.objects.filter(key=key).values_list("files", flat=True).first() or {}
    values = {"files": files, "started": started, "ended": timezone.now(), **subject.marks}
    Snapshot.objects.update_or_create(key=key, defaults=values)
    _delete_files(key, keep={*files.values(), *earlier.values()})  # a request may be about to read the earlier
    kept = False
    try:
        # Whoever changed the basis meanwhile may have discarded the snapshot before it was there.
        kept = describe().marks["basis"] == subject.marks["basis"]
    finally:
        if not kept:
            discard(key)
    for old in Snapshot.objects.filter(ended__lt=started - KEPT_FOR).values_list("key", flat=True):
        discard(old)


def discard(key: str) -> None:
    """With all its files, which may hold what someone has withdrawn."""
    Snapshot.objects.filter(key=key).delete()
    _read_page.cache_clear()
    _delete_files(key, keep=set())


def _delete_files(key: str, keep: set[str]) -> None:
    with suppress(FileNotFoundError):
        for name in {f"{_folder(key)}/{name}" for name in default_storage.listdir(_folder(key))[1]} - keep:
            default_storage.delete(name)


def _folder(key: str) -> str:
    return f"snapshots/{digest_of(key)[:32]}"


def _rested(snapshot: Snapshot) -> datetime:
    return snapshot.ended + RESTING * (snapshot.ended - snapshot.started)


def _cooled(job: Job, now: datetime) -> bool:
    return job.heard is None or job.heard < now - RETRY_AFTER


@lru_cache(16)
def _read_page(name: str) -> Any:
    return json.loads(read_stored(name))
