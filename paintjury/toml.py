"""The TOML files that users write: methods, protocols and studies."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from paintjury.errors import PaintjuryError
from paintjury.text import read_text

MOST_MEGABYTES = 1


class Settings(pydantic.BaseModel):
    """Settings in which a misspelt name is an error, so that it can't fall back to a default unseen."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path, MOST_MEGABYTES), path)


def parse_toml(text: str, source: object) -> dict[str, Any]:
    if re.search(r"\\u0000|\\U00000000", text):
        raise PaintjuryError(f"{source}: holds a NUL character, which no setting can. Remove it.")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise PaintjuryError(f'{source}: is not valid TOML: {error}. Each line is name = "value".') from error
    except RecursionError as error:
        raise PaintjuryError(f"{source}: is nested too deeply to be a settings file.") from error


def validate(kind: type[S], values: Mapping[str, Any] | bytes, source: object) -> S:
    """Build settings from values or from JSON, naming `source` and every wrong value on failure."""
    try:
        return kind.model_validate_json(values) if isinstance(values, bytes) else kind.model_validate(values)
    except pydantic.ValidationError as error:
        lines = []
        for fault in error.errors():
            name = ".".join(map(str, fault["loc"]))
            if fault["type"] == "missing":
                lines.append(f"{source}: {name} is missing. Add it.")
            elif fault["type"] == "extra_forbidden":
                known = f" Known: {', '.join(kind.model_fields)}." if len(fault["loc"]) == 1 else ""
                lines.append(f"{source}: {name} is not a known setting.{known}")
            else:
                cause = fault["msg"].removeprefix("Value error, ")
                lines.append(f"{source}: {name} = {fault['input']!r:.80}: {cause}." if name else f"{source}: {cause}.")
        raise PaintjuryError("\n".join(lines)) from error
