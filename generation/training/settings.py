"""What a training run can be told."""

import re
from pathlib import Path
from typing import Literal, Self

import pydantic
from pydantic import Field

from generation.contract import Name, Seed
from generation.wan.settings import WAN_5B, WAN_14B, MediaTransfer, Wan
from paintjury.toml import Settings, validate

SIZES = {WAN_5B: "5B", WAN_14B: "14B"}
EDITS = [
    "Turn this painting into a realistic photograph of the same scene.",
    "Turn this into a pencil sketch on white paper, with the same composition.",
    "Turn this into a flat digital illustration, with the same composition.",
]


class Training(Settings):
    """`variations` is a folder of other inputs, and `editor` a pipeline that makes them by `edits`."""

    base: Name = WAN_5B
    name: str | None = Field(None, pattern=r"^\w[\w.-]{0,80}$")
    direction: Literal["reverse", "forward"] = "reverse"
    epochs: int = Field(7, ge=1, le=200)
    rank: int = Field(128, ge=1, le=1024)
    learning_rate: float = Field(1e-4, gt=0, le=1)
    batch: int = Field(1, ge=1, le=256)
    holdout: float = Field(0.2, ge=0, lt=1)
    test: list[str] = []
    variations: Name | None = None
    editor: Name | None = None
    edits: list[Name] = []
    prompt: str | None = None
    frames: int = 81
    width: int = 832
    height: int = 480
    seed: Seed = 0
    device: str | None = None

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.variations and self.editor:
            raise ValueError("give --variations or --editor, not both")
        if self.edits and not self.editor:
            raise ValueError("--edit needs an --editor")
        return self

    @property
    def transfers(self) -> bool:
        return bool(self.variations or self.editor)

    @property
    def model(self) -> str:
        return SIZES.get(self.base.partition("@")[0], Path(self.base).name)

    @property
    def run_name(self) -> str:
        plain = re.sub(r"\W+", "-", self.model.lower()).strip("-")
        return self.name or f"{plain}-{self.direction}{'-transfer' * self.transfers}"

    def generator(self) -> Wan:
        """The base, set up as this run's methods will be."""
        shared = self.model_dump(include={"base", "direction", "frames", "width", "height", "device"})
        usual = (MediaTransfer if self.transfers else Wan).model_fields["prompt"].default
        return validate(Wan, shared | {"prompt": self.prompt or usual, "drop_input": self.transfers or None}, "train")
