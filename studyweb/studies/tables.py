"""What a study has stored, as tables. Previews and those who are left out are in none but `identity_table`."""

from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Count, Q, QuerySet, Sum

from analysis import Screening, screen_participants
from studyweb.studies.links import personal_link
from studyweb.studies.models import Participant, Study, Trial

QUICKEST_DECISION_SECONDS = 1
MOST_SAME_ANSWER = 0.9
MOST_REPORTED = 0.2


def participants(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(left_out="", consented__isnull=False)


def trials_of(study: Study) -> QuerySet[Trial]:
    """Those of `participants`, practice included."""
    return Trial.objects.filter(participant__study=study, participant__left_out="")


def head_counts() -> dict[str, Any]:
    """Annotations for studies. `trials` are those that gave responses."""
    kept = Q(participants__left_out="")
    return {
        "started": Count("participants__consented", filter=kept),
        "through": Count("participants__finished", filter=kept),
        "trials": Sum("participants__answered", filter=kept, default=0),
    }


def head_count(study: Study) -> dict[str, int]:
    counts = Study.objects.filter(pk=study.pk).aggregate(**head_counts())
    responses = counts["trials"] * len(study.design.asked)
    return {"started": counts["started"], "finished": counts["through"], "responses": responses}


def response_table(study: Study) -> pd.DataFrame:
    """Every vote or rating, those of participants who stopped early included."""
    design = study.design
    trials = _trial_table(study, Q(answers__isnull=False, cell__isnull=False), "answers")
    table = trials.loc[trials.index.repeat(len(design.asked))].reset_index(drop=True)
    answers = [answer for each in trials["answers"] for answer in each[: len(design.asked)]]
    asked = design.asked * len(trials)
    given = (
        {"choice": answers, "question": asked}
        if design.pairwise
        else {"criterion": asked, "rating": np.array(answers, int)}
    )
    seconds = pd.to_timedelta(table["answered"] - table["shown"]).dt.total_seconds().round(2)
    table = table.assign(**given, seconds=seconds)
    about = ["medium", "trial", "shown", "answered", "seconds", "finished", "failed_checks"]
    table = table[["participant", "painting", *_shown(study), *given, *about]]
    if not design.pairwise:
        table.attrs["scale"] = (1, len(design.options))
    return _labelled(study, table)


def problem_table(study: Study) -> pd.DataFrame:
    """The trials that were reported and skipped."""
    table = _trial_table(study, ~Q(problem=""), "problem")
    return table[["participant", "painting", *_shown(study), "trial", "answered", "problem"]]


def participant_table(study: Study, responses: pd.DataFrame) -> pd.DataFrame:
    """`flags` say whom to look at. Only the study's screening rules and its researchers exclude anyone."""
    fields = [
        "source",
        "stage",
        "consented",
        "finished",
        "failed_checks",
        "reported",
        "excluded",
        "comment",
        "background",
    ]
    rows = participants(study).annotate(reported=Count("trials", filter=~Q(trials__problem="")))
    table = pd.DataFrame(list(rows.order_by("pk").values_list("code", *fields)), columns=["participant", *fields])
    given = table.pop("background")
    measures = pd.DataFrame(columns=["participant", "responses", "flags"])
    if not responses.empty:
        rules = applicable(study.design.screening or Screening(), responses)
        flagging = Screening(
            min_seconds=study.design.seconds + QUICKEST_DECISION_SECONDS,
            max_same_answer=MOST_SAME_ANSWER,
            max_failed_checks=0,
            gold=rules.gold,
            min_gold=rules.min_gold,
        )
        measures = screen_participants(responses, flagging).drop(columns=["excluded", "failed_checks"]).round(3)
        measures["flags"] = measures.pop("reasons").str.replace("more than 0 of the attention checks", "a check")
    table = table.merge(measures, how="left", on="participant")
    table["responses"] = table["responses"].astype(float).fillna(0).astype(int)
    flags = zip(table["flags"].fillna(""), table["reported"] > MOST_REPORTED * study.design.length, strict=True)
    table["flags"] = ["; ".join(filter(None, [flag, "reported many trials" * many])) for flag, many in flags]
    for question in study.design.background:
        table[f"background_{question.name}"] = [answers.get(question.name, "") for answers in given]
    return _labelled(study, table.assign(comment=table.pop("comment")))


def identity_table(study: Study) -> pd.DataFrame:
    """Who is behind each code: for paying and reminding people, and not for publishing."""
    columns = ["participant", "name", "prolific_study", "submission", "status", "stage", "finished", "link"]
    rows = [
        (p.code, each.name, each.prolific_study, each.submission, each.status, p.stage, p.finished, personal_link(p))
        for each in study.identities.select_related("participant").order_by("pk")
        for p in [each.participant]
    ]
    return pd.DataFrame(rows, columns=columns)


def applicable(rules: Screening, responses: pd.DataFrame) -> Screening:
    """Early on, a gold pair's methods may have no vote yet."""
    methods = {*responses["left"], *responses["right"]} if rules.gold else set()
    return rules.model_copy(update={"gold": [pair for pair in rules.gold if {*pair} <= methods]})


def _shown(study: Study) -> list[str]:
    return ["left", "right"] if study.design.pairwise else ["method"]


def _labelled(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(simulated=True) if study.simulated else table


def _trial_table(study: Study, which: Q, outcome: str) -> pd.DataFrame:
    """One query, so that it is the study at one moment. Practice has a `trial` below 1."""
    columns = {
        "participant": "participant__code",
        "painting": "left__painting",
        **dict(zip(_shown(study), ["left__method", "right__method"], strict=False)),
        "medium": "left__medium",
        "trial": "position",
        "shown": "shown",
        "answered": "answered",
        "finished": "participant__finished",
        "failed_checks": "participant__failed_checks",
        outcome: outcome,
    }
    trials = trials_of(study).filter(which)
    table = pd.DataFrame(list(trials.order_by("answered", "pk").values_list(*columns.values())), columns=list(columns))
    return table.assign(trial=table["trial"] - study.design.practice, finished=table["finished"].notna())
