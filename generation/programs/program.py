"""Running another program: with no shell, in a process group of its own, against a deadline, with its output kept."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pydantic
from PIL import Image

from footage import Media, Process
from footage.media import is_image_name
from footage.process import PROCESS_SUFFIXES
from generation import resident
from generation.contract import Generator, Painted, Seed
from paintjury.errors import PaintjuryError, listing
from paintjury.progress import Progress
from paintjury.toml import Settings, validate

FACTS_FILE = "facts.json"
MOST_FRAMES = 400
LAST_LINES, LAST_BYTES = 6, 4000
POLL_SECONDS = 0.2
# Our packages would hide a program's own `metrics`, and the site's secrets are none of its business.
WITHHELD = ("PYTHONPATH", "DJANGO_", "DATABASE_URL", "CELERY_", "PAINTJURY_SECRET_KEY", "AWS_")

Run = Callable[[Sequence[str | Path], Path], None]


class Facts(Settings):
    """What a program may report about its run."""

    latency: float | None = pydantic.Field(None, gt=0)
    parameters: int | None = pydantic.Field(None, gt=0)
    peak_memory: int | None = pydantic.Field(None, ge=0)
    device: str | None = None


class Program(Generator):
    """`deadline` is in seconds, for one painting."""

    needs_gpu = True
    runs_programs = True
    incidental = {"deadline"}

    seed: Seed = 0
    deadline: float = pydantic.Field(3600, gt=0)

    @abstractmethod
    def drive(self, painting: Image.Image, scratch: Path, run: Run) -> Painted:
        """`run` takes the arguments and the folder to run them in."""

    def done(self, scratch: Path) -> float:
        """How far the program has got, where its files show that."""
        return 0

    def paint(self, painting: Image.Image, progress: Progress) -> Painted:
        self.check()
        resident.release()
        with TemporaryDirectory(prefix="paintjury-") as name:
            scratch = Path(name)
            log = self._log or scratch / "log"

            def run(arguments: Sequence[str | Path], folder: Path) -> None:
                _run(list(map(str, arguments)), folder, log, self.deadline, lambda: progress(self.done(scratch)))

            try:
                return self.drive(painting, scratch, run)
            except PaintjuryError as error:
                raise PaintjuryError(f"{log}: {error}{_last_words(log)}") from error


def read_output(folder: Path) -> Painted:
    """Numbered frames, or one video or animation, and perhaps facts.json."""
    files = sorted(
        file for file in folder.iterdir() if is_image_name(file.name) or file.suffix.lower() in PROCESS_SUFFIXES
    )
    if not files:
        raise PaintjuryError("the program ended well, but wrote no frames or video where it was told to.")
    if files[1:] and not all(is_image_name(file.name) for file in files):
        raise PaintjuryError(f"the program wrote {listing([file.name for file in files])}. Write one video, or frames.")
    process = Process(Media(folder if files[1:] else files[0], "the program's output"))
    placed = {place: frame for places, frame in process.sample(MOST_FRAMES) for place in places}
    facts = Facts()
    if (file := folder / FACTS_FILE).exists():
        facts = validate(Facts, file.read_bytes(), FACTS_FILE)
    return Painted([placed[place] for place in sorted(placed)], facts.model_dump(exclude_none=True))


def _run(arguments: list[str], folder: Path, log: Path, deadline: float, waiting: Callable[[], None]) -> None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(WITHHELD)}
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"$ {shlex.join(arguments)}\n", encoding="utf-8")
    with (
        log.open("ab") as output,
        subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("guard.py"), *arguments],
            cwd=folder,
            env=environment | {"PYTHONUNBUFFERED": "1"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as guard,
    ):
        end = time.monotonic() + deadline
        try:
            while guard.returncode is None:
                waiting()
                if time.monotonic() > end:
                    raise PaintjuryError(
                        f"the program was stopped after {deadline:g} s. Raise deadline if it needs longer."
                    )
                with contextlib.suppress(subprocess.TimeoutExpired):
                    guard.wait(POLL_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
    if guard.returncode:
        raise PaintjuryError(f"the program failed with exit code {guard.returncode}.")


def _last_words(log: Path) -> str:
    if not log.exists():
        return ""
    with log.open("rb") as file:
        file.seek(max(len(file.readline()), log.stat().st_size - LAST_BYTES))
        lines = [line for line in file.read().decode(errors="replace").splitlines() if line.strip()]
    return "".join(f"\n  | {line:.300}" for line in lines[-LAST_LINES:])
