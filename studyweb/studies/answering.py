"""Keeping a trial's answers. The first answer stands, so sending it again is harmless."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from studyweb.studies import dealing, pool
from studyweb.studies.design import FAILURES_TO_STOP
from studyweb.studies.enrolment import ACTIVE
from studyweb.studies.locking import writing
from studyweb.studies.models import Participant, Study, Trial
from studyweb.studies.statements import Ahead, trials_after, update

PROBLEMS = ("load_failed", "play_failed", "other")
LOADABLE = 2  # the present trial and the next
# A device's video clock may run a little fast.
VIEWING_SHARE = 0.97
Stage = Participant.Stage


class Invalid(Exception):
    """The answers are not those that the trial asks for."""


class TooEarly(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def trials_ahead(participant: Participant) -> list[Ahead]:
    """The present trial, the next, and the one that becomes loadable when the present one is answered."""
    return trials_after(participant, LOADABLE + 1)


def record(
    participant: Participant, ahead: Sequence[Ahead], answers: Sequence[str], problem: str, now: datetime
) -> bool:
    """Commit the present trial's `answers`, or its `problem`, and move `participant` on.

    False, with nothing changed, if another request has changed the participant since they were read.
    """
    study, design, trial = participant.study, participant.study.design, ahead[0]
    if problem not in PROBLEMS if problem else not _complete(answers, participant, trial):
        raise Invalid
    assert participant.moved is not None
    # A server clock that was set back must not hold anyone up, so a time before the showing passes.
    if 0 <= (elapsed := (now - participant.moved).total_seconds()) < design.seconds * VIEWING_SHARE:
        raise TooEarly(design.seconds - elapsed)
    failed = bool(trial.expected) and not problem and answers[-1] != trial.expected
    changes = _moved_on(participant, failed, now)
    if not problem and participant.done >= design.practice:
        changes["answered"] = participant.answered + 1
    as_read = {"id": participant.pk, "done": participant.done, "holding": participant.holding}
    outcome = {"problem": problem} if problem else {"answers": list(answers)}
    with writing(study):
        if not update(Participant, as_read, changes):
            return False
        update(Trial, {"id": trial.pk}, {"shown": participant.moved, "answered": now, **outcome})
        if problem and trial.expected:  # skipping a trial must not skip its check
            later = participant.trials.filter(position__gt=participant.done + 1, expected="").order_by("position")
            participant.trials.filter(pk__in=later.values("pk")[:1]).update(expected=trial.expected)
        if counts_changed := bool(problem) or failed or not participant.holding:
            pool.recount(study, [participant.pk])
        pool.release_idle(study, now)
        for _, _, side, held, lean in ahead[LOADABLE:]:
            if counts_changed or dealing.could_move(study, held or 0, lean or 0, side):
                dealing.move(participant, participant.done + LOADABLE + 1)
    for name, value in changes.items():
        setattr(participant, name, value)
    return True


def takes_answer(participant: Participant, now: datetime) -> bool:
    """A trial that was on screen when the study closed can still be answered, for a few minutes."""
    closed = participant.study.closed
    if participant.stage != Stage.TRIALS or participant.moved is None:
        return False
    return closed is None or (participant.moved <= closed and now < closed + ACTIVE)


def has_trial(participant: Participant) -> bool:
    return participant.stage == Stage.TRIALS and participant.study.state != Study.State.CLOSED


def _complete(answers: Sequence[str], participant: Participant, trial: Ahead) -> bool:
    design = participant.study.design
    return len(answers) == len(design.asked) + bool(trial.expected) and {*answers} <= {*design.options}


def _moved_on(participant: Participant, failed: bool, now: datetime) -> dict[str, Any]:
    design = participant.study.design
    changes: dict[str, Any] = {"done": participant.done + 1, "moved": now}
    if not participant.holding:
        changes["holding"] = True
    if failed:
        changes["failed_checks"] = participant.failed_checks + 1
    if design.prolific and design.prolific.failed_code and participant.failed_checks + failed >= FAILURES_TO_STOP:
        changes |= {"holding": False, "stage": Stage.FAILED}
    elif changes["done"] == design.length:
        changes |= {"holding": False, "stage": Stage.COMMENT if design.comment else Stage.DONE, "finished": now}
    return changes
