"""Which method has a process for which painting, and what is being done about the rest."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from footage import TRUTH
from studyweb.catalogue.models import Dataset, Painting, Process
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import State, job_key

READY, MISSING, TRAINED = "ready", "missing", "trained"
SHOWN_AS = {State.WAITING: "queued", State.QUEUED: "queued", State.RUNNING: "running", State.FAILED: "failed"}


class Square(NamedTuple):
    state: str
    job: int | None = None


class Column(NamedTuple):
    """A method, and how many processes it has."""

    pk: int
    name: str
    generated: bool
    ready: int
    trained_on: Collection[str]


@dataclass(frozen=True)
class Coverage:
    """`methods` has the truth first."""

    methods: list[Column]
    paintings: int

    @property
    def to_generate(self) -> int:
        return sum(self._lacking(method) for method in self.methods if method.generated)

    @property
    def to_upload(self) -> int:
        plain = [method for method in self.methods if not method.generated and method.name != TRUTH]
        return sum(map(self._lacking, plain))

    def _lacking(self, method: Column) -> int:
        return max(0, self.paintings - method.ready - len(method.trained_on))


def coverage(dataset: Dataset) -> Coverage:
    ready = dict(Process.objects.filter(method__dataset=dataset).values_list("method").annotate(Count("pk")))
    names = set(dataset.paintings.values_list("name", flat=True))
    methods = [
        Column(row.pk, row.name, row.generated, ready.get(row.pk, 0), names & {*row.settings.get("trained_on", ())})
        for row in dataset.methods.all()
    ]
    return Coverage(sorted(methods, key=lambda each: (each.name != TRUTH, each.name)), len(names))


def incomplete(dataset: Dataset, methods: Sequence[Column]) -> QuerySet[Painting]:
    """The paintings that lack a process of some method."""
    others = [method.pk for method in methods if method.name != TRUTH]
    counted = dataset.paintings.annotate(has=Count("processes", filter=Q(processes__method__in=others)))
    return counted.filter(has__lt=len(others)).order_by("name")


def squares(paintings: Sequence[Painting], methods: Sequence[Column]) -> list[tuple[Painting, list[Square]]]:
    ready = set(Process.objects.filter(painting__in=paintings).values_list("method", "painting"))
    keys = {
        job_key("generate", method=method.pk, painting=painting.pk): (method.pk, painting.pk)
        for method in methods
        if method.generated
        for painting in paintings
    }
    jobs = Job.objects.filter(key__in=[*keys, ""]).exclude(state__in=[State.DONE, State.CANCELLED])
    busy = {keys[key]: Square(SHOWN_AS[State(state)], pk) for key, state, pk in jobs.values_list("key", "state", "pk")}

    def square(method: Column, painting: Painting) -> Square:
        place, absent = (method.pk, painting.pk), TRAINED if painting.name in method.trained_on else MISSING
        return busy.get(place) or Square(READY if place in ready else absent)

    return [(painting, [square(method, painting) for method in methods]) for painting in paintings]


def lacking_methods(dataset: Dataset, methods: Sequence[str]) -> dict[str, list[str]]:
    """By painting, those of `methods` that have no process for it and will not generate one, or were trained on it."""
    rows = list(dataset.methods.filter(name__in=methods))
    plain = {row.pk: row.name for row in rows if not row.generated}
    held = list(Process.objects.filter(method__in=[*plain, 0]).values_list("painting", "method"))
    counts, have = Counter(painting for painting, _ in held), set(held)
    lacking = {
        name: [] if counts[pk] == len(plain) else sorted(plain[each] for each in plain if (pk, each) not in have)
        for name, pk in dataset.paintings.values_list("name", "pk")
    }
    for row in rows:
        for name in lacking.keys() & row.settings.get("trained_on", ()):
            lacking[name].append(row.name)
    return lacking
