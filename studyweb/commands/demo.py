"""The demo: the whole job on a few paintings, in a home of its own."""

import hashlib
import os
import shlex
from pathlib import Path

import click

from paintjury.errors import PaintjuryError
from paintjury.extras import require_extra
from paintjury.folders import home_folder
from studyweb.commands.terminal import PATH, progress_bar
from studyweb.home import DEFAULT_PORT, open_site

SCENES = "synthetic-scenes"
# Few frames, so that two cores score them in minutes.
CONTROL_FRAMES = {"crossfade": 12, "deblur": 12, "strokes": 31}
SITE_SETTINGS = ("DATABASE_URL", "CELERY_BROKER_URL", "PAINTJURY_URL", "PAINTJURY_SECRET_KEY", "PAINTJURY_S3_BUCKET")


@click.command()
@click.argument("dataset", type=PATH, required=False)
@click.option("--port", type=click.IntRange(0, 65535), show_default=f"{DEFAULT_PORT} if it is free")
@click.option(
    "--home",
    type=PATH,
    metavar="DIR",
    help="Where the demo keeps its data.",
    show_default="in PAINTJURY_HOME/demos",
)
def demo(dataset: Path | None, port: int | None, home: Path | None) -> None:
    """Generate, score, open studies and serve, all in one.

    With no DATASET it paints synthetic scenes. A DATASET folder is only read.
    """
    from footage import open_dataset
    from studyweb.commands.serving import announce, listen, serve_site

    if dataset:
        name = f"{open_dataset(dataset).name}-{hashlib.sha256(bytes(dataset.resolve())).hexdigest()[:6]}"
    else:
        name = SCENES
    home = (home or home_folder() / "demos" / name).resolve()
    for setting in SITE_SETTINGS:  # they belong to the real site
        os.environ.pop(setting, None)
    os.environ["PAINTJURY_HOME"] = str(home)
    try:
        listener = listen("127.0.0.1", DEFAULT_PORT if port is None else port)
    except PaintjuryError:
        if port is not None:
            raise
        listener = listen("127.0.0.1", 0)
    open_site()
    announce(listener)
    link = _fill_site(dataset or _scenes(home / SCENES))
    lines = {"Study": link, "Home": f"PAINTJURY_HOME={shlex.quote(str(home))}  (set it for other commands)"}
    serve_site(listener, workers=True, lines=lines)


def _scenes(folder: Path) -> Path:
    from generation.scenes import write_scenes

    if not (folder / "paintings.csv").exists():
        click.echo("Painting three synthetic scenes")
        write_scenes(folder)
    return folder


def _fill_site(folder: Path) -> str:
    """Import the folder, queue its jobs and create both studies. Returns the live study's link."""
    from footage import TRUTH, MethodSettings
    from metrics import load_protocol
    from studyweb.catalogue.importing import import_dataset
    from studyweb.catalogue.reading import as_footage
    from studyweb.catalogue.work import queue_work
    from studyweb.studies.design import Design
    from studyweb.studies.links import study_link
    from studyweb.studies.models import Study
    from studyweb.studies.opening import open_study
    from studyweb.studies.simulation import simulate_study

    controls = {
        name: MethodSettings.model_validate({"generator": name, "frames": frames})
        for name, frames in CONTROL_FRAMES.items()
    }
    with progress_bar("Importing") as progress:
        dataset = import_dataset(folder, load_protocol("hub"), controls, prune=True, progress=progress).dataset
    contents = as_footage(dataset)
    # The methods that cover the first painting, so that the studies have at least that one.
    first = max(contents.paintings.values(), key=lambda painting: len(contents.processes_of(painting)))
    methods = sorted(
        {*controls, *contents.processes_of(first)},
        key=lambda name: (name == TRUTH, name not in controls, name),
    )
    about = "synthetic paintings" if contents.synthetic else "paintings"

    def design(slug: str, title: str, trials: int) -> Design:
        return Design(
            slug=slug,
            title=title,
            kind="pairwise",
            dataset=dataset.name,
            methods=methods,
            trials=trials,
            seconds=5,
            shared_computers=True,
        )

    live = Study.objects.filter(slug="demo").first()
    live = open_study(live.design if live else design("demo", f"How were these {about} made?", 6))
    if not Study.objects.filter(slug="simulated").exists():
        simulate_study(design("simulated", f"Simulated votes on {about}", 21))
    try:
        require_extra("metrics", "Scoring", ["torch"])
    except PaintjuryError as error:
        click.echo(f"The demo will have no scores. {error}")
        queue_work(dataset, score=False)
    else:
        queue_work(dataset)
    return study_link(live)
