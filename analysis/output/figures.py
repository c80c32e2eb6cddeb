"""What a figure shows. `screen` draws it with plotly, and `paper` with matplotlib."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, Self

import numpy as np

# Okabe and Ito's colours, then Paul Tol's: all stay apart under colour blindness.
METHOD_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255")
TRUTH_COLOUR = "#6b6b6b"
# From worse to better.
DIVERGING = ("#b84a00", "#f0b27a", "#e6e4e0", "#8cc3e6", "#0072b2")
MOST_LABELLED_CELLS = 12


def method_colours(methods: Iterable[str], sort: bool = True) -> dict[str, str]:
    others = [name for name in dict.fromkeys(methods) if name != "truth"]
    return dict(zip(sorted(others) if sort else others, cycle(METHOD_COLOURS))) | {"truth": TRUTH_COLOUR}


def diverging(position: float) -> str:
    """The colour at a position from 0 to 1."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in DIVERGING])
    mixed = (np.interp(position, np.linspace(0, 1, len(stops)), channel) for channel in stops.T)
    return "#" + bytes(round(channel) for channel in mixed).hex()


def shortened(label: str, most: int) -> str:
    """Cut in the middle, since long names tend to differ at the end."""
    return label if len(label) <= most else f"{label[: most // 2 - 1]}…{label[-most // 2 :]}"


def ink(background: str) -> str:
    return "white" if np.dot(list(bytes.fromhex(background[1:])), (0.3, 0.59, 0.11)) < 125 else "black"


@dataclass(frozen=True)
class Figure:
    """The watermark is part of the figure, so that it stays on a saved copy."""

    watermark: str = field(default="", kw_only=True)

    def recoloured(self, colours: Mapping[str, str]) -> Self:
        """With these methods in these colours."""
        return self


@dataclass(frozen=True)
class Bars(Figure):
    """A stacked bar of percentages for each row of `counts`, under a name at each end.

    With `before`, that many segments lie left of a centre line; a half splits one.
    """

    lefts: Sequence[str]
    rights: Sequence[str]
    segments: Sequence[str]
    colours: Sequence[str]
    counts: np.ndarray
    before: float | None = None
    decimals: int = 1

    @property
    def widths(self) -> np.ndarray:
        return 100 * self.counts / self.counts.sum(axis=1, keepdims=True)

    @property
    def starts(self) -> np.ndarray:
        left_of_centre = np.clip((self.before or 0) - np.arange(len(self.segments)), 0, 1)
        return self.widths.cumsum(axis=1) - self.widths - (self.widths @ left_of_centre)[:, None]

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.starts.min()), float((self.starts + self.widths).max())


@dataclass(frozen=True)
class Intervals(Figure):
    """A dot and its interval for each label. `reference` is where a dashed line stands."""

    axis: str
    labels: Sequence[str]
    values: Sequence[float]
    lows: Sequence[float]
    highs: Sequence[float]
    colours: Sequence[str]
    reference: float | None = None
    methods: Sequence[str] = ()  # where each row is a method's

    def recoloured(self, colours: Mapping[str, str]) -> Self:
        known = [colours.get(method, old) for method, old in zip(self.methods, self.colours, strict=False)]
        return replace(self, colours=known or self.colours)


@dataclass(frozen=True)
class Matrix(Figure):
    """Each row's percentage against each column; NaN where they never met."""

    labels: Sequence[str]
    percents: np.ndarray


@dataclass(frozen=True)
class Curves(Figure):
    """Lines by method, over progress from 0 to 1 unless `across` names another axis. The truth's is dashed."""

    axis: str
    lines: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    across: str = ""
    given: Mapping[str, str] = field(default_factory=dict)

    @property
    def colours(self) -> dict[str, str]:
        return method_colours(self.lines) | dict(self.given)

    def recoloured(self, colours: Mapping[str, str]) -> Self:
        return replace(self, given=colours)


@dataclass(frozen=True)
class Strips(Figure):
    """For print only. Each panel is a painting, with a row of images for each method. `marked` ends in a border."""

    panels: Sequence[Mapping[str, Sequence[Any]]]
    marked: str = ""
