"""The settings of the Wan generators, and the paper's methods."""

import re
from pathlib import Path
from typing import ClassVar, Literal, Self

import pydantic
from PIL import Image
from pydantic import Field

from footage import Painting
from generation.contract import Generator, Name, Painted, Seed
from generation.wan.files import Source
from paintjury.errors import PaintjuryError, listing
from paintjury.extras import require_extra
from paintjury.progress import Progress

WAN_5B = "Wan-AI/Wan2.2-TI2V-5B-Diffusers"
WAN_14B = "Wan-AI/Wan2.1-I2V-14B-480P-Diffusers"
VACE_1_3B = "Wan-AI/Wan2.1-VACE-1.3B-diffusers"
FRAMES_A_LATENT = 4
LIBRARIES = ("torch", "diffusers", "transformers", "accelerate", "ftfy")


class Wan(Generator):
    """`prompts` are by medium, and `prompt` is for any other. Either may hold {medium} and {title}."""

    needs_gpu = True
    ready_frames = True
    incidental = {"device", "offload", "compile"}
    pipeline: ClassVar[str] = "WanImageToVideoPipeline"

    base: Name = WAN_5B
    lora: Name | None = None
    lora_scale: float = Field(1, gt=0, le=10)
    prompt: str = Field("Painting process step by step.", max_length=2000)
    prompts: dict[str, str] = {}
    negative_prompt: str = Field("", max_length=2000)
    direction: Literal["reverse", "forward"] = "reverse"
    drop_input: bool | None = None
    frames: int = Field(81, ge=5, le=401)
    width: int = Field(832, ge=16, le=2048)
    height: int = Field(480, ge=16, le=2048)
    steps: int = Field(50, ge=1, le=1000)
    guidance: float = Field(1, ge=1, le=30)
    seed: Seed = 0
    approximate: bool = False
    skip_below: float = Field(0.1, gt=0)
    precision: Literal["bfloat16", "float32"] | None = None
    device: str | None = Field(None, pattern=r"^(cpu|cuda(:\d+)?)$")
    offload: Literal["none", "models", "blocks"] | None = None
    compile: bool | None = None

    @pydantic.field_validator("frames")
    @classmethod
    def _whole_latents(cls, frames: int) -> int:
        if extra := (frames - 1) % FRAMES_A_LATENT:
            raise ValueError(f"Wan would round that. Use {frames - extra} or {frames - extra + FRAMES_A_LATENT}")
        return frames

    @pydantic.model_validator(mode="after")
    def _only_prompts(self) -> Self:
        if misplaced := [name for name in self.prompts if name in type(self).model_fields]:
            raise ValueError(f"{listing(misplaced)} is below [prompts], where it has no effect. Move it above")
        if unknown := re.findall(r"\{(?!medium\}|title\})\w+\}", " ".join([self.prompt, *self.prompts.values()])):
            raise ValueError(f"a prompt holds {unknown[0]}, and only {{medium}} and {{title}} are filled in")
        return self

    @property
    def drops_first_frame(self) -> bool:
        """The model's first frame is its input, which forwards or in another medium is no part of the process."""
        return self.direction == "forward" or bool(self.drop_input)

    @property
    def base_source(self) -> Source:
        return Source(self.base, self.path(self.base))

    @property
    def lora_source(self) -> Source | None:
        return Source(self.lora, self.path(self.lora)) if self.lora else None

    def for_painting(self, painting: Painting) -> Self:
        by_medium = {medium.casefold(): prompt for medium, prompt in self.prompts.items()}
        prompt = by_medium.get(painting.medium.casefold(), self.prompt)
        for name, value in (("medium", painting.medium), ("title", painting.title)):
            if not value and (f"{{{name}}}" in prompt or (name == "medium" and by_medium)):
                raise PaintjuryError(f"{painting.id}: its prompt depends on its {name}. Give it one in paintings.csv.")
            prompt = prompt.replace(f"{{{name}}}", value)
        return self.model_copy(update={"prompt": prompt, "prompts": {}})

    def sources(self) -> dict[str, list[Path]]:
        """A hub's files are known by their name, so that asking what is up to date needs no network."""
        files = {"base": self.base_source.base_files()} if self.base_source.local else {}
        return files | ({"lora": lora.lora_files()} if (lora := self.lora_source) and lora.local else {})

    def loads(self) -> str:
        return " ".join(
            str(each.path if each.local else each.name) for each in (self.base_source, self.lora_source) if each
        )

    def check(self) -> None:
        require_extra("generation", "Wan", LIBRARIES)
        from generation.wan.preflight import preflight

        preflight(self)

    def paint(self, painting: Image.Image, progress: Progress) -> Painted:
        self.check()
        from generation.wan.painter import paint

        return paint(self, painting, progress)

    def conditioning(self, image: Image.Image) -> dict[str, object]:
        """The pipeline's arguments that make `image` the first frame."""
        return {"image": image}


class Vace(Wan):
    pipeline = "WanVACEPipeline"

    base: Name = VACE_1_3B

    @pydantic.field_validator("approximate")
    @classmethod
    def _no_skipping(cls, approximate: bool) -> bool:
        if approximate:
            raise ValueError("VACE adds its hints between the blocks, so skipping them would count the hints twice")
        return approximate

    def conditioning(self, image: Image.Image) -> dict[str, object]:
        """Grey frames under a white mask are those to fill in."""
        grey, keep, fill = (Image.new("RGB", image.size, (value,) * 3) for value in (128, 0, 255))
        return {"video": [image, *[grey] * (self.frames - 1)], "mask": [keep, *[fill] * (self.frames - 1)]}


class Loomis5B(Wan):
    lora: Name = "Markus-Pobitzer/wlp-Wan2.2-TI2V-5B-lora/base.safetensors"


class Loomis14B(Wan):
    base: Name = WAN_14B
    lora: Name = "Markus-Pobitzer/wlp-lora/base.safetensors"


class MediaTransfer(Loomis14B):
    """The paper's prompts are not published, so this one is ours."""

    inputs: Name
    lora: Name = "Markus-Pobitzer/wlp-lora/art_media_transfer.safetensors"
    prompt: str = Field("Painting process in {medium}, step by step.", max_length=2000)
