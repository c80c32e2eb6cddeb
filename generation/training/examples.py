"""What is trained on: each painting's input and clip, encoded once and kept in the cache."""

import gc
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import diffusers
import torch
from PIL import Image
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from footage import Painting
from footage.canvas import padded
from footage.media import files_digest
from footage.samples import read_samples
from footage.timeline import spread
from generation.inputs import input_of, read_input
from generation.wan.preflight import Placement
from generation.wan.prompts import embed
from generation.wan.settings import Wan
from paintjury.errors import PaintjuryError
from paintjury.folders import cache_folder, replacing
from paintjury.progress import Progress
from paintjury.remembered import digest_of


@dataclass(frozen=True)
class Example:
    """`wan` has the painting's prompt, and the folder of its input."""

    wan: Wan
    painting: Painting

    @property
    def key(self) -> str:
        assert self.painting.truth is not None
        shape = self.wan.model_dump(include={"direction", "frames", "width", "height", "drop_input", "prompt"})
        sources = [each.digest for each in (input_of(self.wan, self.painting), self.painting, self.painting.truth)]
        return digest_of([shape, sources])

    def clip(self) -> list[Image.Image]:
        """In the model's order, from the input: what generation would have to give, to end up with the truth."""
        wan, size, painting = self.wan, (self.wan.width, self.wan.height), self.painting.read()
        assert self.painting.truth is not None
        first, (left, top, right, bottom) = padded(read_input(wan, self.painting), size)
        count = wan.frames - wan.drops_first_frame
        samples = read_samples(self.painting.truth, painting, (right - left, bottom - top), count)
        process = [Image.new("RGB", size, "white") for _ in range(count)]
        for frame, index in zip(process, spread(count, len(samples)), strict=True):
            frame.paste(samples[index], (left, top))
        ordered = process[::-1] if wan.direction == "reverse" else process
        return [first, *ordered[1 - wan.drops_first_frame :]]


def encode_examples(examples: Sequence[Example], placement: Placement, progress: Progress) -> list[Path]:
    """The text encoder, the VAE and the transformer are never loaded together."""
    base, kind = examples[0].wan.base_source, diffusers.WanImageToVideoPipeline
    folder, digest = base.base_folder(), files_digest(base.base_files())
    files = [
        cache_folder() / "latents" / f"{digest_of([digest, each.key, str(placement.dtype)])}.safetensors"
        for each in examples
    ]
    if missing := [(each, file) for each, file in zip(examples, files, strict=True) if not _whole(file)]:
        prompts = {
            text: embed(kind, folder, digest, text, placement).cpu() for text in {e.wan.prompt for e, _ in missing}
        }
        without = dict.fromkeys(["transformer", "text_encoder", "tokenizer"])
        pipeline = kind.from_pretrained(folder, dtype=torch.float32, use_safetensors=True, **without).to(
            placement.device
        )
        for done, (each, file) in enumerate(missing, 1):
            tensors = encode(pipeline, each.clip()) | {"prompt": prompts[each.wan.prompt]}
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise PaintjuryError(f"{base.name}: encodes {each.painting.id} as NaN. Check its weights.")
            with replacing(file) as partial:
                save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, partial)
            progress(done / len(missing))
        del pipeline
        gc.collect()
        torch.cuda.empty_cache()
    return files


def _whole(file: Path) -> bool:
    with suppress(OSError, SafetensorError), safe_open(file, "pt"):
        return True
    return False


@torch.no_grad()
def encode(pipeline: Any, clip: Sequence[Image.Image]) -> dict[str, torch.Tensor]:
    """The conditioning comes from the pipeline's own code for generating, so the two can't differ."""
    vae, device, (width, height) = pipeline.vae, pipeline.vae.device, clip[0].size
    video = pipeline.video_processor.preprocess(list(clip), height=height, width=width).to(device, torch.float32)
    shape = {"num_channels_latents": vae.config.z_dim, "height": height, "width": width, "num_frames": len(clip)}
    _, condition, *mask = pipeline.prepare_latents(video[:1], 1, **shape, dtype=torch.float32, device=device)
    mean, std = (
        torch.tensor(vae.config[f"latents_{name}"], device=device).view(-1, 1, 1, 1) for name in ("mean", "std")
    )
    tensors = {
        "latents": (vae.encode(video.transpose(0, 1)[None]).latent_dist.mode() - mean) / std,
        "condition": condition,
    }
    tensors |= {"mask": mask[0]} if mask else {}
    return tensors | ({"sight": pipeline.encode_image(clip[0], device)} if pipeline.image_encoder else {})
