"""The site's home folder, and what has to be in it before Django starts."""

import fcntl
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from paintjury.errors import PaintjuryError
from paintjury.folders import home_folder, replacing

DEFAULT_PORT = 8000
SHORTEST_SECRET = 50


@contextmanager
def locked(name: str) -> Iterator[Path]:
    """The home, created if need be, while no other process holds the lock called `name`."""
    home = home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (home / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield home


def private_home() -> Path:
    """The home, with its parts closed to other users even if it is an older folder that they can open."""
    with locked("secret") as home:
        for name in ("files", "logs", "backups"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
        return home


def secret_key() -> str:
    if given := os.environ.get("PAINTJURY_SECRET_KEY"):
        if len(given) < SHORTEST_SECRET or len({*given}) < 5:
            raise PaintjuryError(
                f"PAINTJURY_SECRET_KEY: needs {SHORTEST_SECRET} random characters. Make one with: openssl rand -hex 32"
            )
        return given
    with locked("secret") as home:
        if not (home / "secret").exists():
            keep_secret(secrets.token_urlsafe(48))
        return (home / "secret").read_text()


def keep_secret(secret: str) -> None:
    with replacing(home_folder() / "secret") as partial:
        partial.touch(mode=0o600)
        partial.write_text(secret)


def private_file(path: Path) -> str:
    """SQLite gives a database's other files the mode of its first."""
    if not path.exists():
        path.touch(mode=0o600)
    return str(path)


def public_url() -> str | None:
    url = os.environ.get("PAINTJURY_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and not (parts.scheme in ("http", "https") and parts.hostname and url.endswith(parts.netloc)):
        raise PaintjuryError(f"PAINTJURY_URL={url}: must be an address with no path, like https://study.example.org.")
    return url or None


def site_url() -> str:
    """Where links point: the public address, else where this home was last served."""
    file = home_folder() / "address"
    return public_url() or (file.read_text() if file.exists() else f"http://127.0.0.1:{DEFAULT_PORT}")


def remember_url(url: str) -> None:
    """The site must start on a full disk, to say so."""
    with suppress(OSError), replacing(home_folder() / "address") as partial:
        partial.write_text(url)


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "studyweb.settings"
    django.setup()


def open_site() -> None:
    """Start Django on an up-to-date database."""
    start_django()
    from studyweb.database import prepare_database

    if copy := prepare_database():
        print(f"Upgraded the database. A copy from before is in {copy}", file=sys.stderr)
