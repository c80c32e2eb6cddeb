"""The tables of scores: the paper's Tables 2, 4, 5, 6 and 9, and the intervals behind them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import floor, log10
from typing import Any

import pandas as pd

from analysis.output.tables import MISSING, Cell, Table, interval, number, p_value, ranks
from analysis.reports.findings import records
from analysis.stats.clustered import ALPHA
from paintjury.errors import PaintjuryError, listing

ARROWS = {"lower": "↓", "higher": "↑"}
PAPER_METRICS = ("fid", "lpips", "clip", "dinov2", "ddc")

Column = tuple[str, list[Cell]]
Methods = Mapping[str, Mapping[str, Any]]


def metric_columns(summary: pd.DataFrame) -> list[Column]:
    """The methods' names, then a column for each metric, with the frames that FID and KID were given."""
    columns = [("Method", [Cell(method) for method in summary["method"].unique()])]
    for _, rows in summary.groupby("metric", sort=False):
        decimals, better = int(rows["decimals"].iloc[0]), rows["better"].iloc[0]
        ranked = zip(records(rows), ranks(rows["value"], decimals, better == "lower"), strict=True)
        cells = [
            _score(row._asdict(), rank, "" if pd.isna(row.low) else interval(row.low, row.high, decimals))
            for row, rank in ranked
        ]
        columns.append((f"{rows['label'].iloc[0]} {ARROWS[better]}", cells))
    return columns


def _score(row: Any, rank: int, detail: str = "") -> Cell:
    about = {name: row[name] for name in ("metric", "method", "medium") if name in row}
    return replace(number(row["value"], int(row["decimals"]), rank, detail), about=about)


def frames_column(summary: pd.DataFrame) -> list[Column]:
    pooled = summary.dropna(subset="frames").drop_duplicates("method")
    return [] if pooled.empty else [("Frames", [number(frames, 0) for frames in pooled["frames"]])]


def speed_columns(methods: Methods, wanted: Sequence[str] = ("latency", "fps", "parameters")) -> list[Column]:
    recorded = pd.DataFrame(
        [[method.get(name) for name in wanted] for method in methods.values()], columns=list(wanted), dtype=float
    )
    columns = []
    if "peak_memory" in wanted:
        recorded["peak_memory"] /= 2**30
    for name, title in (("peak_memory", "Peak VRAM (GB) ↓"), ("latency", "Latency (s) ↓"), ("fps", "FPS ↑")):
        if name in wanted and recorded[name].notna().any():
            # The smallest gets three significant digits, so that a control's milliseconds don't show as 0.0.
            decimals = max(0, min(3, 2 - floor(log10(recorded[name].min()))))
            ranked = zip(recorded[name], ranks(recorded[name], decimals, name != "fps"), strict=True)
            columns.append((title, [number(value, decimals if value < 1000 else 0, rank) for value, rank in ranked]))
    if recorded["parameters"].notna().any():
        columns.append(("Params", [_parameters(count) for count in recorded["parameters"]]))
    return columns


def efficiency_table(methods: Methods) -> Table:
    """The paper's Table 6, for the methods whose generation was timed."""
    timed = {name: method for name, method in methods.items() if "latency" in method}
    columns = [
        ("Method", [Cell(name) for name in timed]),
        ("Device", [Cell(method.get("device") or MISSING) for method in timed.values()]),
        *speed_columns(timed, ("peak_memory", "latency", "fps", "parameters")),
    ]
    caption = "Generating one process: means over the paintings."
    return replace(from_columns(caption, columns, speed_notes(timed)), names=2)


def speed_notes(methods: Methods) -> list[str]:
    devices = {
        device for method in methods.values() for device in filter(None, method.get("device", "").split(" and "))
    }
    notes = [f"Latency was measured on different devices ({listing(sorted(devices))})."] if len(devices) > 1 else []
    if approximate := [name for name, method in methods.items() if method.get("approximate")]:
        notes.append(f"Generated in the approximate mode: {listing(approximate)}.")
    return notes


def from_columns(caption: str, columns: Sequence[Column], notes: Sequence[str] = ()) -> Table:
    return Table(
        caption, [title for title, _ in columns], list(zip(*(cells for _, cells in columns), strict=True)), notes=notes
    )


def medium_table(caption: str, by_medium: pd.DataFrame) -> Table:
    """A block of rows for each medium. One whose paintings have no truth lacks those columns."""
    blocks = {
        f"{medium} ({rows['paintings'].max()})": dict([*metric_columns(rows), *frames_column(rows)])
        for medium, rows in by_medium.groupby("medium", sort=False)
    }
    header = max((list(block) for block in blocks.values()), key=len)
    rows = [
        [Cell(medium), *(block[title][row] if title in block else Cell(MISSING) for title in header)]
        for medium, block in blocks.items()
        for row in range(len(block["Method"]))
    ]
    return Table(caption, ["Medium (paintings)", *header], rows, names=2, blocks=True)


def choose_pivot(tags: Mapping[str, Mapping[str, Any]], pivot: str | None) -> str | None:
    """The tag whose values go across the top: the user's, else direction, else the one with the fewest values."""
    values: dict[str, set[str]] = {}
    for name, value in (item for each in tags.values() for item in each.items()):
        values.setdefault(name, set()).add(str(value))
    if pivot and pivot not in values:
        raise PaintjuryError(
            f"{pivot}: is not a tag in any method.toml. The tags are: {listing(list(values)) or 'none'}."
        )
    varying = [name for name in values if len(values[name]) > 1]
    return pivot or min(varying, key=lambda name: (name != "direction", len(values[name])), default=None)


def tag_table(caption: str, summary: pd.DataFrame, tags: Mapping[str, Mapping[str, Any]], pivot: str) -> Table:
    tagged = {m: {name: str(value) for name, value in each.items()} for m, each in tags.items() if pivot in each}
    others = list(dict.fromkeys(name for each in tagged.values() for name in each if name != pivot))
    places = {method: tuple(each.get(name, MISSING) for name in others) for method, each in tagged.items()}
    if not others or len({(*places[method], each[pivot]) for method, each in tagged.items()}) < len(tagged):
        # Tags alone don't give each method a cell of its own.
        others, places = [*others, "method"], {method: (*place, method) for method, place in places.items()}
    summary = summary[summary["method"].isin(list(tagged))]
    if summary["metric"].isin(PAPER_METRICS).any():
        summary = summary[summary["metric"].isin(PAPER_METRICS)]
    (_, names), *columns = metric_columns(summary)
    cells = {
        (places[name.text], tagged[name.text][pivot]): [column[row] for _, column in columns]
        for row, name in enumerate(names)
    }
    across = sorted({value for _, value in cells}, key=_natural)
    rows = [
        [
            *map(Cell, place),
            *(cell for value in across for cell in cells.get((place, value), [Cell(MISSING)] * len(columns))),
        ]
        for place in sorted(set(places.values()), key=lambda place: list(map(_natural, place)))
    ]
    header = [*(name.capitalize() for name in others), *(title for _ in across for title, _ in columns)]
    groups = [""] * len(others) + [f"{pivot} {value}".removeprefix("direction ") for value in across for _ in columns]
    return Table(caption, header, rows, names=len(others), groups=groups)


def interval_table(caption: str, tested: pd.DataFrame) -> Table:
    rows = [
        [
            Cell(f"{row['label']} {ARROWS[row['better']]}"),
            Cell(row["method"]),
            _score(row, int(row["method"] == row["best"])),
            Cell(interval(row["low"], row["high"], row["decimals"])),
            p_value(row["p_holm"], star=row["p_holm"] < ALPHA),
        ]
        for _, block in tested.groupby("metric", sort=False)
        for _, row in block.iterrows()
    ]
    note = f"p is a paired t test over paintings against the best method, Holm-corrected; * marks it below {ALPHA}."
    return Table(caption, ["Metric", "Method", "Score", "95% interval", "p (Holm)"], rows, 2, [note], blocks=True)


def extremes_table(caption: str, extremes: pd.DataFrame, decimals: int) -> Table:
    rows = [
        [
            Cell(str(method)),
            *(Cell(f"{r.painting} ({r.value:.{decimals}f})", about={"painting": r.painting}) for r in records(ends)),
        ]
        for (method, _), ends in extremes.groupby(["method", "place"], sort=False)
    ]
    return Table(caption, ["Method", "Best", "Worst"], rows, names=3, blocks=True)


def _parameters(count: float) -> Cell:
    if pd.isna(count):
        return Cell(MISSING)
    scale, suffix = next(
        unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "K"), (1, "")) if float(f"{count:.3g}") >= unit[0]
    )
    return Cell(f"{count / scale:.3g}{suffix}", round(count))


def _natural(text: str) -> tuple[float, str]:
    """Epoch 3 before epoch 10, and 5B before 14B."""
    leading = re.match(r"-?\d+(\.\d+)?(e-?\d+)?", text)
    return float(leading[0] if leading else "inf"), text
