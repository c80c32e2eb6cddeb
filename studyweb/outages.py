"""Telling a full disk, or a server that is away, from a fault of ours."""

import errno
import shutil

from django.db import InterfaceError, OperationalError

from paintjury.errors import root_cause
from paintjury.folders import home_folder

FULL, DATABASE, STORAGE = "full", "database", "storage"
LOW_BYTES, NEXT_TO_NOTHING = 2**30, 2**20
ADVICE = {
    FULL: "The disk is full, so nothing can be saved ({}). Free some space. What was saved before is safe.",
    DATABASE: "The database can't be reached ({}). Check that it runs, and PAINTJURY_HOME and DATABASE_URL.",
    STORAGE: "The object storage can't be used ({}). Check PAINTJURY_S3_BUCKET and the AWS_ settings.",
}


def outage(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if isinstance(error, OperationalError | InterfaceError):
        # With no room for its log, SQLite says only that input and output failed.
        said = any(words in str(error) for words in ("disk is full", "No space left"))
        return FULL if said or ("disk I/O" in str(error) and free_bytes() < NEXT_TO_NOTHING) else DATABASE
    return STORAGE if type(error).__module__.startswith(("botocore", "boto3")) else None


def explain(error: BaseException) -> str | None:
    """For the operator."""
    return ADVICE[kind].format(root_cause(error)) if (kind := outage(error)) else None


def free_bytes() -> int:
    return shutil.disk_usage(home_folder()).free
