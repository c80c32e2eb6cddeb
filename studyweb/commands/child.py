"""A process of `serve`: the web server or a worker. It ends when `serve` does, even if that is killed."""

import gc
import logging
import os
import resource
import signal
import sys
import threading
import time

from paintjury.errors import PaintjuryError
from studyweb.home import start_django

GRACE_SECONDS = 3
# A slow phone holds a thread while it fetches a clip. Each thread has a connection, of which a database server has few.
THREADS = {"sqlite": 64, "other": 16}
OPEN_FILES = 10_000


def stop_with_parent() -> None:
    """The parent holds the other end of standard input. However it ends, that closes."""

    def wait() -> None:
        os.read(0, 1)
        logging.disable()  # Celery would report the stop as a crash
        os.killpg(0, signal.SIGTERM)  # a job that is running goes back in its queue
        time.sleep(GRACE_SECONDS)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()


def run_web(descriptor: str) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.db import connection
    from django.urls import get_resolver
    from gunicorn.app.base import BaseApplication

    from studyweb.jobs.celery import load_broker_client

    files, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = max(files, OPEN_FILES if most == resource.RLIM_INFINITY else min(most, OPEN_FILES))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))
    settings = {
        "bind": f"fd://{descriptor}",
        "workers": min(4, os.cpu_count() or 1),
        "threads": THREADS.get(connection.vendor, THREADS["other"]),
        "worker_connections": min(files, OPEN_FILES) // 2,
        "keepalive": 30,  # from one vote to the next
        "preload_app": True,
        "graceful_timeout": GRACE_SECONDS - 1,
        "loglevel": "error",  # its warnings name the visitor's address
        "control_socket_disable": True,
    }

    class Server(BaseApplication):
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> object:
            get_resolver().check()  # imports the views once, before the fork
            load_broker_client()
            application = get_wsgi_application()
            gc.freeze()  # a full collection would walk every imported module, while requests wait
            return application

    Server().run()


if __name__ == "__main__":
    role, argument = sys.argv[1:]
    stop_with_parent()
    start_django()
    if role == "web":
        run_web(argument)
    else:
        from studyweb.jobs.worker import run_worker

        if role == "talkative worker":
            logging.getLogger("studyweb").setLevel(logging.INFO)
        try:
            sys.exit(run_worker(argument))
        except PaintjuryError as error:
            sys.exit(str(error))
