"""Paintings, their truths, and each method's processes, wherever their files are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic
from PIL import Image

from footage.images import read_image
from footage.media import Media
from footage.pixels import Pixels
from footage.process import Fit, Process
from paintjury.errors import PaintjuryError, listing
from paintjury.toml import Settings

TRUTH = "truth"
SYNTHETIC = "synthetic"


class MethodSettings(Settings):
    """A method.toml. Settings beyond these belong to its generator, which checks them."""

    model_config = pydantic.ConfigDict(extra="allow")

    reversed: bool = False
    fit: Fit | None = None
    tags: dict[str, str | int | float | bool] = {}
    trained_on: dict[str, str] = {}  # paintings' digests, by id
    generator: str | None = None
    sweep: dict[str, Annotated[list[str | int | float | bool], pydantic.Field(min_length=1)]] = {}

    @property
    def generator_settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @pydantic.model_validator(mode="after")
    def _no_stray_settings(self) -> Self:
        if self.generator is None and self.model_extra:
            known = ", ".join(MethodSettings.model_fields)
            raise ValueError(f"{listing(list(self.model_extra))} is not a known setting. Known: {known}")
        if self.generator is None and self.sweep:
            raise ValueError("a sweep needs a generator, named above [sweep]")
        if misplaced := [name for name in ("reversed", "fit") if name in self.tags]:
            raise ValueError(f"{listing(misplaced)} is below [tags], where it has no effect. Move it above")
        return self

    def process(self, media: Media) -> Process:
        return Process(media, self.reversed, self.fit)


@dataclass(frozen=True)
class Painting:
    """Has an image, a truth or both."""

    id: str
    image: Media | None
    truth: Process | None = None
    medium: str = ""
    title: str = ""
    credit: str = ""

    @property
    def digest(self) -> str:
        source = self.image or self.truth
        assert source is not None
        return source.digest

    def read(self) -> Image.Image:
        """The finished painting: its image, or else the last frame of its truth."""
        if self.image is None:
            assert self.truth is not None
            return self.truth.last_frame()
        if isinstance(self.image, Pixels):
            return self.image.images[0].copy()
        with self.image.reading():
            return read_image(self.image.path)


@dataclass(frozen=True)
class Method:
    """`folder` is where its method.toml lies, from which the paths in that file start."""

    name: str
    settings: MethodSettings = field(default_factory=MethodSettings)
    processes: dict[str, Process] = field(default_factory=dict)
    folder: Path | None = None

    def trained_on(self, painting: Painting) -> bool:
        """Under the same id, or as the same file under another."""
        seen = self.settings.trained_on
        return bool(seen) and (painting.id in seen or painting.digest in seen.values())


@dataclass(frozen=True)
class Dataset:
    """`notes` say which files were passed over."""

    name: str
    paintings: dict[str, Painting]
    methods: dict[str, Method]
    notes: tuple[str, ...] = ()

    @property
    def synthetic(self) -> bool:
        return any(painting.medium.casefold() == SYNTHETIC for painting in self.paintings.values())

    def processes_of(self, painting: Painting) -> dict[str, Process]:
        """A painting's processes by method, the truth among them."""
        found = {name: method.processes.get(painting.id) for name, method in self.methods.items()}
        return {name: process for name, process in {TRUTH: painting.truth, **found}.items() if process}

    def with_methods(self, names: Sequence[str]) -> Self:
        if unknown := [name for name in names if name not in self.methods]:
            raise PaintjuryError(
                f"{self.name}: has no method named {listing(unknown)}. It has: {listing(list(self.methods)) or 'none'}."
            )
        return replace(self, methods={name: self.methods[name] for name in names})
