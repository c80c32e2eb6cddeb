"""The site's files in an S3 bucket. Browsers never reach it: the site checks who asks, and sends each file."""

import os
from pathlib import Path

from botocore.config import Config
from botocore.exceptions import ClientError
from django.conf import settings
from storages.backends.s3 import S3Storage

from metrics.store import Cache
from paintjury.folders import cache_folder, replacing

MOST_CACHED_BYTES = 20 * 2**30


class Bucket(S3Storage):
    def __init__(self) -> None:
        name, _, folder = settings.S3_BUCKET.partition("/")
        patience = Config(connect_timeout=5, read_timeout=60, retries={"mode": "standard"}, max_pool_connections=32)
        super().__init__(bucket_name=name, location=folder, client_config=patience, max_memory_size=2**24)

    def local_copy(self, name: str, first_bytes: int | None = None) -> Path:
        """Of a file that never changes, or of its start. This machine keeps the latest used."""
        cache = Cache(cache_folder() / "files", MOST_CACHED_BYTES)
        cache.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = cache.folder / name
        if first_bytes and not path.exists():
            path = path.with_stem(f"{path.stem}-{first_bytes}")
        else:
            first_bytes = None
        if not path.exists():
            stored = self.bucket.Object(self._normalize_name(name))
            with replacing(path) as partial:
                try:
                    if first_bytes:
                        partial.write_bytes(stored.get(Range=f"bytes=0-{first_bytes - 1}")["Body"].read())
                    else:
                        stored.download_file(str(partial))
                except ClientError as error:
                    if error.response["Error"]["Code"] not in ("404", "NoSuchKey"):
                        raise
                    raise FileNotFoundError(2, "No such file in the bucket", name) from error
            cache.trim_now_and_then()
        try:
            os.utime(path)
        except FileNotFoundError:  # another process has just trimmed it
            return self.local_copy(name, first_bytes)
        return path
