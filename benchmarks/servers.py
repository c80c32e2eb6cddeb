"""Real servers on loopback, for benchmarks and tests. Each keeps its data in a folder that goes when it does."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

import psutil

PATIENCE_SECONDS = 90


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def kill_tree(process: subprocess.Popen) -> None:
    """It and all that it started, without warning."""
    if process.poll() is None:
        process.send_signal(signal.SIGSTOP)  # so that it starts no more
        family = [*psutil.Process(process.pid).children(recursive=True), psutil.Process(process.pid)]
        for member in family:
            try:
                member.kill()
            except psutil.NoSuchProcess:
                continue
    process.wait()


class Server:
    program = package = ""

    def __init__(self, within: Path | None = None) -> None:
        self.folder, self.port, self.process = Path(mkdtemp(prefix="paintjury-", dir=within)), free_port(), None
        self.options: dict = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    @classmethod
    def find(cls) -> str | None:
        return shutil.which(cls.program)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        self._until(self.answers)

    def kill(self) -> None:
        if self.process:
            kill_tree(self.process)

    def command(self) -> list[str]:
        raise NotImplementedError

    def answers(self) -> object:
        return socket.create_connection(("127.0.0.1", self.port)).close()

    def _until(self, attempt: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            if self.process is None or self.process.poll() is not None:
                self.process = subprocess.Popen(self.command(), start_new_session=True, **self.options)
            try:
                attempt()
                return
            except Exception:  # each client has errors of its own
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)


class Redis(Server):
    """It keeps nothing, so a restart loses every message."""

    program = package = "redis-server"

    @property
    def settings(self) -> dict[str, str]:
        return {"CELERY_BROKER_URL": f"redis://127.0.0.1:{self.port}/0"}

    def command(self) -> list[str]:
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class PostgreSQL(Server):
    program, package = "postgres", "postgresql"

    def __init__(self, within: Path | None = None) -> None:
        super().__init__(within)
        if os.geteuid() == 0:  # it refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.options |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        initdb = Path(self.find()).with_name("initdb")
        options = ["-D", "data", "-U", "paintjury", "-A", "trust", "-E", "UTF8", "--locale", "C", "--wal-segsize", "1"]
        subprocess.run([initdb, *options], check=True, **self.options)

    @classmethod
    def find(cls) -> str | None:
        """Debian keeps it off the path."""
        return super().find() or max(map(str, Path("/usr/lib/postgresql").glob("*/bin/postgres")), default=None)

    @property
    def settings(self) -> dict[str, str]:
        return {"DATABASE_URL": f"postgresql://paintjury@127.0.0.1:{self.port}/postgres"}

    def command(self) -> list[str]:
        return [self.find(), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self) -> None:
        import psycopg

        psycopg.connect(self.settings["DATABASE_URL"]).close()


class SeaweedFS(Server):
    """An S3 service."""

    program, package = "weed", "seaweedfs"

    @property
    def settings(self) -> dict[str, str]:
        keys = dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "only-for-tests")
        return keys | {"PAINTJURY_S3_BUCKET": "paintjury", "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}"}

    def command(self) -> list[str]:
        self.options["env"] = os.environ | self.settings
        parts = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        ports = [f"-{part}={free_port()}" for part in (*parts, "s3.port.grpc")]
        alone = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"]
        room = ["-dir=.", "-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0"]
        return [self.program, "server", "-s3", f"-s3.port={self.port}", *ports, *alone, *room]

    def answers(self) -> None:
        import boto3

        given = self.settings
        keys = {name.lower(): value for name, value in given.items() if "KEY" in name}
        bucket = boto3.resource("s3", endpoint_url=given["AWS_ENDPOINT_URL"], **keys).Bucket(
            given["PAINTJURY_S3_BUCKET"]
        )
        if not bucket.creation_date:
            bucket.create()
        bucket.put_object(Key="ready", Body=b"ready")
