"""The attention probe's report: the paper's Figures 3 and 8."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.output.figures import Curves
from analysis.output.report import Report, Section
from analysis.output.tables import Cell, Table, number
from footage import open_dataset
from generation import load_generator
from generation.inputs import read_input
from generation.run import methods_named
from generation.wan.settings import Wan
from paintjury.errors import PaintjuryError, counted, listing
from paintjury.progress import Progress, part, silent

AXIS = "P(reference | not own frame)"


def attention_report(folder: Path, names: Sequence[str], most: int, progress: Progress = silent) -> Report:
    """Each method's base is probed too, without a LoRA. All get the same paintings, which none was trained on."""
    dataset, models = open_dataset(folder), dict[str, Wan]()
    methods = methods_named(dataset, names)
    for method in methods:
        if not isinstance(wan := load_generator(method), Wan):
            raise PaintjuryError(f"{method.name}: is not a Wan method, and so has no attention to probe.")
        wan.check()
        models[method.name] = wan
    by_base = {wan.model_copy(update={"lora": None}).loads(): wan for wan in reversed(models.values())}
    bare = {wan.loads() for wan in models.values() if not wan.lora}
    bases = {
        f"base{f' of {name}' * (len(by_base) > 1)}": wan.model_copy(update={"lora": None})
        for name, wan in models.items()
        if any(wan is each for base, each in by_base.items() if base not in bare)
    }
    models = {f"{name} (no LoRA)" if name in models else name: wan for name, wan in bases.items()} | models
    paintings = [each for each in dataset.paintings.values() if not any(m.trained_on(each) for m in methods)][:most]
    if not paintings:
        raise PaintjuryError(f"{dataset.name}: has no painting that {listing(names)} was not trained on. Add one.")
    from generation.wan.probe import reference_attention

    work, rows = [(name, painting) for name in models for painting in paintings], []
    for done, (name, painting) in enumerate(work):
        wan = models[name].for_painting(painting)
        shares = reference_attention(wan, read_input(wan, painting), part(progress, done, len(work)))
        rows += [(name, painting.id, frame, share) for frame, share in enumerate(shares.tolist(), 1)]
    return _report(dataset.name, pd.DataFrame(rows, columns=["method", "painting", "frame", "probability"]))


def _report(dataset: str, measured: pd.DataFrame) -> Report:
    means = measured.groupby(["method", "frame"], sort=False, as_index=False)[["probability"]].mean()
    lines = {
        str(name): (each["frame"].tolist(), each["probability"].tolist())
        for name, each in means.groupby("method", sort=False)
    }
    rows = [
        [Cell(name), *(number(value, 4) for value in (shares[0], shares[len(shares) // 2], shares[-1]))]
        for name, (_, shares) in lines.items()
    ]
    over = f"tokens, heads, layers, steps and {counted(measured['painting'].nunique(), 'painting')}"
    table = Table(f"{AXIS}: the mean over {over}.", ["Method", "First frame", "Middle frame", "Last frame"], rows)
    finding = (
        "How likely a token is to attend to the input's frame, given that it attends outside its own. Frames are in "
        "the model's order, from the input, and each four share one latent frame."
    )
    section = Section(
        "attention", "Attention to the reference frame", finding, Curves(AXIS, lines, across="Frame"), table
    )
    return Report(f"Attention on {dataset}", [section], {"attention": means, "attention_by_painting": measured})
