"""How many trials each cell has: those whose answers will be analyzed, and those that someone is about to answer.

Everything here is called while `writing`.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Q

from studyweb.studies.models import Participant, Study, Trial
from studyweb.studies.statements import shift_cells, update

# Short, since releasing too soon costs little, and releasing too late leaves nobody to fill the gaps.
IDLE, IDLE_TRIALS = timedelta(minutes=1), 3
SWEEP_EVERY = timedelta(seconds=15)


def release_idle(study: Study, now: datetime) -> None:
    """Return to the pool the trials of those who seem to have left. If they come back, they go on."""
    if study.swept and abs(now - study.swept) < SWEEP_EVERY:
        return
    since = now - IDLE - timedelta(seconds=IDLE_TRIALS * study.design.trial_seconds)
    if idle := list(study.participants.filter(holding=True, moved__lt=since).values_list("pk", flat=True)):
        Participant.objects.filter(pk__in=idle).update(holding=False)
        recount(study, idle)
    study.swept = now
    update(Study, {"id": study.pk}, {"swept": now})


def recount(study: Study, participants: Collection[int]) -> None:
    """Bring the cells' counts up to date with whatever has happened to these participants."""
    theirs = Trial.objects.filter(participant__in=participants, cell__isnull=False)
    counting = set(theirs.filter(_counts(study)).values_list("pk", flat=True))
    rows = theirs.values_list("pk", "counted", "cell", "side")
    changed = [row for row in rows if row[1] != (row[0] in counting)]
    for was in {row[1] for row in changed}:
        Trial.objects.filter(pk__in=[pk for pk, counted, _, _ in changed if counted == was]).update(counted=not was)
    shift(study, [(cell, side, -1 if counted else 1) for _, counted, cell, side in changed])


def shift(study: Study, changes: Iterable[tuple[int, int, int]]) -> None:
    study.least_held = shift_cells(study, changes)
    update(Study, {"id": study.pk}, {"least_held": study.least_held})


def _counts(study: Study) -> Q:
    rules = study.design.screening
    kept = Q(participant__finished__isnull=False) if rules and rules.require_finished else Q(answered__isnull=False)
    counts = (kept | Q(participant__holding=True)) & Q(problem="", participant__left_out="", participant__excluded="")
    if rules and rules.max_failed_checks is not None:
        counts &= Q(participant__failed_checks__lte=rules.max_failed_checks)
    return counts
