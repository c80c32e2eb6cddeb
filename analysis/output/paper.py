"""Figures for a paper, as PDF with embedded fonts or as SVG. No browser is needed."""

import threading
import warnings
from collections.abc import Iterable, Sequence
from functools import singledispatch
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch, Rectangle
from matplotlib.textpath import text_to_path

from analysis.output.figures import (
    DIVERGING,
    MOST_LABELLED_CELLS,
    Bars,
    Curves,
    Figure,
    Intervals,
    Matrix,
    Strips,
    diverging,
    ink,
    shortened,
)
from analysis.output.latex import one_line
from paintjury.folders import replacing

WIDTH = 5.5  # inches: a one-column page, and still legible in one column of two
POINTS = 9
MOST_LABEL = 40
STYLE: Any = {
    "font.size": POINTS,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "paintjury",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
NO_DATE = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}
FULL_WIDTH = 6.9  # across both columns
BORDER = "#19a824"

_settings = threading.Lock()  # matplotlib's are global


def save_figure(figure: Figure, paths: Iterable[Path]) -> None:
    with _settings, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own settings would change the output
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        page = _draw(figure).figure
        page.text(0.995, 0.995, figure.watermark, ha="right", va="top", size=7, color="#555")
        for path in paths:
            with replacing(path) as partial:
                page.savefig(partial, metadata=NO_DATE[path.suffix])  # type: ignore[union-attr]


@singledispatch
def _draw(figure: Figure) -> Axes:
    raise TypeError(figure)


@_draw.register
def _bars(bars: Bars) -> Axes:
    count, (low, high) = len(bars.lefts), bars.limits
    axes = _axes(bars, 0.42 * count, top=0.22)
    axes.set(xlim=(low, high), ylim=(count - 0.7, -0.7))
    axes.set_axis_off()
    boxes = []
    for (row, place), width in np.ndenumerate(bars.widths):
        start = bars.starts[row, place]
        boxes.append([(start + x * width, row + y) for x, y in ((0, -0.24), (1, -0.24), (1, 0.24), (0, 0.24))])
        if _inches([text := f"{width:.{bars.decimals}f}%"], 8) < WIDTH * width / (high - low) - 0.04:
            axes.text(
                start + width / 2, row, text, ha="center", va="center_baseline", size=8, c=ink(bars.colours[place])
            )
    axes.add_collection(PolyCollection(boxes, facecolors=list(bars.colours), linewidths=0), autolim=False)
    for names, x, side in ((bars.lefts, low, "left"), (bars.rights, high, "right")):
        for row, name in enumerate(_short(names, MOST_LABEL * (1 if bars.rights else 2))):
            axes.text(x, row - 0.34, name, ha=side)
    if bars.before is not None:
        axes.vlines([0] * count, np.arange(count) - 0.3, np.arange(count) + 0.3, "#444", linewidth=0.6, zorder=0)
    keys = [Patch(color=colour) for colour in bars.colours]
    spacing = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 1, "borderaxespad": 0, "borderpad": 0}
    axes.legend(keys, bars.segments, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(keys), **spacing)
    return axes


@_draw.register
def _intervals(figure: Intervals) -> Axes:
    labels, rows = _short(figure.labels), range(len(figure.labels))
    axes = _axes(figure, 0.1 + 0.2 * len(rows), left=_inches(labels) + 0.15, right=0.2, bottom=0.45)
    if figure.reference is not None:
        axes.axvline(figure.reference, color="#888", linewidth=0.8, linestyle=":")
    axes.hlines(rows, figure.lows, figure.highs, list(figure.colours))
    axes.scatter(figure.values, rows, 24, list(figure.colours), zorder=3)
    axes.set(xlabel=figure.axis, ylim=(len(rows) - 0.4, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    for row, label in enumerate(labels):
        axes.text(-0.01, row, label, ha="right", va="center_baseline", transform=axes.get_yaxis_transform())
    return axes


@_draw.register
def _matrix(matrix: Matrix) -> Axes:
    labels, count = _short(matrix.labels), len(matrix.labels)
    size = min(POINTS, 250 / count)
    room = _inches(labels, size) + 0.1
    side = min(WIDTH - room - 0.05, 0.5 * count)
    axes = _axes(matrix, side, left=room, top=room, width=room + side + 0.05)
    colours = LinearSegmentedColormap.from_list("", DIVERGING)
    axes.pcolormesh(np.ma.masked_invalid(matrix.percents), cmap=colours, vmin=0, vmax=100)
    axes.set(xlim=(0, count), ylim=(count, 0))
    axes.set_axis_off()
    for place, label in enumerate(labels):
        axes.text(-0.02 * count, place + 0.5, label, ha="right", va="center_baseline", size=size)
        axes.text(place + 0.5, -0.02 * count, label, ha="center", va="bottom", size=size, rotation=90)
    for (row, column), percent in np.ndenumerate(matrix.percents if count <= MOST_LABELLED_CELLS else np.empty((0, 0))):
        if not np.isnan(percent):
            colour = ink(diverging(percent / 100))
            axes.text(column + 0.5, row + 0.5, f"{percent:.0f}", ha="center", va="center_baseline", c=colour)
    return axes


@_draw.register
def _curves(curves: Curves) -> Axes:
    names, colours = _short(list(curves.lines)), curves.colours
    columns = max(1, int((WIDTH - 0.7) // (_inches(names) + 0.65)))
    axes = _axes(curves, 2.8, left=0.6, right=0.2, bottom=0.45, top=0.1 + 0.2 * -(-len(names) // columns))
    lines = [
        axes.plot(
            (1 if curves.across else 100) * np.array(x), y, "--" if method == "truth" else "-", color=colours[method]
        )[0]
        for method, (x, y) in curves.lines.items()
    ]
    axes.set(
        xlabel=curves.across or "Progress (%)",
        ylabel=curves.axis,
        xlim=(0, None if curves.across else 100),
        ylim=(0, None),
    )
    axes.set_ylim(top=1.05 * axes.get_ylim()[1])
    axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0)
    return axes


@_draw.register
def _strips(strips: Strips) -> Axes:
    """Laid out in inches, from the top."""
    names = {name: label for panel in strips.panels for name, label in zip(panel, _short(list(panel), 24), strict=True)}
    left, gap, several = _inches(list(names.values()), 8) + 0.1, 0.025, len(strips.panels) > 1
    placed, captions, y = [], [], gap
    for letter, panel in zip(ascii_lowercase, strips.panels, strict=False):
        for name, frames in panel.items():
            step = (FULL_WIDTH - left) / len(frames)
            height = (step - gap) * frames[0].height / frames[0].width
            placed.append((name, frames, step, y, height))
            y += height + gap
        if several:
            captions.append((f"({letter})", y + 0.03))
            y += 0.24
    axes = _axes(strips, y, 0, 0, 0, 0, FULL_WIDTH)
    for name, frames, step, top, height in placed:
        axes.text(left - 0.07, top + height / 2, names[name], ha="right", va="center_baseline", size=8)
        for place, frame in enumerate(frames):
            x, marked = left + place * step, name == strips.marked and place == len(frames) - 1
            axes.imshow(frame, extent=(x, x + step - gap, top + height, top), interpolation="none", aspect="auto")
            edge = {"ec": BORDER, "lw": 1.6, "zorder": 3} if marked else {"ec": "#bbb", "lw": 0.3}
            axes.add_patch(Rectangle((x, top), step - gap, height, fill=False, **edge))  # type: ignore[arg-type]
    for caption, top in captions:
        axes.text((FULL_WIDTH + left) / 2, top, caption, ha="center", va="top")
    axes.set(xlim=(0, FULL_WIDTH), ylim=(y, 0))
    axes.set_axis_off()
    return axes


def _axes(
    figure: Figure,
    height: float,
    left: float = 0.05,
    right: float = 0.05,
    top: float = 0.05,
    bottom: float = 0.05,
    width: float = WIDTH,
) -> Axes:
    """Margins are in inches. Working them out here spares the second drawing that an automatic layout takes."""
    whole = height + top + bottom + 0.14 * bool(figure.watermark)
    page = matplotlib.figure.Figure((width, whole))
    return page.add_axes((left / width, bottom / whole, 1 - (left + right) / width, height / whole))


def _short(labels: Sequence[str], most: int = MOST_LABEL) -> list[str]:
    return [one_line(shortened(label, most)) for label in labels]


def _inches(texts: Sequence[str], points: float = POINTS) -> float:
    font = matplotlib.font_manager.FontProperties(size=points)
    return float(max(text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts)) / 72
