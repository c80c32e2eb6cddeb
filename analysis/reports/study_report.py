"""The report on a study's votes or ratings."""

from dataclasses import replace

import pandas as pd

from analysis.output.report import Report, Section
from analysis.output.tables import Caveat
from analysis.reading.checks import is_simulated
from analysis.reading.companions import clean_scores
from analysis.reading.ratings import clean_ratings
from analysis.reading.votes import clean_votes
from analysis.reports.paragraph import methods_paragraph
from analysis.reports.rating_findings import rating_findings
from analysis.reports.screening_findings import screening_findings
from analysis.reports.vote_findings import vote_findings
from analysis.stats.agreement import check_overlap
from analysis.stats.screening import Screening, screening_table
from paintjury.errors import PaintjuryError, listing

_PEEKING = "p-values hold only if they play no part in when it stops."
STILL_OPEN = {
    "votes": f"This study is still open. Decide when to stop by the sequential test: the other {_PEEKING}",
    "ratings": f"This study is still open. Decide its size in advance: the {_PEEKING}",
}


class NobodyLeft(PaintjuryError):
    """The screening rules exclude every participant."""


def study_report(
    responses: pd.DataFrame,
    title: str = "Study",
    *,
    scores: pd.DataFrame | None = None,
    screening: Screening | None = None,
    method: str | None = None,
    design: str = "",
    live: bool = False,
) -> Report:
    """
    scores     each process's, to find which metric predicts people
    screening  rules for leaving participants out
    method     whose best and hardest paintings to show, in place of the first-ranked
    design     sentences for the methods paragraph on what the table can't show
    live       the study is still open, so the sequential test comes first
    """
    is_votes = "rating" not in responses or "choice" in responses
    kept = everyone = clean_votes(responses) if is_votes else clean_ratings(responses)
    if scores is not None:
        scores = check_overlap(everyone, clean_scores(scores))
    if method and is_votes and method not in (methods := {*everyone["left"].unique(), *everyone["right"].unique()}):
        raise PaintjuryError(f"{method}: is not a method in the votes. They have: {listing(sorted(methods))}.")
    if screening:
        screened = screening_table(everyone, screening)
        kept = everyone[everyone["participant"].isin(screened["participant"][~screened["excluded"]])]
        if kept.empty:
            raise NobodyLeft(f"The screening rules exclude everyone: {listing(list(screened['reasons'].unique()))}.")
    found = vote_findings(kept, scores, method, live) if is_votes else rating_findings(kept, scores)
    sections, sheets = found.sections, found.sheets
    if screening:
        more = screening_findings(everyone, screened, found)
        sections, sheets = [*sections, *more.sections], sheets | more.sheets
        if screening.gold and screened["excluded"].any():
            gold = listing([" vs ".join(pair) for pair in screening.gold])
            inflated = Caveat(f"{gold}: participants were screened on this pair, which inflates its result.")
            sections = [_noted(each, inflated) if each.name.startswith("pairs") else each for each in sections]
    prose = methods_paragraph(kept, sheets, screening, responses.attrs.get("skipped", 0), design)
    advice = "Written from the data. Add how participants were recruited and paid, and their consent."
    sections.append(Section("methods", "Methods paragraph", advice, prose=prose))
    warning = STILL_OPEN["votes" if is_votes else "ratings"] * live
    report = Report(
        title, sections, sheets, warning, notes=[*responses.attrs.get("notes", ()), *_unscored(kept, scores)]
    )
    return (
        _as_simulated(report, "Simulated votes" if is_votes else "Simulated ratings")
        if is_simulated(everyone)
        else report
    )


def _noted(section: Section, note: str) -> Section:
    return replace(section, table=section.table and replace(section.table, notes=[*section.table.notes, note]))


def _unscored(responses: pd.DataFrame, scores: pd.DataFrame | None) -> list[str]:
    methods = {
        name for column in ("method", "left", "right") if column in responses for name in responses[column].unique()
    }
    lacking = sorted(methods - {*scores["method"], "truth"}) if scores is not None else []
    return [f"No metric is compared with people on {listing(lacking)}, which the scores lack."] if lacking else []


def _as_simulated(report: Report, label: str) -> Report:
    """Every part can be copied out alone, so each carries the label."""
    sections = [
        replace(
            section,
            table=section.table and replace(section.table, caption=f"{label}. {section.table.caption}"),
            figure=section.figure and replace(section.figure, watermark=label),
            prose=section.prose and f"[{label}.] {section.prose}",
        )
        for section in report.sections
    ]
    warning = f"{label}: no person gave them, and they say nothing about the methods."
    return replace(report, sections=sections, warning=warning, stamp={"simulated": True})
