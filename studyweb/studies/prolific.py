"""Prolific: the parameters of its links, its completion address, and its export of submissions."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paintjury.errors import PaintjuryError, listing
from paintjury.sheets import heading, read_sheet
from studyweb.studies import pool
from studyweb.studies.locking import writing
from studyweb.studies.models import Identity, Participant, Study

PARAMETERS = {"name": "PROLIFIC_PID", "prolific_study": "STUDY_ID", "submission": "SESSION_ID"}
QUERY = "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS.values())
ID = re.compile(r"[0-9a-f]{24}")
LEFT_OUT = ("returned", "rejected", "screened_out")
KEPT = ("approved", "partially_approved", "awaiting_review", "active", "reserved", "timed_out")


@dataclass(frozen=True)
class Imported:
    """`statuses` counts this study's participants. The lists hold Prolific IDs."""

    statuses: Counter[str]
    without_data: list[str]
    unlisted: list[str]

    def lines(self) -> list[str]:
        counts = self.statuses.most_common()
        lines = [f"{n:6,}  {status.replace('_', ' ')}{', left out' * (status in LEFT_OUT)}" for status, n in counts]
        if self.without_data:
            lines.append(f"Have no data here; they withdrew it, or came without their ID: {listing(self.without_data)}")
        if self.unlisted:
            lines.append(f"Took part, but are not in this file and stay as they were: {listing(self.unlisted)}")
        return lines


def identity_from(query: Mapping[str, str]) -> dict[str, str] | None:
    """Who arrives by this link. None for Prolific's preview, whose ids are not 24 hex digits."""
    given = {field: query.get(name, "").strip().lower() for field, name in PARAMETERS.items()}
    found = {field: value if re.fullmatch(r"[0-9a-z]{1,64}", value) else "" for field, value in given.items()}
    return found if ID.fullmatch(found["name"]) else None


def completion_link(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?cc={code}"


def import_submissions(study: Study, path: Path) -> Imported:
    """Leave out those whom the export lists as returned or rejected. A later export can put them back."""
    rows = _read_submissions(path)
    by_person = dict(iter(rows.groupby("participant_id")))
    with writing(study):
        people = list(study.identities.filter(participant__source=Participant.Source.PROLIFIC))
        statuses = {each: _status(path, by_person[each.name], each) for each in people if each.name in by_person}
        if not any(statuses.values()):
            raise PaintjuryError(f"{path}: lists nobody who took part in {study.slug}. Is it another study's export?")
        for status in {*statuses.values()} - {""}:
            theirs = [each.participant_id for each in statuses if statuses[each] == status]
            Identity.objects.filter(participant__in=theirs).update(status=status)
            Participant.objects.filter(pk__in=theirs).update(left_out=status if status in LEFT_OUT else "")
            pool.recount(study, theirs)
        study.mark_changed()
    submitted = rows["participant_id"][rows["status"].isin(["approved", "awaiting_review"])]
    return Imported(
        Counter(filter(None, statuses.values())),
        sorted({*submitted} - {each.name for each in people}),
        sorted(each.name for each in people if not statuses.get(each)),
    )


def _read_submissions(path: Path) -> pd.DataFrame:
    rows = read_sheet(path, ["participant_id", "status"])
    given = rows["status"]
    rows = rows.assign(
        participant_id=rows["participant_id"].map(str.lower),
        submission_id=rows.get("submission_id", rows.get("session_id", pd.Series("", rows.index))).map(str.lower),
        status=given.map(heading),
    )
    for line, person, submission, status in rows[["participant_id", "submission_id", "status"]].itertuples():
        if damaged := [id for id in (person, submission or person) if not ID.fullmatch(id)]:
            raise PaintjuryError(
                f'{path}, line {line}: "{damaged[0]:.40}" is not a Prolific id of 24 hex digits. '
                "Use the file as Prolific gave it."
            )
        if status not in (*LEFT_OUT, *KEPT):
            known = ", ".join(name.upper().replace("_", " ") for name in (*KEPT, *LEFT_OUT))
            raise PaintjuryError(f'{path}, line {line}: the status "{given[line]:.40}" is not one of {known}.')
    return rows


def _status(path: Path, rows: pd.DataFrame, identity: Identity) -> str:
    """Of the submission that their answers came with. A second one, which we turned away, says nothing of them."""
    if identity.submission:
        rows = rows[rows["submission_id"].isin(["", identity.submission])]
    if len(found := sorted({*rows["status"]})) > 1:
        lines = listing(list(rows.index))
        raise PaintjuryError(f"{path}, lines {lines}: {identity.name} is both {' and '.join(found)}. Keep one line.")
    return str(found[0]) if found else ""
