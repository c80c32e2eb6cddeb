"""Checking that a site has what it needs."""

import secrets
from collections.abc import Callable, Iterator
from importlib.util import find_spec

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from metrics import Protocol, load_protocol
from metrics.protocol import ROLES
from metrics.weights import WeightsUnavailable, find_weights
from paintjury.errors import PaintjuryError, counted, listing, root_cause
from paintjury.extras import require_extra
from studyweb.catalogue.models import Dataset, Painting
from studyweb.database import migration_state
from studyweb.jobs.celery import SERVERLESS, app
from studyweb.jobs.gpus import visible_gpus
from studyweb.jobs.models import Job
from studyweb.jobs.status import live_workers
from studyweb.outages import LOW_BYTES, explain, free_bytes
from studyweb.storage import read_stored

OK, NOTE, FAULT = "ok", "note", "FAULT"
Finding = tuple[str, str]


def examine() -> Iterator[tuple[str, str, str]]:
    """Each part's name, verdict and details. A note limits what this machine can do, and a fault stops the site."""
    parts: dict[str, Callable[[], Finding]] = {
        "Database": _database,
        "Broker": _broker,
        "Storage": _storage,
        "Disk": _disk,
        "Workers": _workers,
        "GPU": _gpu,
        "Weights": _weights,
        "Address": _address,
    }
    for name, check in parts.items():
        try:
            yield name, *check()
        except PaintjuryError as error:
            yield name, FAULT, str(error)
        except Exception as error:  # each client has errors of its own
            yield name, FAULT, explain(error) or f"{root_cause(error)}. Check its setting, and that it runs."


def _database() -> Finding:
    behind, in_use = migration_state("default", "It")
    where = f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"
    if behind:
        return NOTE, f"{where}. It is {'out of date' if in_use else 'empty'}; `paintjury serve` migrates it."
    return OK, f"{where}, {connection.settings_dict['NAME']}"


def _ready() -> bool:
    try:
        return not migration_state("default", "")[0]
    except Exception:  # it has been reported
        return False


def _broker() -> Finding:
    if SERVERLESS:
        return OK, "A file in the home, so workers must run on this machine."
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        return OK, broker.as_uri()


def _storage() -> Finding:
    name = default_storage.save(f"checks/{secrets.token_hex(8)}", ContentFile(b"check"))
    whole = read_stored(name) == b"check"
    default_storage.delete(name)
    still = Painting.objects.values_list("still", flat=True).last() if _ready() else None
    if not whole or (still and not default_storage.exists(still)):
        return FAULT, "It lacks the database's files. Give every machine the same home, or the same bucket."
    return OK, f"The bucket {settings.S3_BUCKET}" if settings.S3_BUCKET else str(settings.MEDIA_ROOT)


def _disk() -> Finding:
    free = free_bytes()
    verdict = FAULT if free < LOW_BYTES / 20 else NOTE if free < LOW_BYTES else OK
    return verdict, f"{free / 2**30:.1f} GB free"


def _workers() -> Finding:
    workers = list(live_workers()) if _ready() else []
    found = [f"{worker.queue} on {worker.device} ({worker.name})." for worker in workers]
    idle = [queue for queue in Job.Queue.values if queue not in {worker.queue for worker in workers}]
    advice = [f"None serves {queue}: run `paintjury worker --queue {queue}`." for queue in idle]
    return NOTE if idle else OK, " ".join([*found, *advice])


def _gpu() -> Finding:
    if not (find_spec("torch") and visible_gpus()):
        return NOTE, "None here, or no torch. Scoring runs on a CPU, slowly; Wan needs a GPU."
    from metrics.networks.device import cuda_devices

    if not (names := cuda_devices()):
        return FAULT, "The driver lists one, but torch can't use it. Install a torch built for this driver's CUDA."
    return OK, listing(names)


def _weights() -> Finding:
    try:
        require_extra("metrics", "Scoring", ["torch", "huggingface_hub"])
    except PaintjuryError as error:
        return NOTE, str(error)
    used = [Protocol(**each) for each in Dataset.objects.values_list("protocol", flat=True)] if _ready() else []
    lines, verdict = [], OK
    for name, protocol in {each.name: each for each in used or [load_protocol("standard")]}.items():
        lacking = []
        for role in ROLES:
            try:
                find_weights(role, protocol.network(role), download=False)
            except WeightsUnavailable:
                lacking.append(role)
        verdict = NOTE if lacking else verdict
        fetch = f"lacks {listing(lacking)}, which scoring or `paintjury weights` downloads"
        lines.append(f"{name} {fetch if lacking else 'has all ' + counted(len(ROLES), 'network')}.")
    return verdict, " ".join(lines)


def _address() -> Finding:
    if not settings.PUBLIC_URL:
        return OK, "Only this machine can reach the site. Set PAINTJURY_URL to let others in."
    if not settings.HTTPS:
        return NOTE, f"{settings.PUBLIC_URL} is not HTTPS, so passwords and answers travel unencrypted."
    found = checks.run_checks(include_deployment_checks=True)
    return (
        (FAULT, " ".join(each.msg for each in found))
        if found
        else (OK, f"{settings.PUBLIC_URL} passes Django's deploy check.")
    )
