"""Excluding a participant by hand. Their responses are kept, and the report shows the results both ways."""

from paintjury.errors import PaintjuryError
from studyweb.studies import pool
from studyweb.studies.locking import writing
from studyweb.studies.models import Decision, Participant

LONGEST_REASON = 200


def exclude(participant: Participant, reason: str, by: str) -> None:
    if not participant.answered or participant.left_out:
        raise PaintjuryError(f"{participant.code} is in no result, so there is nothing to exclude.")
    if not (reason := " ".join(reason.split())) or len(reason) > LONGEST_REASON or not reason.isprintable():
        raise PaintjuryError(
            f"Give a reason, of at most {LONGEST_REASON} characters. It goes in the methods paragraph."
        )
    _decide(participant, reason, by)


def include(participant: Participant, by: str) -> None:
    _decide(participant, "", by)


def _decide(participant: Participant, reason: str, by: str) -> None:
    study = participant.study
    with writing(study):
        if Participant.objects.filter(pk=participant.pk).exclude(excluded=reason).update(excluded=reason):
            Decision.objects.create(participant=participant, reason=reason, by=by)
            pool.recount(study, [participant.pk])
            study.mark_changed()
