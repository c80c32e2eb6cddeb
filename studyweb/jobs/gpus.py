"""One worker for each GPU. They are found without CUDA, which would not survive the worker's fork."""

import fcntl
import os
import shutil
import socket
import subprocess

from paintjury.errors import PaintjuryError, counted
from paintjury.folders import home_folder

VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if VISIBLE in os.environ:
        return [name.strip() for name in os.environ[VISIBLE].split(",") if name.strip() not in ("", "-1")]
    return _ask("index").split()


def device_name(gpu: bool) -> str:
    """What a worker computes on."""
    for first in visible_gpus()[:gpu]:
        return _ask("name,memory.total", f"--id={first}").strip() or f"GPU {first}"
    return f"CPU, {counted(os.cpu_count() or 1, 'core')}"


def _ask(facts: str, *options: str) -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    command = ["nvidia-smi", f"--query-gpu={facts}", "--format=csv,noheader", *options]
    asked = subprocess.run(command, capture_output=True, text=True)
    return "" if asked.returncode else asked.stdout


def take_gpu() -> None:
    """Hold the first visible GPU for as long as this process lives."""
    for gpu in visible_gpus()[:1]:
        name = f".gpu-{socket.gethostname()}-{gpu.replace('/', '-')}.lock"
        try:
            fcntl.flock(os.open(home_folder() / name, os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PaintjuryError(f"GPU {gpu} already has a worker. Choose another with {VISIBLE}.") from None
