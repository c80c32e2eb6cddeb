"""One painting through Wan: pad it, generate, turn the frames round, and cut the padding away."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
import transformers
from PIL import Image
from safetensors import SafetensorError
from torch._dynamo.exc import TorchDynamoException
from torch.nn.attention import SDPBackend, sdpa_kernel

from footage.canvas import padded
from footage.media import files_digest
from generation import resident
from generation.contract import Painted
from generation.wan.lora import Update, read_lora
from generation.wan.model import Model, load_pipeline
from generation.wan.preflight import Placement, preflight, transformer_shapes
from generation.wan.prompts import embed
from generation.wan.settings import Wan
from paintjury.errors import PaintjuryError, root_cause
from paintjury.progress import Progress, silent

LIBRARIES = ("torch", "diffusers", "transformers")
DENOISING_SHARE = 0.9
HOPPER = (9, 0)
CUDNN_FIRST = [SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

logger = logging.getLogger(__name__)


def paint(wan: Wan, painting: Image.Image, progress: Progress) -> Painted:
    placement, (image, box) = preflight(wan), padded(painting, (wan.width, wan.height))
    with explained(wan):
        model, prompts, weights = load_model(wan, placement)
        frames, facts = sample(model, wan, image, prompts, progress)
    frames = frames[wan.drops_first_frame :][:: -1 if wan.direction == "reverse" else 1]
    facts |= {"weights": weights, "libraries": {name: version(name) for name in LIBRARIES}}
    return Painted([Image.fromarray(frame).crop(box) for frame in frames], facts)


def sample(
    model: Model, wan: Wan, image: Image.Image, prompts: dict[str, torch.Tensor], progress: Progress = silent
) -> tuple[np.ndarray, dict[str, Any]]:
    """uint8 frames in the model's order, and what they took. Compiling is done first, and is not timed."""
    device, on_gpu = model.placement.device, model.placement.device.type == "cuda"

    def after_step(_: Any, step: int, __: Any, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        if not tensors["latents"].isfinite().all():
            raise PaintjuryError(_not_finite(wan))
        progress(DENOISING_SHARE * (step + 1) / wan.steps)
        return tensors

    def call(steps: int, **more: Any) -> Any:
        shape = {"width": wan.width, "height": wan.height, "num_frames": wan.frames}
        sampling = {"guidance_scale": wan.guidance, "generator": torch.Generator().manual_seed(wan.seed)}
        return model.pipeline(
            **wan.conditioning(image), **prompts, **shape, **sampling, num_inference_steps=steps, **more
        )

    with ExitStack() as stack:
        if on_gpu and torch.cuda.get_device_capability(device) >= HOPPER:
            stack.enter_context(sdpa_kernel(CUDNN_FIRST, set_priority=True))
        if model.compiled and (size := (wan.width, wan.height, wan.frames)) not in model.warm:
            try:
                call(1, output_type="latent")
            except TorchDynamoException as error:  # most often for want of a C compiler
                logger.warning("Running uncompiled, which is slower: %s", root_cause(error))
                model.compiled = False
            model.warm.add(size)
        if not model.compiled:
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        if wan.approximate:
            stack.enter_context(model.approximating(wan.skip_below))
        if on_gpu:
            torch.cuda.reset_peak_memory_stats(device)
        model.passes, start = 0, time.perf_counter()
        video = call(wan.steps, output_type="pt", callback_on_step_end=after_step).frames[0]
        if not video.isfinite().all():
            raise PaintjuryError(_not_finite(wan))
        frames = video.float().mul(255).round().byte().permute(0, 2, 3, 1).cpu().numpy()
    facts = {
        "latency": time.perf_counter() - start,
        "parameters": model.pipeline.transformer.num_parameters(),
        "peak_memory": torch.cuda.max_memory_allocated(device) if on_gpu else None,
        "device": torch.cuda.get_device_name(device) if on_gpu else "CPU",
        "precision": str(model.placement.dtype).removeprefix("torch."),
        "offload": model.placement.offload,
        "compiled": model.compiled,
        "approximate": wan.approximate,
        "skipped": 1 - model.passes / (wan.steps * (1 + (wan.guidance > 1))),
    }
    return frames, facts


def load_model(wan: Wan, placement: Placement) -> tuple[Model, dict[str, torch.Tensor], dict[str, Any]]:
    """The LoRA is fetched and checked before the base, which is fifty times its size."""
    kind, base, lora = getattr(diffusers, wan.pipeline), wan.base_source, wan.lora_source
    weights: dict[str, Any] = {}
    lora_digest, updates = None, {}
    if lora:
        file, lora_digest = lora.lora_file(), files_digest(lora.lora_files())
        weights["lora"] = {"name": lora.name, "revision": lora.revision(file), "hash": lora_digest}
        updates = _updates(file, lora_digest, transformer_shapes(base))
    folder, digest = base.base_folder(), files_digest(base.base_files())
    weights["base"] = {"name": base.name, "revision": base.revision(folder), "hash": digest}
    texts = {"prompt_embeds": wan.prompt} | (
        {"negative_prompt_embeds": wan.negative_prompt} if wan.guidance > 1 else {}
    )
    prompts = {name: embed(kind, folder, digest, text, placement) for name, text in texts.items()}
    wanted = (lora_digest, wan.lora_scale)

    def load() -> Model:
        model = Model(load_pipeline(kind, folder, placement.dtype), folder, placement, updates, wan.lora_scale)
        model.lora = wanted
        return model

    # Offloading keeps its own hold on the weights, so there another LoRA takes another load.
    model = resident.keep((folder, digest, placement, placement.offload != "none" and wanted), load)
    if model.lora != wanted:
        model.use(updates, wan.lora_scale)
        model.lora = wanted
    return model, prompts, weights


@lru_cache(1)
def _updates(file: Path, digest: str, shapes: torch.nn.Module) -> dict[str, Update]:
    """Read once for all of a method's paintings, and again when its `digest` changes."""
    return read_lora(file, shapes)


@contextmanager
def explained(wan: Wan) -> Iterator[None]:
    """After any failure the model is dropped: it may hold half of one LoRA and half of another."""
    for library in (diffusers, transformers):
        library.utils.logging.disable_progress_bar()
    try:
        yield
    except BaseException as error:
        resident.release()
        if isinstance(error, torch.OutOfMemoryError):
            remedy = 'Set offload = "models" or "blocks" in method.toml, or free the GPU.'
            raise PaintjuryError(f"{wan.base}: the GPU ran out of memory. {remedy}") from error
        if isinstance(error, OSError | SafetensorError):
            raise PaintjuryError(f"{wan.base}: can't be loaded ({root_cause(error)}). Get it again.") from error
        raise
    finally:
        torch.cuda.empty_cache()  # scoring shares the GPU


def _not_finite(wan: Wan) -> str:
    return f"{wan.lora or wan.base}: gave NaN or infinite frames, and nothing was stored. Check the weights."
