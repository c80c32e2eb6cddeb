"""A study holds its own copy of every name and file, so no change to its dataset alters what was judged."""

from datetime import datetime
from functools import lru_cache

from django.db import models

from studyweb.catalogue.models import Dataset
from studyweb.jobs.queueing import job_key
from studyweb.studies.design import Design


class Study(models.Model):
    class State(models.TextChoices):
        PREPARING = "preparing"
        OPEN = "open"
        CLOSED = "closed"

    slug = models.SlugField(unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    settings = models.JSONField()  # a Design with every default filled in
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    source = models.JSONField(default=dict)  # the study file as the builder had it
    draft = models.BooleanField(default=False)  # only previews can begin
    scores = models.CharField(max_length=100, blank=True)  # a file of those of the processes that it shows
    share = models.CharField(max_length=40, blank=True)  # the secret in the report's read-only link
    revision = models.PositiveIntegerField(default=0)  # counts the times that stored responses left or rejoined it
    paused = models.BooleanField(default=False)
    cap = models.PositiveIntegerField(null=True)
    simulated = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    closed = models.DateTimeField(null=True)
    # Kept by `pool`, so that a vote can tell without a query whether the pool needs any work.
    least_held = models.PositiveIntegerField(default=0)
    swept = models.DateTimeField(null=True)

    @property
    def design(self) -> Design:
        return _frozen_design(self.pk, self.created)

    @property
    def status(self) -> str:
        if self.state != self.State.OPEN:
            return self.state
        return "draft" if self.draft else "paused" if self.paused else self.state

    @property
    def report_key(self) -> str:
        return job_key("report", study=self.pk)

    def mark_changed(self) -> None:
        Study.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


@lru_cache(64)
def _frozen_design(study: int, created: datetime) -> Design:
    return Design(**Study.objects.values_list("settings", flat=True).get(pk=study, created=created))


class Clip(models.Model):
    """One method's process for one painting, as participants see it. Its files are blank until it is rendered."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="clips")
    practice = models.BooleanField(default=False)
    painting = models.TextField()
    medium = models.TextField(blank=True)
    method = models.TextField()
    source = models.CharField(max_length=64, blank=True)  # the digest of the process
    video = models.CharField(max_length=100, blank=True)
    still = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "practice", "painting", "method"], name="one_clip_a_process")
        ]


class Cell(models.Model):
    """What a trial can be about: two methods on a painting, or one in a Likert study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="cells")
    first = models.ForeignKey(Clip, models.CASCADE, related_name="+")
    second = models.ForeignKey(Clip, models.CASCADE, related_name="+", null=True)
    painting = models.PositiveIntegerField()  # cells with the same number have the same painting
    pair = models.PositiveIntegerField()  # and the same methods
    held = models.PositiveIntegerField(default=0)  # its counted trials
    lean = models.IntegerField(default=0)  # the sum of their sides
    opening_side = models.SmallIntegerField()  # the side of a trial that is dealt when `lean` is 0
    lot = models.FloatField()  # random: the order among cells held equally often

    class Meta:
        indexes = [models.Index(fields=["study", "held", "lot"])]


class Participant(models.Model):
    """`token` is the secret in their link. `code` is their name in exports, and their proof of completion."""

    class Source(models.TextChoices):
        LINK = "link"
        INVITED = "invited"
        PROLIFIC = "prolific"
        PREVIEW = "preview"

    class Stage(models.TextChoices):
        CONSENT = "consent"
        BACKGROUND = "background"
        INSTRUCTIONS = "instructions"
        TRIALS = "trials"
        COMMENT = "comment"
        DONE = "done"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    token = models.CharField(max_length=40, unique=True)
    code = models.CharField(max_length=40, unique=True)
    source = models.CharField(max_length=10, choices=Source)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.CONSENT)
    consented = models.DateTimeField(null=True)
    moved = models.DateTimeField(null=True)  # when they came to their present stage or trial
    finished = models.DateTimeField(null=True)  # when their last trial was stored
    done = models.PositiveIntegerField(default=0)  # the trials behind them, practice included
    answered = models.PositiveIntegerField(default=0)  # those of them that gave responses
    holding = models.BooleanField(default=False)  # the trials ahead of them are kept for them
    failed_checks = models.PositiveIntegerField(default=0)
    left_out = models.CharField(max_length=20, blank=True)  # why they are in no result
    excluded = models.TextField(blank=True)  # a researcher's reason; the report also shows results with them
    background = models.JSONField(default=dict)
    comment = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["study", "consented"]),
            models.Index(fields=["study", "moved"], condition=models.Q(holding=True), name="holders"),
        ]


class Decision(models.Model):
    """The log of exclusions. One with no reason put the participant back."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="decisions")
    reason = models.TextField(blank=True)
    by = models.TextField()
    made = models.DateTimeField(auto_now_add=True)


class Identity(models.Model):
    """Who a participant is: an invitation's name, or a Prolific ID. No result or export reads this table."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="identities")
    participant = models.OneToOneField(Participant, models.CASCADE, related_name="identity")
    name = models.TextField()
    prolific_study = models.CharField(max_length=64, blank=True)
    submission = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=20, blank=True)  # the submission's, as last imported

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_participant_a_person")]


class Withdrawal(models.Model):
    """All that is left of someone who withdrew. `mark` is a keyed hash of a Prolific ID, which can't start again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawals")
    mark = models.CharField(max_length=64, blank=True)


class Trial(models.Model):
    """Once a participant can load its clips, they and their sides never change."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials", db_index=False)
    position = models.PositiveIntegerField()  # from 1
    cell = models.ForeignKey(Cell, models.PROTECT, related_name="trials", null=True)  # none in practice
    left = models.ForeignKey(Clip, models.PROTECT, related_name="+")
    right = models.ForeignKey(Clip, models.PROTECT, related_name="+", null=True)
    side = models.SmallIntegerField(default=0)  # 1 with the cell's first clip on the left, -1 on the right
    counted = models.BooleanField(default=False)  # in its cell's `held` and `lean`
    expected = models.CharField(max_length=5, blank=True)  # the answer to its attention check, if it has one
    shown = models.DateTimeField(null=True)
    answered = models.DateTimeField(null=True)
    answers = models.JSONField(null=True)  # one for each of `Design.asked`, then the check's
    problem = models.CharField(max_length=20, blank=True)  # why it was reported and skipped

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="one_trial_a_position"),
            models.UniqueConstraint(fields=["participant", "cell"], name="no_trial_twice"),
        ]
