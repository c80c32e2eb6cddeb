"""The Celery application."""

import contextlib

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError

from studyweb.jobs.models import Job

RUN_JOB = "paintjury.run_job"
SERVERLESS = settings.BROKER_URL.startswith("sqla+sqlite:")

app = Celery("paintjury", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    # A worker holds one message at a time, so that it never sits on a job that another could start.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_proc_alive_timeout=60,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if SERVERLESS:
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}
else:  # A request that sends a job must not wait for a broker that is away. A worker keeps trying by itself.
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "max_retries": 0}


def prepare_broker() -> None:
    """Create the serverless broker's tables and queues, which two processes must not do at once."""
    if SERVERLESS:
        with contextlib.suppress(OperationalError), app.connection_for_write() as connection:
            for queue in Job.Queue.values:
                connection.default_channel.queue_declare(queue)


def load_broker_client() -> None:
    """Without connecting. Otherwise the first request that sends a job would wait for the imports."""
    _ = app.amqp, app.backend, app.connection_for_write().transport
