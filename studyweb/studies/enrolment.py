"""Joining a study, going through its stages, and leaving it."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from paintjury.errors import PaintjuryError
from studyweb.jobs.snapshots import discard
from studyweb.studies import dealing, pool
from studyweb.studies.locking import writing
from studyweb.studies.models import Identity, Participant, Study
from studyweb.studies.statements import participant_with, update

# No letters or digits that look alike, and a letter first, so that no spreadsheet reads a code as a number.
CODE_CHARACTERS = "ACDEFHJKLMNPQRTUVWXY3479"
MOST_A_MINUTE = 1500
ACTIVE = timedelta(minutes=5)  # since their last step
Source, Stage = Participant.Source, Participant.Stage
AT_WORK = (Stage.BACKGROUND, Stage.INSTRUCTIONS, Stage.TRIALS)


class Refused(Exception):
    """`reason` is the name of the text that says why."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def new_token() -> str:
    return secrets.token_hex(16)  # no punctuation, which mail programs cut from the end of a link


def check_admission(study: Study, source: str, now: datetime) -> None:
    """A draft, a pause or a cap stops no preview, and a cap no one who was invited."""
    if study.status != Study.State.OPEN and not (source == Source.PREVIEW and study.state == Study.State.OPEN):
        raise Refused("preparing" if study.status == "draft" else study.status)
    if study.cap and source in (Source.LINK, Source.PROLIFIC):
        places = study.participants.filter(left_out="", excluded="", finished__isnull=False) | under_way(study, now)
        if places.count() >= study.cap:
            raise Refused("full")
    if study.participants.filter(consented__range=(now - timedelta(minutes=1), now)).count() >= MOST_A_MINUTE:
        raise Refused("busy")


def under_way(study: Study, now: datetime) -> QuerySet[Participant]:
    return study.participants.filter(stage__in=AT_WORK, left_out="", moved__gte=now - ACTIVE)


def identified(study: Study, identity: Mapping[str, str]) -> Participant | None:
    """The participant with this Prolific ID. An ID is no secret, so it takes the same submission to resume."""
    known = study.identities.select_related("participant").filter(name=identity["name"]).first()
    if known and (known.submission != identity["submission"] or known.participant.source != Source.PROLIFIC):
        raise Refused("duplicate")
    if not known and study.withdrawals.filter(mark=_mark(study, identity["name"])).exists():
        raise Refused("duplicate")
    return known.participant if known else None


def enrol(
    study: Study, token: str, source: str, now: datetime, identity: Mapping[str, str] | None = None
) -> Participant:
    """Record consent. The same token or identity gives the same participant, however often the form is sent."""
    with writing(study):
        known = participant_with(token) or (identity and identified(study, identity))
        if known and known.stage != Stage.CONSENT:
            return known
        study.refresh_from_db(fields=["state", "draft", "paused", "cap"])
        check_admission(study, source, now)
        participant = known or _participant(study, token, source)
        participant.stage = Stage.BACKGROUND if study.design.background else Stage.INSTRUCTIONS
        participant.consented = participant.moved = now
        participant.save()
        if identity:
            Identity.objects.create(study=study, participant=participant, **identity)
    return participant


def invite(study: Study, names: Sequence[str]) -> dict[str, Participant]:
    """A personal link for each name. A name that already has one keeps it."""
    if study.state == Study.State.CLOSED or study.draft:
        raise PaintjuryError(f"{study.slug}: is {'a draft' if study.draft else 'closed'}, so nobody can be invited.")
    names = [" ".join(name.split()) for name in names]
    if not all(names):
        raise PaintjuryError("A name is empty. Give each person one that you will know them by.")
    with writing(study):
        known = {each.name.casefold(): each.participant for each in study.identities.select_related("participant")}
        for name in names:
            if name.casefold() not in known:
                known[name.casefold()] = participant = _participant(study, new_token(), Source.INVITED)
                participant.save()
                Identity.objects.create(study=study, participant=participant, name=name)
    return {name: known[name.casefold()] for name in names}


def give_background(participant: Participant, answers: Mapping[str, str], now: datetime) -> None:
    asked = {"id": participant.pk, "stage": Stage.BACKGROUND}
    with writing(participant.study):
        update(Participant, asked, {"stage": Stage.INSTRUCTIONS, "moved": now, "background": answers})


def begin_trials(participant: Participant, now: datetime) -> None:
    with writing(participant.study):
        ready = {"id": participant.pk, "stage": Stage.INSTRUCTIONS}
        if update(Participant, ready, {"stage": Stage.TRIALS, "moved": now, "holding": True}):
            pool.release_idle(participant.study, now)
            dealing.deal(participant)


def give_comment(participant: Participant, comment: str) -> None:
    """A second tab may still bring a comment, after the first has finished without one."""
    silent = Participant.objects.filter(pk=participant.pk, finished__isnull=False, comment="")
    with writing(participant.study):
        silent.update(stage=Stage.DONE, comment=comment)


def withdraw(participant: Participant) -> None:
    """Delete all that is stored about them. The study keeps only a `Withdrawal`."""
    study, row = participant.study, Participant.objects.filter(pk=participant.pk)
    with writing(study):
        if row.exclude(source=Source.PREVIEW).exclude(consented=None).update(left_out="withdrawn"):
            pool.recount(study, [participant.pk])
            known = study.identities.filter(participant=participant, participant__source=Source.PROLIFIC).first()
            study.withdrawals.create(mark=_mark(study, known.name) if known else "")
            study.mark_changed()
        row.delete()
    discard(study.report_key)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:  # the log still holds the old pages
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _mark(study: Study, name: str) -> str:
    return salted_hmac(f"withdrawal {study.slug}", name, algorithm="sha256").hexdigest()


def _participant(study: Study, token: str, source: str) -> Participant:
    code = "P" + "".join(secrets.choice(CODE_CHARACTERS) for _ in range(9))
    left_out = Source.PREVIEW if source == Source.PREVIEW else ""
    return Participant(study=study, token=token, code=code, source=source, left_out=left_out)
