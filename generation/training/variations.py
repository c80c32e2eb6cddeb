"""Other pictures of each painting's scene, for media transfer. Each kind is a folder, as a method's `inputs` is."""

import gc
import inspect
from collections.abc import Sequence
from pathlib import Path

import diffusers
import torch

from footage import Painting
from footage.canvas import canvas_size, onto_canvas
from footage.media import is_image_name
from paintjury.errors import PaintjuryError, root_cause
from paintjury.folders import replacing
from paintjury.progress import Progress
from paintjury.remembered import digest_of

LONGER_SIDE = 1024


def given_variations(folder: Path) -> list[Path]:
    """The folder's own images are one kind, and each of its folders another."""
    if not folder.is_dir():
        raise PaintjuryError(
            f"{folder}: is not a folder. Put ID.jpg in it for each painting, or a folder of those a kind."
        )
    kinds = [
        each for each in [folder, *sorted(folder.glob("[!.]*/"))] if any(is_image_name(f.name) for f in each.iterdir())
    ]
    if not kinds:
        raise PaintjuryError(f"{folder}: holds no images. Put ID.jpg in it for each painting.")
    return kinds


def edited_variations(
    editor: str,
    edits: Sequence[str],
    paintings: Sequence[Painting],
    folder: Path,
    device: torch.device,
    progress: Progress,
) -> list[Path]:
    """Made by any diffusers pipeline that takes an image and a prompt. An image stays until its painting changes."""
    kinds = {folder / f"{number}-{digest_of([editor, edit])[:8]}": edit for number, edit in enumerate(edits, 1)}
    work = [
        (file, edit, each)
        for kind, edit in kinds.items()
        for each in paintings
        if not ((file := kind / f"{each.id}.png").exists() and _made_from(file) == each.digest)
    ]
    if work:
        dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
        try:
            pipeline = diffusers.DiffusionPipeline.from_pretrained(editor, dtype=dtype, use_safetensors=True)
        except Exception as error:  # the download clients share no base class
            raise PaintjuryError(
                f"{editor}: can't be loaded ({root_cause(error)}). Check it, or give --variations."
            ) from error
        if not {"image", "prompt"} <= {*inspect.signature(pipeline.__call__).parameters}:
            raise PaintjuryError(f"{editor}: is a {type(pipeline).__name__}, which does not edit an image by a prompt.")
        pipeline.set_progress_bar_config(disable=True)
        if device.type == "cuda":
            pipeline.enable_model_cpu_offload(device=device)
        for done, (file, edit, painting) in enumerate(work, 1):
            image = painting.read()
            image = onto_canvas(image, canvas_size(image.size, min(LONGER_SIDE, max(image.size))))
            edited = pipeline(image=image, prompt=edit, generator=torch.Generator().manual_seed(0)).images[0]
            with replacing(file) as partial:
                onto_canvas(edited.convert("RGB"), image.size).save(partial)
            _mark(file).write_text(painting.digest)
            progress(done / len(work))
        del pipeline
        gc.collect()
        torch.cuda.empty_cache()
    return list(kinds)


def _mark(file: Path) -> Path:
    return file.with_name(f".{file.stem}.source")


def _made_from(file: Path) -> str:
    return _mark(file).read_text() if _mark(file).exists() else ""
