"""Curating, training and probing, for a command and a job alike. They work on folders, which a worker must see too."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from footage.curating.settings import NO_MASKS, TEMPORAL, Curation
from generation.training.settings import Training
from generation.wan.settings import LIBRARIES
from paintjury.extras import require_extra
from paintjury.progress import Progress


def curate(video: str, out: str, settings: dict[str, Any], progress: Progress) -> list[str]:
    require_extra("curation", "Curating", ["cv2"])
    from footage.curating.curate import SHEET, check_places, curate_video

    check_places(Path(video), Path(out))
    curation, segmenter = Curation(**settings), None
    if curation.masks not in (TEMPORAL, NO_MASKS):
        require_extra("generation", "A model's masks", ["torch", "transformers"])
        from generation.segmenting import load_segmenter

        segmenter = load_segmenter(curation.masks)
    result = curate_video(Path(video), Path(out), curation, segmenter, progress)
    return [*result.lines(), f"Wrote {out}. Look at {Path(out) / SHEET}"]


def train(dataset: str, settings: dict[str, Any], progress: Progress) -> list[str]:
    require_extra("generation", "Training", [*LIBRARIES, "peft"])
    from generation.training.run import train_lora

    return train_lora(dataset, Training(**settings), progress).lines()


def attention(dataset: str, methods: list[str], paintings: int, out: str, progress: Progress) -> list[str]:
    from studyweb.attention import attention_report

    report = attention_report(Path(dataset), methods, paintings, progress)
    report.write(Path(out))
    return [report.to_text(), "", f"Wrote {Path(out) / 'attention.pdf'}, with its tables and report.html"]


ERRANDS: dict[str, Callable[..., list[str]]] = {"curate": curate, "train": train, "attention": attention}


def as_job(errand: str, progress: Progress, **arguments: Any) -> None:
    """What the command would print goes to the job's log."""
    from studyweb.jobs.logs import log_file

    lines = ERRANDS[errand](progress=progress, **arguments)
    if log := log_file.get():
        with log.open("a", encoding="utf-8") as file:
            print(*lines, sep="\n", file=file)
