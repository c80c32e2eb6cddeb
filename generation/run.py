"""Running a generator and keeping its result."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from footage import Dataset, Method, Painting, Process, open_dataset
from footage.folder import child
from footage.lossless import SUFFIX, read_record, write_lossless
from footage.media import files_digest
from generation.contract import Generator, Painted
from generation.inputs import input_of, read_input
from generation.methods import load_generator
from paintjury import __version__
from paintjury.errors import PaintjuryError, Problems
from paintjury.progress import Progress, part, silent

MOST_FAILURES_IN_A_ROW = 2


@dataclass(frozen=True)
class Outcome:
    """Painting ids: those generated now, those already made by the same request, and the user's own files."""

    method: str
    folder: Path
    generated: list[str]
    current: list[str]
    foreign: list[str]


def generate_dataset(
    folder: Path | str, methods: Sequence[str], progress: Progress = silent, with_trained: bool = False
) -> list[Outcome]:
    """Fill methods/NAME/ for each method, or each of a sweep. What Paintjury did not generate is never replaced."""
    dataset, problems = open_dataset(folder), Problems()
    outcomes, work = [], []
    for method in methods_named(dataset, methods):
        with problems.collect():
            generator = load_generator(method)
            outcome = Outcome(method.name, child(child(Path(folder), "methods"), method.name), [], [], [])
            for id, painting in dataset.paintings.items():
                if method.trained_on(painting) and not with_trained:  # they would not be scored
                    continue
                existing = method.processes.get(id)
                with problems.collect():
                    if needs_generating(generator, painting, existing):
                        outcome.generated.append(id)
                        work.append(
                            (generator, painting, existing.media.path if existing else outcome.folder / f"{id}{SUFFIX}")
                        )
                        if generator.inputs:
                            read_input(generator, painting)
                    else:
                        (outcome.current if existing and read_record(existing.media) else outcome.foreign).append(id)
            if outcome.generated:
                generator.check()
            outcomes.append(outcome)
    problems.raise_any()
    _work_through(sorted(work, key=lambda each: each[0].loads()), progress)
    return outcomes


def methods_named(dataset: Dataset, names: Sequence[str]) -> list[Method]:
    """A sweep's name stands for all its methods, and * for any text. A name that the dataset lacks may be built in."""
    found: dict[str, Method] = {}
    for name in names:
        swept = [
            each
            for each in dataset.methods.values()
            if (each.settings.sweep and each.folder and each.folder.name == name)
            or (name not in dataset.methods and fnmatchcase(each.name, name))
        ]
        found |= {each.name: each for each in swept or [dataset.methods.get(name) or Method(name)]}
    return list(found.values())


def needs_generating(generator: Generator, painting: Painting, existing: Process | None) -> bool:
    record = existing and read_record(existing.media)
    if existing and not record:
        return False
    return _request(generator, painting) != (record or {}).get("request")


def may_need_generating(generator: Generator, painting: Painting, existing: Process | None) -> bool:
    """For a machine that may lack a file that the worker has. If the worker lacks it too, its job says so."""
    try:
        return needs_generating(generator, painting, existing)
    except PaintjuryError:
        return True


def generate_process(
    generator: Generator, painting: Painting, path: Path, progress: Progress = silent, log: Path | None = None
) -> None:
    """A program's output goes to `log`, by default beside `path`."""
    request, image = _request(generator, painting), read_input(generator, painting)
    typed = _as_typed(generator, painting)
    painter = generator.for_painting(painting).model_copy()
    painter._log = log or path.with_suffix(".log")
    start = time.perf_counter()
    painted = painter.paint(image, progress)
    latency = time.perf_counter() - start
    frames, facts = (painted.frames, painted.facts) if isinstance(painted, Painted) else (painted, {})
    if len(frames) < 2 or any(frame.mode != "RGB" or frame.size != frames[0].size for frame in frames):
        raise PaintjuryError(
            f"{painting.id}: {type(generator).__name__} gave {len(frames)} frames, and must give two or more RGB "
            "frames of one size."
        )
    record: dict[str, Any] = {"latency": latency, "device": None if generator.needs_gpu else "CPU"} | facts
    record |= {"request": request, "version": __version__, "fps": len(frames) / record["latency"]}
    progress(1)
    write_lossless(frames, path, record | typed)


def _work_through(work: Sequence[tuple[Generator, Painting, Path]], progress: Progress) -> None:
    """A painting that fails stops no other, but a method that keeps failing is given up."""
    problems, failures = Problems(), dict.fromkeys((path.parent for _, _, path in work), 0)
    for index, (generator, painting, path) in enumerate(work):
        if failures[path.parent] >= MOST_FAILURES_IN_A_ROW and generator.needs_gpu:
            problems.add(f"{path.parent}: gave up after {MOST_FAILURES_IN_A_ROW} failures in a row.")
            continue
        failures[path.parent] += 1
        with problems.collect():
            generate_process(generator, painting, path, part(progress, index, len(work)))
            failures[path.parent] = 0
    problems.raise_any()


def _request(generator: Generator, painting: Painting) -> dict[str, Any]:
    """All that a result depends on."""
    return {
        "generator": type(generator).__name__,
        "revision": generator.revision,
        "settings": generator.for_painting(painting).model_dump(
            mode="json", exclude=generator.incidental, exclude_none=True
        ),
        "sources": {name: files_digest(files) for name, files in _sources(generator, painting).items()},
        "painting": painting.digest,
    }


def _sources(generator: Generator, painting: Painting) -> dict[str, list[Path]]:
    start = input_of(generator, painting)
    return generator.sources() | ({"input": [start.image.path]} if start is not painting and start.image else {})


def _as_typed(generator: Generator, painting: Painting) -> dict[str, Any]:
    """What lets a reader that knows no generator tell whether method.toml, or a file that it names, has changed."""
    chosen = generator.model_dump(exclude_defaults=True, exclude=generator.incidental)
    return {
        "typed": generator.model_dump(mode="json") | generator._typed,
        "chosen": [name for name in chosen if name in generator._typed],
        "incidental": sorted(generator.incidental),
        "files": {
            name: [os.path.relpath(file, generator.path(".")) for file in files]
            for name, files in _sources(generator, painting).items()
        },
    }
