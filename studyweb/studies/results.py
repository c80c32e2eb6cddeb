"""A study's report and its export."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w
from django.db.models import Count

from analysis import Screening
from analysis.output.report import Report
from analysis.reports.recipe import RECIPE_FILE, RESPONSE_FILES, SCORES_FILE, Recipe
from analysis.reports.study_report import NobodyLeft
from paintjury import __version__
from paintjury.errors import PaintjuryError, counted
from paintjury.folders import replacing
from paintjury.sheets import read_sheet, write_sheet
from paintjury.toml import read_toml
from studyweb.catalogue.reading import method_order
from studyweb.studies.judged import judged_scores
from studyweb.studies.models import Decision, Participant, Study
from studyweb.studies.tables import (
    applicable,
    identity_table,
    participant_table,
    participants,
    problem_table,
    response_table,
    trials_of,
)

DESIGN_FILE = "frozen-design.toml"
PARTICIPANTS_FILE, PROBLEMS_FILE, DECISIONS_FILE = "participants.csv", "problems.csv", "exclusion_log.csv"
SIGNATURES_FILE = "signatures.toml"
ORIGINS = {"paper": "from the Loomis Painter paper", "paintjury": "from Paintjury"}


@dataclass(frozen=True)
class Results:
    """A study at one moment. There is a `report` once there is a response."""

    study: Study
    responses: pd.DataFrame
    participants: pd.DataFrame
    scores: pd.DataFrame | None
    recipe: Recipe
    report: Report | None

    def write(self, folder: Path) -> list[Path]:
        study, report = self.study, self.report
        ours = (folder / DESIGN_FILE).exists() and read_toml(folder / DESIGN_FILE).get("slug") == study.slug
        for name in (*RESPONSE_FILES.values(), PARTICIPANTS_FILE, PROBLEMS_FILE, RECIPE_FILE):
            if (folder / name).exists() and not ours:
                raise PaintjuryError(f"{folder}: holds a {name} that is not from {study.slug}. Give another --out.")
        settings = {
            folder / DESIGN_FILE: study.design.model_dump(exclude_none=True),
            folder / RECIPE_FILE: self.recipe.model_dump(exclude_none=True),
            folder / SIGNATURES_FILE: self._signatures(),
        }
        for file, values in settings.items():
            with replacing(file) as partial:
                partial.write_text(tomli_w.dumps(values), encoding="utf-8")
        stored = {
            folder / RESPONSE_FILES[study.design.kind]: self.responses,
            folder / PARTICIPANTS_FILE: self.participants,
            folder / PROBLEMS_FILE: problem_table(study),
            folder / DECISIONS_FILE: _decision_table(study),
        }
        for file, table in stored.items():
            write_sheet(table, file)
        if report and self.scores is not None:
            report = replace(report, sheets={**report.sheets, Path(SCORES_FILE).stem: self.scores})
        elif not report and (folder / "report.html").exists():
            # Its participants have withdrawn since, and it must not outlive them.
            _empty_report(study, "There are no responses.").write(folder)
        return [*stored, *settings, *(report.write(folder) if report else [])]

    def _signatures(self) -> dict[str, Any]:
        """Of the scores, and by method and painting, of each process that was shown."""
        processes: dict[str, dict[str, str]] = {}
        clips = self.study.clips.filter(practice=False).order_by("pk")
        for method, painting, source in clips.values_list("method", "painting", "source"):
            processes.setdefault(method, {})[painting] = source
        scores = {} if self.scores is None else {"scores": self.scores["signature"].iloc[0]}
        return {"version": __version__, **scores, "processes": processes}


def gather_results(study: Study) -> Results:
    responses = response_table(study)
    people, scores = participant_table(study, responses), judged_scores(study, responses)
    by_hand = people[(people["excluded"] != "") & (people["responses"] > 0)]
    rules = study.design.screening and applicable(study.design.screening, responses)
    if len(by_hand):
        exclude = dict(by_hand[["participant", "excluded"]].to_numpy())
        rules = (rules or Screening()).model_copy(update={"exclude": exclude})
    recipe = Recipe(
        title=study.design.title,
        design=" ".join([*_procedure(study), *_losses(study)]),
        live=study.state == Study.State.OPEN,
        scored=scores is not None,
        scale=responses.attrs.get("scale"),
        colours=list(dict.fromkeys([*method_order(study.dataset), *study.design.methods])),
        screening=rules,
    )
    try:
        report = None if responses.empty else recipe.report(responses, scores)
    except NobodyLeft as error:
        report = _empty_report(study, str(error))
    return Results(study, responses, people, scores, recipe, report)


def export_study(study: Study, folder: Path) -> list[Path]:
    """Write the frozen design, what was stored and, once there is a response, the judged scores and the report."""
    return gather_results(study).write(folder)


def _decision_table(study: Study) -> pd.DataFrame:
    """Who decided stays in the site, since the export may go to blind review."""
    decisions = Decision.objects.filter(participant__study=study).order_by("pk")
    rows = [
        (code, made, "excluded" if reason else "put back", reason)
        for code, made, reason in decisions.values_list("participant__code", "made", "reason")
    ]
    return pd.DataFrame(rows, columns=["participant", "time", "action", "reason"])


def export_identities(study: Study, file: Path) -> int:
    """Returns how many there are."""
    table = identity_table(study)
    if (file.parent / DESIGN_FILE).exists():
        raise PaintjuryError(f"{file.parent}: holds an export, which may get published. Give --out another folder.")
    if file.is_dir() or (file.exists() and list(read_sheet(file, [])) != list(table)):
        raise PaintjuryError(f"{file}: exists, and is not a file of identities. Give --out a new file name.")
    write_sheet(table, file)
    file.chmod(0o600)
    return len(table)


def _empty_report(study: Study, warning: str) -> Report:
    """It has the first sheet of a full one, so that writing it removes a full one's files."""
    first = {"pairs": ["method_a", "method_b"]} if study.design.pairwise else {"ratings": ["criterion", "method"]}
    return Report(study.design.title, [], {name: pd.DataFrame(columns=each) for name, each in first.items()}, warning)


def _procedure(study: Study) -> list[str]:
    design = study.design
    videos = "two unlabelled videos" if design.pairwise else "an unlabelled video"
    sentences = [
        f"Each trial showed the finished painting and {videos} of {design.seconds:g} s, "
        f"rendered alike for all methods{', on balanced sides' * design.pairwise}.",
        f"Participants could answer {'left, tie or right ' * design.pairwise}after one full viewing.",
    ]
    origins = {
        source: names
        for origin, source in ORIGINS.items()
        if (names := [c.name for c in design.criteria if c.origin == origin])
    }
    if origins:
        credits = "; ".join(f"{source}: {', '.join(names).lower()}" for source, names in origins.items())
        sentences.append(f"Criteria {credits}.")
    extras = [
        counted(n, noun) for n, noun in ((design.practice, "practice trial"), (design.checks, "attention check")) if n
    ]
    return [*sentences, f"Each participant also had {' and '.join(extras)}."] if extras else sentences


def _losses(study: Study) -> list[str]:
    left_out = study.participants.exclude(left_out__in=["", Participant.Source.PREVIEW])
    losses = [
        f"{counted(number, 'Prolific submission')} ({status.replace('_', ' ')})"
        for status, number in left_out.values_list("left_out").annotate(Count("pk")).order_by("left_out")
    ]
    if number := study.withdrawals.count():
        losses.append(f"{counted(number, 'participant')} who withdrew")
    if number := participants(study).filter(answered=0).count():
        losses.append(f"{counted(number, 'participant')} who gave no response")
    if number := trials_of(study).filter(cell__isnull=False).exclude(problem="").count():
        losses.append(f"{counted(number, 'trial')} reported as not playing")
    return [f"We left out {', '.join(losses)}."] if losses else []
