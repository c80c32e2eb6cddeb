from django.db import models


class Job(models.Model):
    """`kind` names a handler in `kinds.py`, which is called with `arguments`."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for the jobs in `after`, or to be sent to the broker
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        CPU = "cpu"
        GPU = "gpu"  # long work, which uses a GPU where there is one

    UNFINISHED = (State.WAITING, State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=20)
    arguments = models.JSONField()
    key = models.CharField(max_length=200, db_index=True)  # equal for jobs that do the same thing
    title = models.TextField()
    queue = models.CharField(max_length=20, choices=Queue)
    loads = models.TextField(blank=True)  # the model that it leaves loaded in its worker
    after = models.ManyToManyField("self", symmetrical=False, related_name="before")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    claim = models.CharField(max_length=16, blank=True)  # new at each attempt, so an earlier worker can tell
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)  # or last asked for again
    heard = models.DateTimeField(null=True)  # when it was sent, last reported from its worker, or ended
    worker = models.TextField(blank=True)
    started = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)  # how long it took, the last time that it was done
    log = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue", "kind"])]


class Worker(models.Model):
    """One that has been heard within a lease is alive."""

    name = models.CharField(max_length=300, unique=True)
    queue = models.CharField(max_length=20, choices=Job.Queue)
    device = models.TextField()
    heard = models.DateTimeField()


class Snapshot(models.Model):
    """What a job worked out for a page; see `snapshots.py`. Any of them can be made again."""

    key = models.CharField(max_length=200, unique=True)  # its job's
    basis = models.CharField(max_length=64)
    extent = models.CharField(max_length=64)
    files = models.JSONField()  # by name, where they are stored
    started = models.DateTimeField()
    ended = models.DateTimeField()
