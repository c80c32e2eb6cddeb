"""The jobs of a dataset: generate each missing process, measure each painting, then summarize."""

from collections import defaultdict
from collections.abc import Collection

import footage
from footage.lossless import SUFFIX
from generation import generate_process, load_generator, needs_generating
from generation.run import may_need_generating
from metrics import Protocol, Scorer
from paintjury.progress import Progress
from paintjury.remembered import digest_of
from studyweb.catalogue.models import Dataset, Method, Painting, Process
from studyweb.catalogue.reading import as_footage
from studyweb.jobs.logs import log_file
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import Order, dispatch, enqueue, enqueue_all
from studyweb.storage import StoredMeasurements, store_written
from studyweb.turns import in_turn


def queue_generation(dataset: Dataset, only: Collection[str] | None = None) -> dict[str, list[int]]:
    """Enqueue what is missing or out of date, for `only` these methods. Returns the jobs' ids by painting."""
    methods = [row for row in dataset.methods.all() if row.generated and (only is None or row.name in only)]
    jobs = defaultdict[str, list[int]](list)
    if not methods:
        return jobs
    contents, paintings = as_footage(dataset), dict(dataset.paintings.values_list("name", "pk"))
    generators = {row: load_generator(contents.methods[row.name]) for row in methods}
    for method, generator in sorted(generators.items(), key=lambda each: each[1].loads()):
        made, queue = contents.methods[method.name].processes, Job.Queue.GPU if generator.needs_gpu else Job.Queue.CPU
        fresh = [each for each in contents.paintings.values() if not contents.methods[method.name].trained_on(each)]
        wanted = [each.id for each in fresh if may_need_generating(generator, each, made.get(each.id))]
        orders = [
            Order("generate", f"Generate {method.name} for {id}", ids, queue, loads=generator.loads())
            for id in wanted
            for ids in [{"method": method.pk, "painting": paintings[id]}]
        ]
        for id, job in zip(wanted, enqueue_all(orders), strict=True):
            jobs[id].append(job)
    return jobs


def queue_work(dataset: Dataset, score: bool = True) -> None:
    generating = queue_generation(dataset)
    others = Process.objects.filter(method__dataset=dataset).exclude(method__name=footage.TRUTH)
    if score and (generating or others.exists()):
        measuring = [
            Order("measure", f"Score {name}", {"painting": pk}, Job.Queue.GPU, generating[name])
            for name, pk in dataset.paintings.values_list("name", "pk")
        ]
        after = enqueue_all(measuring)
        enqueue_all([Order("summarize", f"Summarize {dataset.name}", {"dataset": dataset.pk}, Job.Queue.GPU, after)])
    dispatch()


def ask_for_work(dataset: Dataset) -> None:
    """`queue_work` as a job of its own, since it reads every generated file."""
    enqueue(Order("plan", f"Find what {dataset.name} lacks", {"dataset": dataset.pk}))


def plan(dataset: int, progress: Progress) -> None:
    queue_work(Dataset.objects.get(pk=dataset))


def generate(method: int, painting: int, progress: Progress) -> None:
    method_row, row = Method.objects.get(pk=method), Painting.objects.get(pk=painting)
    contents = as_footage(row.dataset, only=row)
    own: footage.Method = contents.methods[method_row.name]
    generator, target = load_generator(own), contents.paintings[row.name]
    if needs_generating(generator, target, own.processes.get(row.name)):
        file = store_written(SUFFIX, lambda path: generate_process(generator, target, path, progress, log_file.get()))
        with in_turn():
            values = {"file": file, "reversed": own.settings.reversed, "fit": own.settings.fit or ""}
            Process.objects.update_or_create(method=Method.objects.get(pk=method), painting=row, defaults=values)
            row.dataset.mark_changed()


def measure(painting: int, progress: Progress) -> None:
    row = Painting.objects.get(pk=painting)
    contents, scorer = as_footage(row.dataset, only=row), _scorer(row.dataset)
    scorer.measure(contents, progress)
    target = contents.paintings[row.name]
    for name, distances in scorer.distances(contents, target).items():
        StoredMeasurements().save(distances_key(row.dataset, target, contents.processes_of(target)[name]), distances)


def distances_key(dataset: Dataset, painting: footage.Painting, process: footage.Process) -> str:
    """Where the viewer finds a process's distances to its painting. A measurement's own key needs the weights."""
    return digest_of(["distances", dataset.protocol, painting.digest, process.digest])


def summarize(dataset: int, progress: Progress) -> None:
    row = Dataset.objects.get(pk=dataset)
    scores = _scorer(row).score(as_footage(row), progress)
    file = store_written(".json", lambda path: path.write_text(scores.to_json()))
    Dataset.objects.filter(pk=dataset, scored_revision__lte=row.revision).update(
        scores=file, scored_revision=row.revision
    )


def _scorer(dataset: Dataset) -> Scorer:
    return Scorer(Protocol(**dataset.protocol), store=StoredMeasurements())
