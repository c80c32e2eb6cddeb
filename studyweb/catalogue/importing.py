"""Copying a dataset folder into the site. The folder is only read."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from django.db import models
from django.db.models import F

import footage
from footage import TRUTH, MethodSettings
from footage.clips import write_still
from footage.details import DETAILS
from footage.samples import check_processes
from generation import built_in_method, load_generator
from generation.methods import generator_kind
from generation.run import may_need_generating, methods_named
from metrics import Protocol, load_protocol
from paintjury.errors import Problems, listing
from paintjury.progress import Progress, silent
from studyweb.catalogue.models import Dataset, Method, Painting, Process
from studyweb.storage import store_media, store_written
from studyweb.turns import in_turn

PLAIN = ("reversed", "fit", "tags", "trained_on")  # the settings that need no generator
K = TypeVar("K")


@dataclass(frozen=True)
class Imported:
    """`extra` names what the site holds, or with `prune` held, and the folder does not.

    `unasked` names the methods that would run a program, and were taken in as plain files instead.
    """

    dataset: Dataset
    changes: int
    extra: list[str]
    unasked: list[str]
    replaced: list[str]


def import_dataset(
    folder: Path,
    protocol: Protocol | None = None,
    generate: Mapping[str, MethodSettings | None] | None = None,
    prune: bool = False,
    progress: Progress = silent,
) -> Imported:
    """Add what is new and replace what changed, all or nothing.

    `generate` names the methods that the operator asks for, with settings for any that the folder may lack.
    """
    return import_contents(footage.open_dataset(folder), protocol, generate, prune, progress)


def import_contents(
    source: footage.Dataset,
    protocol: Protocol | None = None,
    generate: Mapping[str, MethodSettings | None] | None = None,
    prune: bool = False,
    progress: Progress = silent,
) -> Imported:
    wanted, unasked = _methods(source, generate or {})
    _check(source, wanted.values())

    outdated, paintings, processes = _outdated(source, wanted.values()), {}, {}
    for id, painting in source.paintings.items():
        paintings[id] = {
            "image": store_media(painting.image) if painting.image else "",
            "still": store_written(".jpg", partial(write_still, painting.read())),
            **{name: getattr(painting, name) for name in DETAILS},
        }
        for name, each in source.processes_of(painting).items():
            processes[name, id] = {"file": store_media(each.media), "reversed": each.reversed, "fit": each.fit or ""}
        progress(len(paintings) / len(source.paintings))

    with in_turn():
        rows, known = _Rows(), Dataset.objects.select_for_update().filter(name=source.name).first()
        if known and not prune:
            _refuse_leftovers(known, paintings, processes)
        chosen = (
            protocol.model_dump() if protocol else known.protocol if known else load_protocol("standard").model_dump()
        )
        about = {source.name: {"protocol": chosen, "notes": list(source.notes)}}
        (dataset,) = rows.put({source.name: known} if known else {}, about, lambda name: Dataset(name=name)).values()
        stored = {name: _stored(method) for name, method in wanted.items()}
        methods = rows.put(_by_name(dataset.methods), stored, lambda name: Method(dataset=dataset, name=name))
        placed = rows.put(_by_name(dataset.paintings), paintings, lambda id: Painting(dataset=dataset, name=id))
        held = Process.objects.filter(method__dataset=dataset).annotate(of=F("method__name"), on=F("painting__name"))
        had = {(row.of, row.on): row for row in held}
        # The site may have generated a newer one than the folder's.
        arriving = {place: values for place, values in processes.items() if not (place in outdated and place in had)}
        replaced = ["/".join(at) for at, values in arriving.items() if at in had and had[at].file != values["file"]]
        rows.put(had, arriving, lambda place: Process(method=methods[place[0]], painting=placed[place[1]]))
        generated = [name for name, method in wanted.items() if method.settings.generator or name in unasked]
        for name in generated:
            reading = {"reversed": wanted[name].settings.reversed, "fit": wanted[name].settings.fit or ""}
            rows.changes += methods[name].processes.exclude(**reading).update(**reading)
        extra: dict[models.Model, str] = {}
        extra |= {row: f"painting {row.name}" for row in dataset.paintings.all() if row.name not in paintings}
        extra |= {row: f"method {row.name}" for row in dataset.methods.all() if row.name not in wanted}
        for (name, id), row in had.items():
            if (name, id) not in processes and name in wanted and id in paintings and name not in generated:
                extra[row] = f"{name}/{id}"
        names = list(extra.values())
        for gone in list(extra) if prune else []:
            gone.delete()
        if changes := rows.changes + prune * len(names):
            dataset.mark_changed()
    return Imported(dataset, changes, names, unasked, replaced)


def _methods(
    source: footage.Dataset, generate: Mapping[str, MethodSettings | None]
) -> tuple[dict[str, footage.Method], list[str]]:
    """A dataset may be anyone's, so a program in it runs only once the operator has named it, with these settings."""
    methods, unasked = {TRUTH: footage.Method(TRUTH), **source.methods}, []
    asked = methods_named(source, list(generate))
    for method in asked:
        if not (method.processes or method.settings.generator):
            built_in = generate.get(method.name) or built_in_method(method.name)
            methods[method.name] = replace(method, settings=built_in.model_copy(update={"tags": method.settings.tags}))
    for name, method in methods.items():
        if method.settings.generator and name not in [each.name for each in asked]:
            known = Method.objects.filter(dataset__name=source.name, name=name).values("settings", "folder").first()
            if generator_kind(method).runs_programs and known != _stored(method):
                plain = MethodSettings(**method.settings.model_dump(include={*PLAIN}))
                methods[name] = replace(method, settings=plain)
                unasked.append(name)
    return methods, unasked


def _outdated(source: footage.Dataset, methods: Iterable[footage.Method]) -> set[tuple[str, str]]:
    """The folder's generated processes that its settings no longer ask for, by method and painting."""
    return {
        (method.name, id)
        for method in methods
        if method.settings.generator
        for generator in [load_generator(method)]
        for id, process in method.processes.items()
        if may_need_generating(generator, source.paintings[id], process)
    }


def _stored(method: footage.Method) -> dict[str, Any]:
    folder = method.folder if method.settings.generator else None
    return {"settings": method.settings.model_dump(mode="json"), "folder": str(folder or "")}


def _check(source: footage.Dataset, methods: Iterable[footage.Method]) -> None:
    problems = Problems()
    for method in methods:
        if method.settings.generator:
            with problems.collect():
                load_generator(method)
    with problems.collect():
        check_processes([(painting, source.processes_of(painting).values()) for painting in source.paintings.values()])
    problems.raise_any()


def _refuse_leftovers(dataset: Dataset, paintings: Mapping[str, Any], arriving: Collection[tuple[str, str]]) -> None:
    """Processes of the old picture would be scored, and judged, against the new one."""
    problems = Problems()
    for row in dataset.paintings.all():
        new = paintings.get(row.name)
        if new and (row.image or row.still) != (new["image"] or new["still"]):
            kept = [each.method for each in row.processes.select_related("method")]
            if names := [each.name for each in kept if not each.generated and (each.name, row.name) not in arriving]:
                problems.add(
                    f"{dataset.name}: the image of {row.name} has changed, and the site holds processes of the old one "
                    f"that are not among these files ({listing(names)}). Add them, or first remove the painting on its "
                    "page, or import with --prune."
                )
    problems.raise_any()


def _by_name(rows: Any) -> dict[str, Any]:
    return {row.name: row for row in rows.all()}


class _Rows:
    """Creates or updates rows, and counts the changes."""

    changes = 0

    def put(self, had: Mapping[K, Any], wanted: Mapping[K, Mapping[str, Any]], new: Callable[[K], Any]) -> dict[K, Any]:
        rows, changed = {key: had.get(key) or new(key) for key in wanted}, []
        for key, values in wanted.items():
            if key not in had or any(getattr(rows[key], name) != value for name, value in values.items()):
                vars(rows[key]).update(values)
                changed.append(rows[key])
        old, fresh = ([row for row in changed if bool(row.pk) == stored] for stored in (True, False))
        for row in changed[:1]:
            fields = list(next(iter(wanted.values())))
            type(row).objects.bulk_create(old, update_conflicts=True, unique_fields=["id"], update_fields=fields)
            type(row).objects.bulk_create(fresh)
        self.changes += len(changed)
        return rows
