"""What can be compared: the methods that have processes, on the paintings that all of them have."""

from footage import Dataset
from paintjury.errors import PaintjuryError, listing


def comparable_part(dataset: Dataset, with_trained: bool = False) -> Dataset:
    """Its notes name the rest."""
    methods = {name: method for name, method in dataset.methods.items() if method.processes}
    if not methods:
        raise PaintjuryError(
            "\n".join([*dataset.notes, ""])
            + f"{dataset.name}: no method has a process to score. Put videos in methods/NAME/, named like the "
            "paintings, or make some with: paintjury generate DATASET strokes"
        )
    notes = list(dataset.notes)
    if empty := [name for name in dataset.methods if name not in methods]:
        notes.append(f"Left out, having no process yet: {listing(empty)}.")
    seen = {
        id: each for id, p in dataset.paintings.items() if (each := [n for n, m in methods.items() if m.trained_on(p)])
    }
    if seen:
        by = listing(list(dict.fromkeys(name for each in seen.values() for name in each)))
        told = "NOT A FAIR TEST: scored, though" if with_trained else "Left out for every method, since"
        notes.append(f"{told} {by} was trained on them: {listing(list(seen))}.")
    fresh = {id: painting for id, painting in dataset.paintings.items() if with_trained or id not in seen}
    if not fresh:
        raise PaintjuryError(f"{dataset.name}: a method was trained on every painting ({by}). Score it on others.")
    lacking = {name: [id for id in fresh if id not in method.processes] for name, method in methods.items()}
    notes += [
        f"Left out for every method, since {name} lacks them: {', '.join(ids)}." for name, ids in lacking.items() if ids
    ]
    left_out = {id for ids in lacking.values() for id in ids}
    paintings = {id: painting for id, painting in fresh.items() if id not in left_out}
    if not paintings:
        counts = [f"{name} has {len(method.processes)}" for name, method in methods.items()]
        raise PaintjuryError(
            f"{dataset.name}: no painting has a process from every method ({listing(counts)}). "
            "Add the missing processes, or choose methods with --methods."
        )
    truthless = [id for id, painting in paintings.items() if painting.truth is None]
    if len(truthless) == len(paintings):
        notes.append("No painting has a truth, so only the final frames are scored.")
    elif truthless:
        notes.append(f"In the final-frame scores only, having no truth: {', '.join(truthless)}.")
    return Dataset(dataset.name, paintings, methods, tuple(notes))
