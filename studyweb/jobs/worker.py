"""The Celery worker."""

import contextlib
import logging
import os
import socket
import warnings
from typing import Any

from celery import bootsteps, signals
from celery.exceptions import SecurityWarning
from django.db import Error, close_old_connections, connections
from django.utils import timezone

from studyweb.jobs.celery import RUN_JOB, app
from studyweb.jobs.gpus import device_name, take_gpu
from studyweb.jobs.models import Job, Worker
from studyweb.jobs.queueing import LEASE, sweep
from studyweb.jobs.running import run_job
from studyweb.outages import explain

SWEEP_SECONDS = LEASE.total_seconds() / 6
NAME = f"{os.getpid()}@{socket.gethostname()}"
# Participants share the machine, and come first. Then the cpu queue, for which someone is usually waiting.
NICENESS = {Job.Queue.CPU.value: 10, Job.Queue.GPU.value: 15}

logger = logging.getLogger(__name__)


@app.task(name=RUN_JOB)
def run_job_task(pk: int) -> None:
    close_old_connections()
    try:
        run_job(pk, NAME)
    except Error as error:
        logger.warning("%s The job will be sent again.", explain(error) or error)
        connections.close_all()


@signals.setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


def run_worker(queue: str) -> int:
    """One job at a time, in a child process that keeps its networks loaded. Returns the exit code."""
    device = device_name(queue == Job.Queue.GPU)

    def sweep_once() -> None:
        try:
            now = timezone.now()
            Worker.objects.update_or_create(name=NAME, defaults={"queue": queue, "device": device, "heard": now})
            Worker.objects.filter(heard__lt=now - 10 * LEASE).delete()
            sweep([queue])
        except Error as error:
            logger.warning("%s Trying again.", explain(error) or error)
        finally:
            connections.close_all()  # a forked child must not inherit one

    class Sweeper(bootsteps.StartStopStep):
        requires = ("celery.worker.components:Timer",)

        def start(self, worker: Any) -> None:
            worker.timer.call_repeatedly(SWEEP_SECONDS, sweep_once)

    if queue == Job.Queue.GPU:
        take_gpu()
    os.nice(NICENESS[queue])
    sweep_once()
    app.steps["worker"].add(Sweeper)
    warnings.simplefilter("ignore", SecurityWarning)  # it warns root of pickle, which is not accepted here
    worker = app.Worker(
        hostname=NAME,
        queues=[queue],
        pool="prefork",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    with contextlib.suppress(Error):
        Worker.objects.filter(name=NAME).delete()
    return int(worker.exitcode or 0)
