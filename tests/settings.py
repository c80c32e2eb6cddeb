"""The real settings, in a home and a cache that last as long as the test run. TEST_ON_POSTGRESQL starts a server."""

import atexit
import os
from tempfile import TemporaryDirectory

from benchmarks.servers import PostgreSQL

_scratch = TemporaryDirectory(prefix="paintjury-tests-")
os.environ |= {"PAINTJURY_HOME": f"{_scratch.name}/home", "PAINTJURY_CACHE": f"{_scratch.name}/cache"}
for _name in ("DATABASE_URL", "CELERY_BROKER_URL", "PAINTJURY_URL", "PAINTJURY_S3_BUCKET", "PAINTJURY_WEIGHTS"):
    os.environ.pop(_name, None)
if os.environ.pop("TEST_ON_POSTGRESQL", ""):
    _server = PostgreSQL().__enter__()
    atexit.register(_server.__exit__)
    os.environ |= _server.settings

from studyweb.settings import *  # noqa: E402, F403
from studyweb.settings import DATABASES  # noqa: E402

if not os.environ.pop("DATABASE_URL", ""):
    # A file, as in production: threads that share a database in memory don't wait for its lock.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch.name}/test.sqlite3"}
