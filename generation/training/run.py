"""A training run: its data, its epochs, and a method for each."""

import fcntl
import os
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import diffusers
import pandas as pd
import tomli_w
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from footage import Dataset, Painting, open_dataset
from footage.folder import SETTINGS_FILE, child
from footage.media import files_digest
from footage.samples import check_processes
from generation import resident
from generation.inputs import read_input
from generation.training.examples import Example, encode_examples
from generation.training.learner import Learner, saved_facts
from generation.training.settings import EDITS, Training
from generation.training.variations import edited_variations, given_variations
from generation.wan.files import INDEX
from generation.wan.preflight import Placement, preflight
from paintjury.errors import PaintjuryError, Problems, counted, listing, root_cause
from paintjury.folders import replacing
from paintjury.progress import Progress, part, silent
from paintjury.remembered import digest_of
from paintjury.sheets import write_sheet

RUNS, STATE, LOSSES, LORA = "training", "state.safetensors", "losses.csv", "lora.safetensors"
SECONDS_BETWEEN_SAVES = 600
FIXED_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


@dataclass(frozen=True)
class Trained:
    """`losses` has a row an epoch, from 0: its steps' mean `loss`, and `fixed_loss` on unchanging noise."""

    name: str
    paintings: list[str]
    held_out: list[str]
    methods: list[str]
    losses: pd.DataFrame
    resumed_at: int

    def lines(self) -> list[str]:
        first, last = self.losses["fixed_loss"].iloc[[0, -1]]
        return [
            f"{self.name}: trained on {counted(len(self.paintings), 'painting')}"
            + (f", going on from step {self.resumed_at:,}." if self.resumed_at else "."),
            f"Held out for scoring: {listing(self.held_out) or 'none, so score its methods in another dataset'}.",
            f"The loss on fixed noise went from {first:.4f} to {last:.4f}.",
            f"Methods: {listing(self.methods)}. Generate them with the name '{self.name}-epoch*'.",
        ]


def train_lora(folder: Path | str, settings: Training, progress: Progress = silent) -> Trained:
    """Run again, it goes on where it stopped, or with more `epochs` from where it ended."""
    diffusers.utils.logging.disable_progress_bar()
    run = _Run(Path(folder), settings)
    resident.release()
    run.folder.mkdir(parents=True, exist_ok=True)
    with (run.folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return run.train(progress)
        except BlockingIOError:
            raise PaintjuryError(
                f"{run.folder}: is being trained by another process. Wait, or give another --name."
            ) from None
        except torch.OutOfMemoryError as error:
            raise PaintjuryError(
                "The GPU ran out of memory. Lower --rank, --frames, or --width and --height."
            ) from error
        except SafetensorError as error:
            raise PaintjuryError(
                f"{run.folder}: a file can't be written or read ({root_cause(error)}). Check the free disk space, "
                f"here and in the cache. If {STATE} is damaged, give another --name."
            ) from error
        finally:
            torch.cuda.empty_cache()


def split(dataset: Dataset, settings: Training) -> tuple[list[Painting], list[str]]:
    """By the ids alone, so that all runs on a dataset hold out the same paintings, and can share a table."""
    if unknown := [id for id in settings.test if id not in dataset.paintings]:
        raise PaintjuryError(f"{dataset.name}: has no painting {listing(unknown)} to hold out.")
    ids = sorted((id for id, painting in dataset.paintings.items() if painting.truth), key=digest_of)
    held = sorted(settings.test or ids[: max(round(settings.holdout * len(ids)), settings.holdout > 0)])
    if not (kept := [dataset.paintings[id] for id in sorted(ids) if id not in held]):
        raise PaintjuryError(f"{dataset.name}: has no truth left to train on. Add some to truth/, or give --holdout 0.")
    return kept, held


class _Run:
    def __init__(self, root: Path, settings: Training) -> None:
        self.settings, self.wan, self.dataset = settings, settings.generator(), open_dataset(root)
        self.folder, self.methods = root / RUNS / settings.run_name, child(root, "methods")
        self.paintings, self.held_out = split(self.dataset, settings)
        problems = Problems()
        for painting in self.dataset.paintings.values():
            with problems.collect():
                self.wan.for_painting(painting)
        with problems.collect():
            check_processes([(painting, filter(None, [painting.truth])) for painting in self.paintings])
        problems.raise_any()
        self.placement: Placement = preflight(self.wan)
        if self.placement.offload == "blocks":
            raise PaintjuryError(
                f"{settings.base}: does not fit on this GPU whole, as training needs. Use a larger one."
            )

    def train(self, progress: Progress) -> Trained:
        settings, self.kinds = self.settings, self._variations(part(progress, 0, 20))
        examples = [
            Example(self.wan.for_painting(painting).model_copy(update={"inputs": kind and str(kind)}), painting)
            for painting in self.paintings
            for kind in self.kinds
        ]
        facts = self._facts(examples)
        resumed_at, steps = facts["step"], -(-len(examples) // settings.batch)
        if resumed_at < settings.epochs * steps:
            files = encode_examples(examples, self.placement, part(progress, 1, 20))
            self._learn(files, facts, steps, part(progress, 1 / 9, 10 / 9))
        losses = self._write_losses(facts)
        methods = [place.name for epoch in losses["epoch"][1:] if (place := self._method(epoch)).exists()]
        return Trained(
            settings.run_name, [each.id for each in self.paintings], self.held_out, methods, losses, resumed_at
        )

    def _learn(self, files: Sequence[Path], facts: dict[str, Any], steps: int, progress: Progress) -> None:
        settings, learner, saved = self.settings, self._learner(), time.monotonic()

        @torch.no_grad()
        def fixed_loss() -> float:
            levels = enumerate(FIXED_LEVELS)
            return fmean(
                learner.loss(load_file(files[n * len(files) // len(FIXED_LEVELS)]), n, at).item() for n, at in levels
            )

        if facts["step"]:
            learner.load_state(self.folder / STATE)
        else:
            facts["losses"] = [(0, None, fixed_loss())]
            learner.save_state(self.folder / STATE, facts)  # which marks the methods to come as this run's
        while facts["step"] < settings.epochs * steps:
            epoch, place = divmod(facts["step"], steps)
            chance = random.Random(f"{settings.seed} {epoch}")
            order = [(file, chance.getrandbits(62)) for file in chance.sample(files, len(files))]
            batch = order[place * settings.batch : (place + 1) * settings.batch]
            facts["sum"] += learner.step([(load_file(file), seed) for file, seed in batch])
            facts["step"] += 1
            if ended := place + 1 == steps:
                facts["losses"].append((epoch + 1, facts["sum"] / steps, fixed_loss()))
                facts["sum"] = 0.0
                self._publish(learner, epoch + 1)
                self._write_losses(facts)
            if ended or time.monotonic() > saved + SECONDS_BETWEEN_SAVES:
                learner.save_state(self.folder / STATE, facts)
                saved = time.monotonic()
            progress(facts["step"] / (settings.epochs * steps))

    def _write_losses(self, facts: dict[str, Any]) -> pd.DataFrame:
        losses = pd.DataFrame(facts["losses"], columns=["epoch", "loss", "fixed_loss"])
        write_sheet(losses, self.folder / LOSSES)
        return losses

    def _variations(self, progress: Progress) -> Sequence[Path | None]:
        """The held-out paintings need theirs too, to be generated from."""
        settings, paintings = self.settings, list(self.dataset.paintings.values())
        if settings.editor:
            place = self.folder.parent.absolute() / "variations"
            return edited_variations(
                settings.editor, settings.edits or EDITS, paintings, place, self.placement.device, progress
            )
        if not settings.variations:
            return [None]
        kinds, problems = given_variations(Path(settings.variations).absolute()), Problems()
        for kind in kinds:
            for painting in paintings if kind == kinds[0] else self.paintings:
                with problems.collect():
                    read_input(self.wan.model_copy(update={"inputs": str(kind)}), painting)
        problems.raise_any()
        return kinds

    def _facts(self, examples: Sequence[Example]) -> dict[str, Any]:
        """Where the run stands. It goes on only with all that it began with."""
        recipe = self.settings.model_dump(include={"direction", "rank", "learning_rate", "batch", "seed"})
        recipe |= {"base": files_digest(self.wan.base_source.base_files())}
        recipe |= {"paintings, prompt or size": digest_of([each.key for each in examples])}
        taken = [path.name for path in self.methods.glob(f"{self.settings.run_name}-epoch*")]
        facts = saved_facts(self.folder / STATE) if (self.folder / STATE).exists() else None
        if taken and not facts:
            raise PaintjuryError(f"{listing(taken)}: is a method from another run. Give another --name.")
        if not facts or not (taken or facts["step"]):
            return {"recipe": recipe, "step": 0, "sum": 0.0}
        if changed := [name for name in recipe if facts["recipe"].get(name) != recipe[name]]:
            raise PaintjuryError(f"{self.folder}: was begun with another {listing(changed)}. Give another --name.")
        return facts

    def _learner(self) -> Learner:
        base, settings = self.wan.base_source, self.settings
        model = diffusers.WanTransformer3DModel.from_pretrained(
            base.base_folder() / "transformer", dtype=self.placement.dtype, use_safetensors=True
        ).to(self.placement.device)
        sampler, by_frame = base.config("scheduler/scheduler_config.json"), base.config(INDEX).get("expand_timesteps")
        shift = sampler.get("flow_shift", sampler.get("shift", 1))
        return Learner(model, settings.rank, settings.learning_rate, shift, bool(by_frame), settings.seed)

    def _method(self, epoch: int) -> Path:
        return self.methods / f"{self.settings.run_name}-epoch{epoch}"

    def _publish(self, learner: Learner, epoch: int) -> None:
        folder, wan, settings = self._method(epoch), self.wan, self.settings
        method = {
            "generator": "wan",
            "lora": LORA,
            **wan.model_dump(exclude={"device"}, exclude_unset=True, exclude_none=True),
        }
        if wan.base_source.local:
            method["base"] = str(wan.base_source.path)
        if inputs := self.kinds[0]:
            method["inputs"] = os.path.relpath(inputs, folder)
        tags = {
            "model": f"{settings.model}{' transfer' * settings.transfers}",
            "epoch": epoch,
            "direction": wan.direction,
        }
        method |= {"tags": tags, "trained_on": {painting.id: painting.digest for painting in self.paintings}}
        with replacing(folder / SETTINGS_FILE) as partial:
            learner.save_lora(folder / LORA)
            partial.write_text(tomli_w.dumps(method), encoding="utf-8")
