"""The report on a dataset's scores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.output.figures import Curves
from analysis.output.report import Filmstrips, Report, Section
from analysis.output.tables import BEST, MISSING, Caveat, Cell, ranks
from analysis.reports import score_tables as tables
from analysis.stats.clustered import ALPHA
from analysis.stats.score_tests import against_the_best
from paintjury.errors import listing

SYNTHETIC = "Synthetic paintings"
FEW_FOR_KID = 10
LAYOUT = ["label", "better", "decimals"]
COUNTS = {"frames": "Int64", "truth_frames": "Int64"}


def score_report(scores: Any, pivot: str | None = None) -> Report:
    """`scores` is a `metrics.Scores`. `pivot` is the tag that goes across the top of the table by tag."""
    stamp: dict[str, str | bool] = {"signature": scores.signature, **({"synthetic": True} if scores.synthetic else {})}
    tested = against_the_best(scores.summary, scores.contributions)
    sheets = {"summary": tested.drop(columns=LAYOUT).astype(COUNTS), "per_painting": scores.per_painting}
    if not scores.by_medium.empty:
        sheets["summary_by_medium"] = scores.by_medium.drop(columns=LAYOUT).astype(COUNTS)
    if not scores.curves.empty:
        sheets["curves"] = scores.curves
    sections = list(_sections(scores, tested, pivot))
    # Every table can be copied out alone, so each carries the signature.
    for index, section in enumerate(sections):
        if table := section.table:
            sections[index] = replace(section, table=replace(table, signature=scores.signature))
    warning = f"{SYNTHETIC}: a program painted them, so these scores say nothing about real art."
    return Report(f"Scores on {scores.dataset}", sections, sheets, warning if scores.synthetic else "", stamp)


def painting_report(scores: Any, painting: str) -> Report:
    """One painting's scores. It has no section if the painting was left out."""
    own = scores.per_painting.query("painting == @painting").drop(columns="better")
    if own.empty:
        return Report(painting, [])
    layout = scores.summary[["metric", *LAYOUT]].drop_duplicates("metric")
    rows = own.merge(layout).assign(low=float("nan"), high=float("nan"))
    caption = f"Scores on {painting}{', a synthetic painting' * scores.synthetic}."
    table = replace(tables.from_columns(caption, tables.metric_columns(rows)), signature=scores.signature)
    return Report(painting, [Section("table", "Scores", _finding(rows), table=table)])


def unavailable_notes(unavailable: Mapping[str, str]) -> list[str]:
    """One line for each cause."""
    return [
        f"{' and '.join(label for label in unavailable if unavailable[label] == cause)} unavailable: {cause}"
        for cause in dict.fromkeys(unavailable.values())
    ]


def _sections(scores: Any, tested: pd.DataFrame, pivot: str | None) -> Iterator[Section]:
    notes = [*unavailable_notes(scores.unavailable), *map(_weighed, scores.notes), *tables.speed_notes(scores.methods)]
    if tested.empty:
        yield Section("table", "Scores", " ".join(["No metric could be computed.", *notes]))
        return
    is_final = tested["metric"].str.startswith("final_")
    whole, final = (tested, tested[:0]) if is_final.all() else (tested[~is_final], tested[is_final])

    def on(rows: pd.DataFrame) -> str:
        count = rows["paintings"].max()
        return f"{scores.dataset}, {count} {'synthetic ' * scores.synthetic}painting{'s' * int(count != 1)}"

    def unavailable(of_final: bool) -> list[tables.Column]:
        labels = [label for label in scores.unavailable if final.empty or label.startswith("Final") == of_final]
        return [(label, [Cell(MISSING)] * len(scores.methods)) for label in labels]

    caption = f"Scores on {on(whole)}."
    if whole["frames"].notna().any():
        caption += f" Frames are a method's samples; the truth has {whole['truth_frames'].max():.0f}."
    kid = whole[whole["metric"] == "kid"]
    if kid["frames"].nunique() > 1 and kid["paintings"].max() < FEW_FOR_KID:
        notes.append("On so few paintings, FID favours methods with many frames, and KID those with few.")
    if tested["low"].isna().all():
        notes.append("There are too few paintings for intervals and tests, which need three.")
    columns = [*tables.metric_columns(whole), *unavailable(False), *tables.frames_column(whole)]
    table = tables.from_columns(caption, [*columns, *tables.speed_columns(scores.methods)], notes)
    yield Section("table", "Scores", _finding(whole), table=table)

    if any("parameters" in method or "peak_memory" in method for method in scores.methods.values()):
        yield Section("efficiency", "Efficiency", "", table=tables.efficiency_table(scores.methods))
    if not scores.curves.empty:
        finding = "How far each canvas still is from the painting. DDC and pace compare a line with the truth's."
        by_method = scores.curves.groupby("method", sort=False)
        lines = {method: (curve["progress"].tolist(), curve["distance"].tolist()) for method, curve in by_method}
        figure = Curves("LPIPS to the painting", lines, watermark=SYNTHETIC * scores.synthetic)
        yield Section("curves", "Distance curves", finding, figure)
    if not final.empty:
        columns = [
            *tables.metric_columns(final),
            *unavailable(True),
            *tables.speed_columns(scores.methods, ["parameters"]),
        ]
        table = tables.from_columns(f"The last frame against the painting, on {on(final)}.", columns)
        yield Section("final", "Final frames", _finding(final), table=table)
    if not scores.by_medium.empty:
        table = tables.medium_table(
            f"Scores by medium on {on(whole)}.", scores.by_medium[scores.by_medium["metric"].isin(whole["metric"])]
        )
        yield Section("by_medium", "By medium", "Each medium is scored on its own paintings alone.", table=table)
    tags = {name: method["tags"] for name, method in scores.methods.items()}
    if pivot := tables.choose_pivot(tags, pivot):
        table = tables.tag_table(f"Scores by {pivot} on {on(whole)}.", whole, tags, pivot)
        yield Section(
            "by_tag", "By tag", f"The methods that have the tag {pivot}, laid out by their tags.", table=table
        )
    if tested["low"].notna().any():
        behind = f"{(tested['p_holm'] < ALPHA).sum()} of {tested['p_holm'].count()}"
        table = tables.interval_table(f"Intervals over paintings, on {on(tested)}.", tested)
        yield Section(
            "intervals",
            "Intervals and tests",
            f"{behind} scores are significantly behind the best.",
            table=table,
            printed=False,
        )
    if not scores.extremes.empty:
        by = tested[tested["metric"] == scores.extremes["metric"].iloc[0]].iloc[0]
        table = tables.extremes_table(
            f"Best and worst by {by['label']}, on {on(tested)}.", scores.extremes, by["decimals"]
        )
        yield Section(
            "extremes",
            "Best and worst paintings",
            f"Where each method does best and worst on {by['label']}.",
            table=table,
            printed=False,
        )
    strips = [Filmstrips(_strip_title(id, scores.extremes), each) for id, each in scores.filmstrips.items()]
    yield Section(
        "filmstrips", "Filmstrips", "Each method's process, from blank to finished, above the truth.", filmstrips=strips
    )


def _weighed(note: str) -> str:
    return Caveat(note) if note.startswith("NOT A FAIR TEST") else note


def _strip_title(painting: str, extremes: pd.DataFrame) -> str:
    firsts = extremes[(extremes["painting"] == painting) & (extremes["place"] == 1)]
    reasons = [f"{end} for {listing(list(rows['method']))}" for end, rows in firsts.groupby("end")]
    return f"{painting}: {'; '.join(reasons)}" if reasons else painting


def _finding(summary: pd.DataFrame) -> str:
    if summary["method"].nunique() < 2:
        return "There is one method, and nothing to compare it with."
    wins: dict[str, list[str]] = {}
    for _, rows in summary.groupby("metric", sort=False):
        first = rows.iloc[0]
        for method, rank in zip(
            rows["method"], ranks(rows["value"], first["decimals"], first["better"] == "lower"), strict=True
        ):
            wins.setdefault(method, []).extend([first["label"]] * (rank == BEST))
    ordered = sorted(wins.items(), key=lambda item: -len(item[1]))
    return "Best scores: " + "; ".join(f"{method} on {listing(labels)}" for method, labels in ordered if labels) + "."
