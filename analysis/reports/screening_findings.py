"""Who was excluded, and what the results are with everyone in."""

import numpy as np
import pandas as pd

from analysis.output.report import Section
from analysis.output.tables import Cell, Table, number, percent
from analysis.reports.findings import Findings, records, starred
from analysis.stats.clustered import ALPHA
from analysis.stats.likert import contrast_table, mean_table
from analysis.stats.pairs import compare_pairs
from analysis.stats.ranking import rank_methods
from paintjury.errors import counted


def screening_findings(everyone: pd.DataFrame, screened: pd.DataFrame, kept: Findings) -> Findings:
    """`kept` are the findings without those excluded."""
    sheets, out = {"screening": screened}, screened[screened["excluded"]]
    if out.empty:
        return Findings([Section("excluded", "Screening", "The rules exclude nobody.")], sheets)
    rows = [[Cell(row.participant), Cell(row.reasons), number(row.responses, 0)] for row in records(out)]
    table = Table("Excluded participants.", ["Participant", "Reason", "Responses"], rows, names=2)
    finding = f"Screening excludes {len(out):,} of {counted(len(screened), 'participant')} from all the results above."
    sections = [Section("excluded", "Screening", finding, table=table)]
    if "choice" in everyone:
        name, by, value = "pairs", "question", "preference"
        sheets |= {"pairs_everyone": compare_pairs(everyone), "ranking_everyone": rank_methods(everyone)}
    else:
        name, by, value = "contrasts", "criterion", "superiority"
        sheets["ratings_everyone"] = mean_table(everyone, ["criterion", "method"])
        sheets["contrasts_everyone"] = contrast_table(everyone)
    if len(tests := sheets[f"{name}_everyone"]):
        sections.append(_with_and_without(tests, kept.sheets.get(name, tests[:0]), by, value))
    return Findings(sections, sheets)


def _with_and_without(everyone: pd.DataFrame, kept: pd.DataFrame, by: str, value: str) -> Section:
    results = {}
    for row in records(kept):
        results[getattr(row, by, ""), row.method_a, row.method_b] = getattr(row, value), row.p_holm
        results[getattr(row, by, ""), row.method_b, row.method_a] = 1 - getattr(row, value), row.p_holm
    several, rows, changed = by in everyone and everyone[by].nunique() > 1, [], 0
    for row in records(everyone):
        names = getattr(row, by, ""), row.method_a, row.method_b
        both = results.get(names, (np.nan, np.nan)), (getattr(row, value), row.p_holm)
        changed += len({np.sign(share - 0.5) if p < ALPHA else 0 for share, p in both}) > 1
        rows.append([*map(Cell, names[not several :]), *(c for share, p in both for c in (percent(share), starred(p)))])
    header = [*([by.capitalize()] if several else []), "Method A", "Method B"]
    table = Table(
        "Results without and with the excluded participants.",
        [*header, *[f"{value.capitalize()} A (%)", "p (Holm)"] * 2],
        rows,
        names=len(header),
        groups=[""] * len(header) + ["Screened"] * 2 + ["Everyone"] * 2,
        blocks=several,
    )
    finding = f"Putting the excluded back changes {counted(changed, 'conclusion') if changed else 'no conclusion'}."
    return Section("with_and_without", "With and without them", finding, table=table)
