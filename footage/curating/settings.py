"""What a curation can be told."""

import re
from typing import Annotated, Any, Self

import pydantic
from pydantic import Field

from paintjury.toml import Settings

TEMPORAL, NO_MASKS = "temporal", "none"


class Curation(Settings):
    """`corners` are x and y in pixels, clockwise from the painting's top left. `masks` may name a model."""

    frames: int = Field(81, ge=2, le=1000)
    samples: int = Field(15, ge=1, le=60)
    masks: str = Field(TEMPORAL, min_length=1)
    corners: Annotated[list[float], Field(min_length=8, max_length=8)] | None = None
    whole: bool = False
    aspect: float | None = Field(None, ge=0.1, le=10)
    start: float | None = Field(None, ge=0)
    end: float | None = Field(None, gt=0)

    @pydantic.field_validator("corners", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        if isinstance(given, str) and len(given := re.split(r"[\s,;()]+", given.strip(" ()"))) != 8:
            raise ValueError('give four corners, such as "120,40 700,55 720,440 95,430"')
        return given

    @pydantic.model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end and self.end <= (self.start or 0):
            raise ValueError("--end must come after --start")
        return self

    @pydantic.field_validator("aspect", mode="before")
    @classmethod
    def _ratio(cls, given: Any) -> Any:
        if isinstance(given, str) and (sides := re.fullmatch(r"([\d.]+)[:x/]([\d.]+)", given)) and float(sides[2]):
            return float(sides[1]) / float(sides[2])
        return given

    @pydantic.field_validator("start", "end", mode="before")
    @classmethod
    def _clock(cls, given: Any) -> Any:
        if isinstance(given, str) and re.fullmatch(r"\d+(:\d+){1,2}(\.\d+)?", given):
            return sum(float(part) * 60**place for place, part in enumerate(reversed(given.split(":"))))
        return given
