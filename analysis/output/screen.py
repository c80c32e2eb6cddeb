"""Figures for a page, as plotly's JSON. Plain dicts, since plotly's classes take longer than all the statistics."""

import json
from functools import singledispatch
from html import escape
from typing import Any

import numpy as np

from analysis.output.figures import (
    DIVERGING,
    MOST_LABELLED_CELLS,
    Bars,
    Curves,
    Figure,
    Intervals,
    Matrix,
    ink,
    shortened,
)

GRID = "rgba(128, 128, 128, 0.25)"
AXIS = {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True, "fixedrange": True}
MOST_LABEL = 28

Drawing = tuple[list[dict[str, Any]], dict[str, Any]]


def plotly_figure(figure: Figure) -> Any:
    """A `plotly.graph_objects.Figure`, to show or restyle in a notebook."""
    import plotly.io

    return plotly.io.from_json(plotly_json(figure))


def plotly_json(figure: Figure) -> str:
    data, layout = _draw(figure)
    corner = {"x": 1, "xanchor": "right", "y": 1, "yanchor": "top", "pad": {"t": 6}, "font": {"size": 12}}
    common = {
        "template": {"layout": {}},
        "title": {"text": figure.watermark, **corner},
        "font": {"family": "system-ui, sans-serif", "size": 13},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "dragmode": False,
    }
    margin = {"l": 0, "r": 0, "b": 0, "t": 24 + 20 * bool(figure.watermark)} | layout.pop("margin", {})
    return json.dumps({"data": data, "layout": common | layout | {"margin": margin}}, allow_nan=False)


@singledispatch
def _draw(figure: Figure) -> Drawing:
    raise TypeError(figure)


@_draw.register
def _bars(bars: Bars) -> Drawing:
    rows, (low, high), widths, starts = list(range(len(bars.lefts))), bars.limits, bars.widths, bars.starts
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "x": widths[:, place].tolist(),
            "base": starts[:, place].tolist(),
            "y": rows,
            "width": 0.46,
            "name": _text(name),
            "marker": {"color": colour},
            "customdata": np.column_stack([bars.counts[:, place], bars.counts.sum(axis=1)]).tolist(),
            "text": [f"{width:.{bars.decimals}f}%" for width in widths[:, place]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": ink(colour)},
            "hovertemplate": "%{fullData.name}: %{customdata[0]} of %{customdata[1]}<extra></extra>",
        }
        for place, (name, colour) in enumerate(zip(bars.segments, bars.colours, strict=True))
    ]
    names = [
        {"x": x, "y": row - 0.23, "text": _text(name), "xanchor": anchor, "yanchor": "bottom", "showarrow": False}
        for side, x, anchor in ((bars.lefts, low, "left"), (bars.rights, high, "right"))
        for row, name in enumerate(side)
    ]
    return data, {
        "height": 70 + 56 * len(rows),
        "barmode": "overlay",
        "annotations": names,
        "shapes": [] if bars.before is None else [_upright(0)],
        "uniformtext": {"minsize": 11, "mode": "hide"},
        "xaxis": {"range": [low, high], "visible": False},
        "yaxis": {"range": [len(rows) - 0.6, -0.7], "visible": False},
    }


@_draw.register
def _intervals(figure: Intervals) -> Drawing:
    values, count = np.array(figure.values), len(figure.labels)
    errors = {"array": (figure.highs - values).tolist(), "arrayminus": (values - figure.lows).tolist()}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": values.tolist(),
        "y": list(range(count)),
        "marker": {"color": list(figure.colours), "size": 11},
        "error_x": {"color": "#888", "width": 0, **errors},
        "text": [
            f"{_text(label)}: {value:.3g} ({low:.3g} to {high:.3g})"
            for label, value, low, high in zip(figure.labels, values, figure.lows, figure.highs, strict=True)
        ],
        "hoverinfo": "text",
    }
    return [dots], {
        "height": 100 + 28 * count,
        "margin": {"r": 16},
        "shapes": [] if figure.reference is None else [_upright(figure.reference)],
        "xaxis": {"title": {"text": figure.axis, "standoff": 12}, **AXIS},
        "yaxis": {"range": [count - 0.5, -0.5], **_ticks(figure.labels)},
    }


@_draw.register
def _matrix(matrix: Matrix) -> Drawing:
    count = len(matrix.labels)
    cells = {
        "type": "heatmap",
        "z": [[None if np.isnan(cell) else cell for cell in row] for row in matrix.percents.tolist()],
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[place / (len(DIVERGING) - 1), colour] for place, colour in enumerate(DIVERGING)],
        "showscale": count > MOST_LABELLED_CELLS,
        "texttemplate": "%{z:.0f}" * (count <= MOST_LABELLED_CELLS),
        "hoverongaps": False,
        "hovertemplate": "%{y} over %{x}: %{z:.1f}%<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }
    ticks = _ticks(matrix.labels) | {"tickfont": {"size": 13 if count <= 30 else 9}}
    return [cells], {
        "height": min(1000, 110 + 44 * count),
        "xaxis": {"side": "top", **ticks},
        "yaxis": {"autorange": "reversed", **ticks},
    }


@_draw.register
def _curves(curves: Curves) -> Drawing:
    colours = curves.colours
    data = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": list(x),
            "y": list(y),
            "name": _text(method),
            "line": {"color": colours[method], **({"dash": "dash", "width": 3} if method == "truth" else {"width": 2})},
        }
        for method, (x, y) in curves.lines.items()
    ]
    return data, {
        "height": 440,
        "margin": {"l": 50, "r": 16, "b": 40},
        "xaxis": {
            "title": {"text": curves.across or "Progress"},
            "tickformat": "d" if curves.across else ".0%",
            **AXIS,
        },
        "yaxis": {"title": {"text": curves.axis}, "rangemode": "tozero", "hoverformat": ".3f", **AXIS},
        "hovermode": "x unified",
    }


def _text(text: str) -> str:
    return escape(text, quote=False)


def _ticks(labels: Any) -> dict[str, Any]:
    short = [_text(shortened(label, MOST_LABEL)) for label in labels]
    return AXIS | {"tickvals": list(range(len(short))), "ticktext": short, "showgrid": False, "zeroline": False}


def _upright(x: float) -> dict[str, Any]:
    line = {"color": "#888", "width": 1, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "layer": "below", "line": line}
