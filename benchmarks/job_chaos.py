"""Real workers are killed at random while the broker is wiped and messages come twice. Each job must end once.

python -m benchmarks.job_chaos [--jobs 200] [--redis]
"""

import argparse
import hashlib
import os
import random
import subprocess
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.scoring import PAINTJURY
from benchmarks.servers import Redis, kill_tree

WORKERS, LEASE_SECONDS, MOST_SECONDS = 2, 6, 1800
SECONDS_BETWEEN_KILLS = (3, 8)


def write_dataset(folder: Path, jobs: int) -> Path:
    (folder / "paintings").mkdir(parents=True)
    for number in range(jobs):
        noise = Image.frombytes("RGB", (8, 6), random.randbytes(144))
        noise.resize((160, 120), Image.Resampling.BICUBIC).save(folder / "paintings" / f"{number:03}.png")
    (method := folder / "methods" / "fade").mkdir(parents=True)
    (method / "method.toml").write_text('generator = "deblur"\nframes = 30\nsize = 400')
    return folder


def is_whole(file: Path) -> bool:
    return hashlib.sha256(file.read_bytes()).hexdigest() == file.stem


def run(folder: Path, jobs: int) -> Counter:
    from benchmarks import scratch_site  # noqa: F401
    from studyweb.catalogue.importing import import_dataset
    from studyweb.catalogue.models import Process
    from studyweb.catalogue.work import queue_work
    from studyweb.jobs.celery import RUN_JOB, app
    from studyweb.jobs.models import Job

    def start() -> subprocess.Popen:
        return subprocess.Popen([*PAINTJURY, "worker", "--queue", "cpu"], stdout=subprocess.DEVNULL, stderr=log)

    files, seen, done = Path(os.environ["PAINTJURY_HOME"]) / "files", set(), Counter()
    queue_work(import_dataset(write_dataset(folder / "pictures", jobs)).dataset, score=False)
    with (folder / "log").open("w") as log:
        workers, began, due = [start() for _ in range(WORKERS)], time.monotonic(), 0
        try:
            while Job.objects.filter(state__in=Job.UNFINISHED).exists() and time.monotonic() < began + MOST_SECONDS:
                for file in {*files.glob("*/[!.]*")} - seen:
                    seen.add(file)
                    done["partial files"] += not is_whole(file)
                running = Job.objects.filter(state=Job.State.RUNNING)
                if time.monotonic() > due and running.exists() and not running.filter(attempts=3).exists():
                    kill_tree(workers[victim := random.randrange(WORKERS)])
                    workers[victim], due = start(), time.monotonic() + random.uniform(*SECONDS_BETWEEN_KILLS)
                    done["kills"] += 1
                    if done["kills"] % 2:
                        done["messages wiped"] += wipe(app)
                    else:
                        for pk in Job.objects.values_list("pk", flat=True):
                            app.send_task(RUN_JOB, [pk], queue="cpu")
                            done["messages repeated"] += 1
                time.sleep(0.05)
        finally:
            for worker in workers:
                worker.terminate()
                worker.wait()
    results = Counter(Process.objects.filter(method__name="fade").values_list("painting", flat=True))
    done["jobs done"] = Job.objects.filter(state=Job.State.DONE).count()
    done["jobs run again"] = Job.objects.filter(attempts__gt=1).count()
    done["with one whole result"] = sum(
        results[row.painting_id] == 1 and is_whole(files / row.file) for row in Process.objects.all()
    )
    done["seconds"] = round(time.monotonic() - began)
    return done


def wipe(app: object) -> int:
    with app.connection_for_write() as connection:
        return connection.default_channel.queue_purge("cpu")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--redis", action="store_true", help="start a Redis server, and use it as the broker")
    given = parser.parse_args()
    random.seed(0)
    with TemporaryDirectory() as scratch, Redis() if given.redis else nullcontext() as redis:
        os.environ["PAINTJURY_LEASE_SECONDS"] = str(LEASE_SECONDS)
        os.environ["SCRATCH_CELERY_BROKER_URL"] = redis.settings["CELERY_BROKER_URL"] if redis else ""
        outcome = run(Path(scratch), given.jobs)
    print(", ".join(f"{name}: {count}" for name, count in outcome.items()))
    whole = outcome["jobs done"] == outcome["with one whole result"] == given.jobs
    raise SystemExit(not whole or outcome["partial files"])
