"""The commands that make ground truth, train a LoRA and probe its attention. Each can run as a job instead."""

from pathlib import Path
from typing import Any

import click

from paintjury.errors import PaintjuryError
from studyweb.commands.terminal import NEEDS_WORKER, PATH, check_writable, progress_bar
from studyweb.home import open_site

JOB = click.option("--job", is_flag=True, help="Queue it for the site's workers, which must see the same paths.")


@click.command()
@click.argument("video", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", required=True, help="Such as my-data/truth/ID.")
@click.option("--frames", type=int, show_default="81", help="How many to make.")
@click.option("--samples", type=int, show_default="15", help="How many of the video's frames go into each.")
@click.option(
    "--masks", metavar="NAME", show_default="temporal", help="temporal, none, or a model such as facebook/sam3."
)
@click.option("--corners", metavar='"X,Y X,Y X,Y X,Y"', help="The canvas's, clockwise from the painting's top left.")
@click.option("--whole", is_flag=True, help="The whole view is the canvas.")
@click.option("--aspect", metavar="W:H", help="The canvas's true shape.", show_default="from its perspective")
@click.option("--start", metavar="M:SS", help="When painting starts.", show_default="found")
@click.option("--end", metavar="M:SS", help="When it ends.", show_default="found")
@JOB
def curate(video: Path, out: Path, job: bool, **options: Any) -> None:
    """Make a clean process, with no hands, from a tutorial video."""
    from footage.curating.settings import NO_MASKS, TEMPORAL, Curation

    settings = _validated(Curation, options, ["masks"], "curate")
    check_writable(out)
    queue = "cpu" if settings["masks"] in (TEMPORAL, NO_MASKS) else "gpu"
    _run("curate", f"Curate {video.name}", job and queue, video=video, out=out, settings=settings)


@click.command()
@click.argument("dataset", type=PATH)
@click.option("--base", metavar="MODEL", help="A Wan I2V or TI2V model: a hub name or a folder.", show_default="the 5B")
@click.option("--name", help="Its methods are NAME-epochN.", show_default="from the base and direction")
@click.option("--direction", type=click.Choice(["reverse", "forward"]), default="reverse")
@click.option("--epochs", type=int, show_default="7")
@click.option("--rank", type=int, show_default="128")
@click.option("--learning-rate", type=float, show_default="0.0001")
@click.option("--batch", type=int, show_default="1", help="Videos to an update.")
@click.option("--holdout", type=float, show_default="0.2", help="The share of truths kept for scoring.")
@click.option("--test", multiple=True, metavar="ID", help="A painting to hold out, in place of that share.")
@click.option("--variations", metavar="DIR", help="For media transfer: inputs as ID.jpg, or KIND/ID.jpg.")
@click.option("--editor", metavar="MODEL", help="Or a diffusers pipeline to make them, such as Qwen/Qwen-Image-Edit.")
@click.option(
    "--edit", "edits", multiple=True, metavar="PROMPT", help="One for each kind.", show_default="three of ours"
)
@click.option("--prompt", help="It may hold {medium} and {title}.", show_default="as for generating")
@click.option("--frames", type=int, show_default="81")
@click.option("--width", type=int, show_default="832")
@click.option("--height", type=int, show_default="480")
@click.option("--seed", type=int, show_default="0")
@click.option("--device", help="cpu, cuda or cuda:N.", show_default="cuda")
@JOB
def train(dataset: Path, job: bool, **options: Any) -> None:
    """Fine-tune a Wan LoRA on a dataset's truths. Each epoch becomes a method.

    Run it again to go on where it stopped.
    """
    from generation.training.settings import Training

    settings = _validated(Training, options, ["base", "editor", "variations"], "train")
    (training := Training(**settings)).generator()
    _run("train", f"Train {training.run_name}", job and "gpu", dataset=dataset, settings=settings)


@click.command()
@click.argument("dataset", type=PATH)
@click.argument("methods", metavar="METHOD...", nargs=-1, required=True)
@click.option("--paintings", type=click.IntRange(1), default=3, help="How many to average over.")
@click.option("--out", type=PATH, metavar="DIR", show_default="DATASET-attention, in the current folder")
@JOB
def attention(dataset: Path, methods: tuple[str, ...], paintings: int, out: Path | None, job: bool) -> None:
    """Plot how much Wan methods, and their base, attend to the input's frame."""
    check_writable(out := out or Path(f"{dataset.resolve().name}-attention"))
    given = {"dataset": dataset, "methods": list(methods), "paintings": paintings, "out": out}
    _run("attention", f"Probe the attention of {', '.join(methods)}", job and "gpu", **given)


def _validated(kind: Any, options: dict[str, Any], paths: list[str], command: str) -> dict[str, Any]:
    """An option in `paths` that names a folder here is made absolute, for a worker and for method.toml."""
    from paintjury.toml import validate

    given = {name: value for name, value in options.items() if value is not None}
    folders = {
        name: Path(given[name]).expanduser() for name in paths if given.get(name, "none") not in ("none", "temporal")
    }
    given |= {name: str(path.resolve()) for name, path in folders.items() if path.is_dir()}
    settings: dict[str, Any] = validate(kind, given, command).model_dump(mode="json")
    return settings


def _run(errand: str, title: str, queue: str | bool, **arguments: Any) -> None:
    paths = {name: value for name, value in arguments.items() if isinstance(value, Path)}
    if not queue:
        from studyweb.errands import ERRANDS

        with progress_bar(title) as progress:
            lines = ERRANDS[errand](progress=progress, **arguments | {name: str(path) for name, path in paths.items()})
        click.echo("\n".join(lines))
        return
    if absent := [path for name, path in paths.items() if name != "out" and not path.exists()]:
        raise PaintjuryError(f"{absent[0]}: is not on this machine. Check the path.")
    open_site()
    from studyweb.jobs.queueing import Order, enqueue

    arguments |= {name: str(path.resolve()) for name, path in paths.items()}
    job = enqueue(Order("errand", title, {"errand": errand, **arguments}, str(queue)))
    click.echo(f"Queued as job {job.pk}, whose log on the dashboard will hold the result. {NEEDS_WORKER}")
